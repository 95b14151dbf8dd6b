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

	"github.com/kingmaker/kingmaker/internal/net/nnue"
)

// A Sample is a position and the winning chance that its mover should get.
type Sample struct {
	Board  nnue.Board
	Target float32
}

const (
	sampleSize = 28
	// longestRun is how many neighbours are read, or held out, together. Positions
	// of one game share a result, so holding out single ones would flatter the net.
	longestRun = 256
	// windowRuns is how many runs are in memory and shuffled together.
	windowRuns = 4096
	// MaxHeldOut bounds the positions that are measured after each epoch.
	MaxHeldOut = 1 << 18
	// MinSamples is the fewest positions that can be split and trained on.
	MinSamples = 64
)

// A ScratchFile is where a Spool keeps its samples.
type ScratchFile interface {
	io.Writer
	io.ReaderAt
}

// A Spool collects samples in a file, so that any input is parsed only once, and
// can then be read in any order with little memory.
type Spool struct {
	file   ScratchFile
	writer *bufio.Writer
	count  int64
}

// NewSpool returns a spool that writes to an empty file.
func NewSpool(file ScratchFile) *Spool {
	return &Spool{file: file, writer: bufio.NewWriterSize(file, 1<<20)}
}

// Add appends a sample whose board has passed its check.
func (s *Spool) Add(sample Sample) error {
	b := binary.LittleEndian.AppendUint64(s.writer.AvailableBuffer(), sample.Board.Occupied)
	b = append(b, sample.Board.Pieces[:]...)
	_, err := s.writer.Write(binary.LittleEndian.AppendUint32(b, math.Float32bits(sample.Target)))
	s.count++
	return err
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

// Split ends the spool and holds out about a share of it, up to MaxHeldOut.
// With a share of 0 the caller sets HeldOut. It needs MinSamples.
func (s *Spool) Split(share float64, seed uint64) (*Data, error) {
	if err := s.writer.Flush(); err != nil {
		return nil, fmt.Errorf("writing positions to a scratch file: %w", err)
	}
	d := &Data{spool: s, seed: seed, runSize: min(s.count/MinSamples, longestRun)}
	d.runs = make([]uint32, (s.count+d.runSize-1)/d.runSize)
	for i := range d.runs {
		d.runs[i] = uint32(i)
	}
	shuffle(d.runs, d.random(forSplit, 0, 0))
	held := min(int(math.Ceil(share*float64(len(d.runs)))), MaxHeldOut/longestRun)
	var err error
	d.HeldOut, err = d.read(nil, d.runs[:held])
	d.runs, d.Positions = d.runs[held:], s.count-int64(len(d.HeldOut))
	return d, err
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
		binary.LittleEndian.PutUint64(key[8*i:], part)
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
func (d *Data) read(samples []Sample, runs []uint32) ([]Sample, error) {
	samples = slices.Grow(samples[:0], len(runs)*int(d.runSize))
	buffer := make([]byte, d.runSize*sampleSize)
	for _, run := range runs {
		first := int64(run) * d.runSize
		b := buffer[:min(d.runSize, d.spool.count-first)*sampleSize]
		if n, err := d.spool.file.ReadAt(b, first*sampleSize); n < len(b) {
			return nil, fmt.Errorf("reading positions from a scratch file: %w", err)
		}
		for ; len(b) > 0; b = b[sampleSize:] {
			board := nnue.Board{Occupied: binary.LittleEndian.Uint64(b), Pieces: [16]byte(b[8:])}
			samples = append(samples, Sample{board, math.Float32frombits(binary.LittleEndian.Uint32(b[24:]))})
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
