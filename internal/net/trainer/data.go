package trainer

// This file keeps the positions on disk and deals them out in a seeded order.

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/net/nnue"
)

// A Sample is a position and the winning chance that its mover should get.
type Sample struct {
	Board  nnue.Board
	Target float32
}

const (
	sampleSize = 28
	// longestRun is how many neighbours are read together.
	longestRun = 256
	// windowRuns is how many runs are in memory and shuffled together.
	windowRuns = 4096
	// MaxHeldOut is about the most positions that are measured after each epoch.
	MaxHeldOut = 1 << 18
	// MinSamples is the fewest positions that can be split and trained on.
	MinSamples = 64
)

var le = binary.LittleEndian

// A ScratchFile is where a Spool keeps its samples.
type ScratchFile interface {
	io.Writer
	io.WriterAt
	io.ReaderAt
}

// A Spool collects samples in a file, so that any input is parsed only once, and
// can then be read in any order with little memory.
type Spool struct {
	file   ScratchFile
	writer *bufio.Writer
	count  int64
	buffer [longestRun * sampleSize]byte
}

// NewSpool returns a spool that writes to an empty file.
func NewSpool(file ScratchFile) *Spool {
	return &Spool{file: file, writer: bufio.NewWriterSize(file, 1<<20)}
}

// Add appends a sample.
func (s *Spool) Add(sample Sample) error {
	_, err := s.writer.Write(sample.append(s.writer.AvailableBuffer()))
	s.count++
	return err
}

func (s Sample) append(dst []byte) []byte {
	dst = le.AppendUint64(le.AppendUint64(le.AppendUint64(dst, uint64(s.Board.Occupied)), s.Board.Low), s.Board.High)
	return le.AppendUint32(dst, math.Float32bits(s.Target))
}

// read appends up to n samples, from the one numbered first.
func (s *Spool) read(samples []Sample, first, n int64) ([]Sample, error) {
	b := s.buffer[:min(n, s.count-first)*sampleSize]
	if got, err := s.file.ReadAt(b, first*sampleSize); got < len(b) {
		return nil, fmt.Errorf("reading positions from a scratch file: %w", err)
	}
	for ; len(b) > 0; b = b[sampleSize:] {
		board := nnue.Board{Occupied: chess.Bitboard(le.Uint64(b)), Low: le.Uint64(b[8:]), High: le.Uint64(b[16:])}
		samples = append(samples, Sample{board, math.Float32frombits(le.Uint32(b[24:]))})
	}
	return samples, nil
}

// Len returns how many samples were added.
func (s *Spool) Len() int64 { return s.count }

// Data is samples to train on, and others to measure on.
type Data struct {
	HeldOut []Sample
	// Positions is how many samples there are to train on.
	Positions int64

	spool   *Spool
	seed    uint64
	runSize int64
	runs    []uint32 // those to train on, in a random order
}

// Split ends the spool and holds out whole games, about a share of it and up to MaxHeldOut.
// With a share of 0 the caller sets HeldOut. It needs MinSamples.
func (s *Spool) Split(share float64, seed uint64) (*Data, error) {
	if err := s.writer.Flush(); err != nil {
		return nil, fmt.Errorf("writing positions to a scratch file: %w", err)
	}
	d := &Data{spool: s, seed: seed}
	if share > 0 {
		var err error
		d.HeldOut, err = s.holdOut(min(share, MaxHeldOut/float64(s.count)), seed)
		if err != nil {
			return nil, err
		}
	}
	d.Positions, d.runSize = s.count, min(max(s.count/MinSamples, 1), longestRun)
	d.runs = make([]uint32, (s.count+d.runSize-1)/d.runSize)
	for i := range d.runs {
		d.runs[i] = uint32(i)
	}
	shuffle(d.runs, d.random(forSplit, 0, 0))
	return d, nil
}

// What a stream of random numbers is for.
const (
	forSplit = iota
	forWeights
	forRuns
	forWindow
)

// random returns a stream that depends on no other, so that a resumed run need
// not replay those before it.
func (d *Data) random(purpose, epoch, window int) *rand.Rand {
	var key [32]byte
	for i, part := range []uint64{d.seed, uint64(purpose), uint64(epoch), uint64(window)} {
		le.PutUint64(key[8*i:], part)
	}
	return rand.New(rand.NewChaCha8(key))
}

// windows cuts an epoch into lists of runs of about equal length.
func (d *Data) windows(epoch int) [][]uint32 {
	runs := slices.Clone(d.runs)
	shuffle(runs, d.random(forRuns, epoch, 0))
	windows := make([][]uint32, ceilDiv(len(runs), windowRuns))
	for i := range windows {
		windows[i] = part(runs, i, len(windows))
	}
	return windows
}

// read returns the samples of some runs, reusing the memory of samples.
func (d *Data) read(samples []Sample, runs []uint32) (_ []Sample, err error) {
	samples = slices.Grow(samples[:0], len(runs)*int(d.runSize))
	for _, run := range runs {
		samples, err = d.spool.read(samples, int64(run)*d.runSize, d.runSize)
		if err != nil {
			return nil, err
		}
	}
	return samples, nil
}

func shuffle[T any](items []T, random *rand.Rand) {
	for i := len(items) - 1; i > 0; i-- {
		j := random.IntN(i + 1)
		items[i], items[j] = items[j], items[i]
	}
}

// part returns the i-th of n nearly equal parts.
func part[T any](items []T, i, n int) []T {
	size := int64(len(items))
	return items[size*int64(i)/int64(n) : size*int64(i+1)/int64(n)]
}
