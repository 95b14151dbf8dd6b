// This file opens the input files one after another, and reports progress through them.

package dataset

import (
	"context"
	"io"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/records"
)

// Streams passes on the unpacked content of each input.
func Streams(ctx context.Context, job recipe.Job, each func(stream *records.Stream) error) error {
	var done, total int64
	for _, file := range job.Inputs(Role) {
		total += file.Size()
	}
	for _, file := range job.Inputs(Role) {
		stream, err := records.Sniff(watched{file, func(read int64) error {
			job.Progress("bytes", done+read, total)
			return ctx.Err()
		}})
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
func Chunks(ctx context.Context, job recipe.Job, format records.Format, each func(records.Chunk) error) error {
	return Streams(ctx, job, func(stream *records.Stream) error {
		r, err := stream.Records(format)
		if err != nil {
			return err
		}
		size := 2 << 20
		if r.Format() == records.Viri {
			size /= 8 // A position takes an eighth of the room.
		}
		for chunk, err := range r.Chunks(size) {
			if err == nil {
				err = each(chunk)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// A watched file tells how much of it has been read, and stops if that gives an error.
type watched struct {
	recipe.File
	tell func(read int64) error
}

func (w watched) Open() (io.ReadCloser, error) {
	content, err := w.File.Open()
	return &watchedReader{ReadCloser: content, tell: w.tell}, err
}

type watchedReader struct {
	io.ReadCloser
	tell func(read int64) error
	read int64
}

func (w *watchedReader) Read(p []byte) (int, error) {
	if err := w.tell(w.read); err != nil {
		return 0, err
	}
	n, err := w.ReadCloser.Read(p)
	w.read += int64(n)
	return n, err
}
