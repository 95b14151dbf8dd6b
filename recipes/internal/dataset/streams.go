// This file opens the input files one after another, and reports progress through them.

package dataset

import (
	"context"
	"errors"

	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/progress"
)

// streams passes on the unpacked content of each input.
func streams(ctx context.Context, job recipe.Job, files []recipe.File, each func(stream *records.Stream) error) error {
	done, total := int64(0), recipe.TotalSize(files)
	for _, file := range files {
		read := done
		stream, err := records.Sniff(progress.File(file, func(data []byte) error {
			// Sniffing reads the start twice.
			read = min(read+int64(len(data)), done+file.Size())
			job.Progress("bytes", read, total)
			return ctx.Err()
		}))
		if err != nil {
			return err
		}
		err = each(stream)
		_ = stream.Close()
		if err != nil {
			return err
		}
		done += file.Size()
	}
	return nil
}

// Chunks passes on the records of each input in pieces that can be read side by side.
// It goes on to the next file if lost returns nil for damage that ends one.
func Chunks(ctx context.Context, job recipe.Job, format records.Format, sides records.Sides, lost func(error) error, each func(records.Chunk) error) error {
	return streams(ctx, job, job.Inputs(Role), func(stream *records.Stream) error {
		stream.Sides = sides
		r, err := stream.Records(format)
		if err != nil {
			return err
		}
		r.Tell(job.Warn)
		for chunk, err := range r.Chunks() {
			if err == nil {
				err = each(chunk)
			} else if errors.Is(err, records.ErrRestLost) {
				err = lost(err)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
