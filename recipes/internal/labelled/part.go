// Positions that are few enough to hold in memory, and an engine's scores of them.

package labelled

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

// A Part is packed positions with their labels.
type Part struct {
	Packed []byte
	Labels []float32
}

// BatchSize returns how many positions one shard should score, of at most so many.
func BatchSize(scoring engineio.Scoring, most int) int {
	if scoring.IsSlow() {
		return min(most, 1<<9)
	}
	return most
}

// Blobs cuts the positions into shards' inputs.
func (p Part) Blobs(scoring engineio.Scoring) (blobs []recipe.Blob) {
	for packed := range slices.Chunk(p.Packed, PositionSize*BatchSize(scoring, 1<<15)) {
		blobs = append(blobs, recipe.Inline(packed))
	}
	return blobs
}

// Unpack returns packed positions.
func Unpack(packed []byte) ([]*chess.Position, error) {
	positions, pointers := make([]chess.Position, len(packed)/PositionSize), make([]*chess.Position, len(packed)/PositionSize)
	in, record := records.Chunk{Format: records.Marlin, Data: packed}.Reader(), new(records.Record)
	for i := range positions {
		if err := in.Next(record); err != nil {
			return nil, err
		}
		positions[i], pointers[i] = record.Position, &positions[i]
	}
	return pointers, nil
}

// FindScoring returns how the engine is to score positions, or an error if there is no way.
func FindScoring(ctx context.Context, job recipe.Job, settings engineio.Settings) (engineio.Scoring, error) {
	engine := engineio.New(settings, job, job.Scratch)
	defer func() { _ = engine.Close() }()
	return engine.FindScoring(ctx)
}

// AppendEvals encodes scores as a shard's output.
func AppendEvals(out []byte, evals []int32) []byte {
	for _, eval := range evals {
		out = binary.LittleEndian.AppendUint32(out, uint32(eval))
	}
	return out
}

// DecodeEvals appends the scores that AppendEvals encoded.
func DecodeEvals(evals []int32, out []byte) []int32 {
	for ; len(out) >= 4; out = out[4:] {
		evals = append(evals, int32(binary.LittleEndian.Uint32(out)))
	}
	return evals
}

// Disagreement describes where two lists of scores first differ, or is empty if they do not. A few
// searches may, since what an engine has searched before, or a clock, can change its answer.
func (p Part) Disagreement(a, b []int32, scoring engineio.Scoring) string {
	first, n := 0, 0
	for i := range slices.Backward(a) {
		if a[i] != b[i] {
			first, n = i, n+1
		}
	}
	position, err := Unpack(p.Packed[first*PositionSize:][:PositionSize])
	if n == 0 || scoring.Searches() && 20*n < len(a) || err != nil {
		return ""
	}
	return fmt.Sprintf("%d of %d positions differ, such as %s, with %d against %d", n, len(a), position[0].FEN(), a[first], b[first])
}

// HeldOut is the positions that a tune was judged on, with the tuned engine's scores.
type HeldOut struct {
	Part
	Scale float64
	Evals []int32
}

// HeldOutName is that of a tune's output, and of the role under which other stages read it.
const HeldOutName = "held_out"

const heldOutMark = "kingmaker held-out 1\n"

// Write writes the output HeldOutName.
func (h HeldOut) Write(job recipe.Job) error {
	out, err := job.Create(HeldOutName)
	if err != nil {
		return err
	}
	for _, field := range []any{[]byte(heldOutMark), h.Scale, h.Packed, h.Labels, h.Evals} {
		if err := binary.Write(out, binary.LittleEndian, field); err != nil {
			return err
		}
	}
	return nil
}

// ReadHeldOut reads what Write wrote.
func ReadHeldOut(file recipe.File) (h HeldOut, _ error) {
	in, err := file.Open()
	if err != nil {
		return h, err
	}
	defer func() { _ = in.Close() }()
	mark := make([]byte, len(heldOutMark))
	if _, err := io.ReadFull(in, mark); err != nil || string(mark) != heldOutMark {
		return h, fmt.Errorf("%s is not in the format of this release; tune again", file.Name())
	}
	n := (int(file.Size()) - len(mark) - 8) / (PositionSize + 4 + 4)
	h.Packed, h.Labels, h.Evals = make([]byte, n*PositionSize), make([]float32, n), make([]int32, n)
	for _, field := range []any{&h.Scale, h.Packed, h.Labels, h.Evals} {
		if err := binary.Read(in, binary.LittleEndian, field); err != nil {
			return h, err
		}
	}
	return h, nil
}
