// This file runs the shards of a stage, and finds the positions that repeat across them.

package posfilter

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

// A Source returns a stage's batch, in which task i carries pass(i). It is
// called twice when repeated positions are dropped.
type Source func(pass func(i int) Pass) recipe.Batch

// Run writes the records of all shards to out. memory bounds the search for repeats, in bytes.
func Run(ctx context.Context, job recipe.Job, out recipe.Output, pass Pass, memory int64, source Source) error {
	job.Count("positions", 0)
	for why, on := range pass.Rules.active() {
		if on {
			job.Count(described[why].count, 0)
		}
	}
	var repeats [][]byte
	if *pass.Rules.DropRepeated {
		hashes, err := survey(ctx, job, pass, source)
		if err != nil {
			return err
		}
		if repeats, err = findRepeats(ctx, job, hashes, memory); err != nil {
			return err
		}
	}
	// The repeats are part of each task, so its stored result is ready to be joined.
	batch := source(func(i int) Pass {
		mine := pass
		if i < len(repeats) {
			mine.Repeats = repeats[i]
		}
		return mine
	})
	batch.Passing = true
	if !pass.Format.Spec().Blocks() {
		batch.Pack = out.Pack()
		return job.Map(ctx, batch, out.Append)
	}
	// Where a block ends depends on all before it, so no shard can know.
	file := pass.Format.Spec().Join(out)
	err := job.Map(ctx, batch, func(result recipe.Result) error {
		rows, err := job.Load(result.Out)
		if err != nil {
			return err
		}
		lengths, err := job.Load(result.Side)
		if err != nil {
			return err
		}
		out.AddRows(result.Rows)
		return Join(file, rows, lengths)
	})
	return errors.Join(err, file.Flush())
}

// Join adds the games that a filter wrote to a file, given its shard's Out and Side.
func Join(file *records.Joiner, rows, lengths []byte) error {
	for length := range slices.Chunk(lengths, 4) {
		n := binary.LittleEndian.Uint32(length)
		if err := file.Add(rows[:n]); err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}

// active tells which reasons are counted even when they drop nothing.
func (r Rules) active() [reasons]bool {
	return [reasons]bool{
		early: *r.MinPly > 0, tactical: *r.DropTactical, thinned: *r.Keep < 1, inCheck: *r.DropCheck,
		thinnedByPieces: len(r.KeepByPieces) > 0, fewPieces: *r.MinPieces > 0, manyPieces: *r.MaxPieces < mostPieces,
		mateScore: *r.DropMates, largeScore: *r.MaxScore < noLimit,
		contradicted: *r.MaxContradiction < noLimit, repeated: *r.DropRepeated,
	}
}

// Keys lists the keys of the rules that are on. None of r may be nil.
func (r Rules) Keys() (keys []string) {
	on := r.active()
	on[gameOver] = *r.QuietLeaf
	for why := range reasons {
		if on[why] {
			keys = append(keys, described[why].key)
		}
	}
	return keys
}

func survey(ctx context.Context, job recipe.Job, pass Pass, source Source) (hashes []recipe.Blob, err error) {
	pass.Survey = true
	err = job.Map(ctx, source(func(int) Pass { return pass }), func(result recipe.Result) error {
		result.Side.Data = nil
		hashes = append(hashes, result.Side)
		return nil
	})
	return hashes, err
}

// bytesPerHash is the most that a map spends on a key, just after it has grown.
const bytesPerHash = 40

// findRepeats returns Pass.Repeats for each shard. When the hashes do not all
// fit in memory it reads them several times, and keeps a different share each time.
func findRepeats(ctx context.Context, job recipe.Job, hashes []recipe.Blob, memory int64) ([][]byte, error) {
	var total int64
	for _, blob := range hashes {
		total += blob.Size / 8
	}
	rounds := uint64(total*bytesPerHash/max(memory, 1) + 1)
	repeats, seen := make([][]byte, len(hashes)), map[uint64]struct{}{}
	for round := range rounds {
		clear(seen)
		for i, blob := range hashes {
			job.Progress("shards", int64(round)*int64(len(hashes))+int64(i), int64(rounds)*int64(len(hashes)))
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			data, err := job.Load(blob)
			if err != nil {
				return nil, err
			}
			repeats[i] = markRepeats(repeats[i], data, seen, round, rounds)
		}
	}
	return repeats, nil
}

func markRepeats(marks, hashes []byte, seen map[uint64]struct{}, round, rounds uint64) []byte {
	n := len(hashes) / 8
	for i := range n {
		hash := binary.LittleEndian.Uint64(hashes[8*i:])
		if hash>>32*rounds>>32 != round {
			continue
		}
		before := len(seen)
		seen[hash] = struct{}{}
		if len(seen) > before {
			continue
		}
		if marks == nil {
			marks = make([]byte, (n+7)/8)
		}
		marks[i/8] |= 1 << (i % 8)
	}
	return marks
}

// Explain warns when under a tenth of the positions that thinning would leave were
// written, and fails when none were. It names the filter that dropped the most.
func (p Pass) Explain(job recipe.Reporter) error {
	seen, written := job.Counted("positions"), job.Counted("written")
	if seen == 0 {
		return errors.New("there are no positions to write")
	}
	worst := early
	for why := range reasons {
		// Thinning is asked for by the share, so a thin result is no surprise.
		if (why != thinned && why != thinnedByPieces || written == 0) && job.Counted(described[why].count) > job.Counted(described[worst].count) {
			worst = why
		}
	}
	cause := fmt.Sprintf("%s dropped %d", described[worst].key, job.Counted(described[worst].count))
	if worst == unscored {
		cause = fmt.Sprintf(`%d have no score; name an engine in rescore.engine, or set unscored = "zero" to train on results alone`, job.Counted("unscored"))
	}
	if written == 0 {
		return fmt.Errorf("none of the %d positions was written: %s", seen, cause)
	}
	if float64(written)*10 < float64(seen)**p.Rules.Keep-float64(job.Counted(described[thinnedByPieces].count)) {
		job.Warn("only %d of %d positions were written: %s", written, seen, cause)
	}
	return nil
}
