package bench

// This file times the targets that take training records, on every position of the games.

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"

	"github.com/kingmaker/kingmaker/internal/net/nnue"
)

// recordWork lists the commands, for the files STEM.viri and STEM.bullet beside the workspace.
func recordWork(stem string) [][]string {
	viri, bullet := "../"+stem+".viri", "../"+stem+".bullet"
	return [][]string{{"convert", viri, "--format=bullet", "--preset=viri"}, {"shuffle", bullet}, {"stats", bullet}}
}

const recordStem = "records"

// makeRecords returns how many Bullet records the games' viriformat gives.
func (b *bench) makeRecords(ctx context.Context) (int64, error) {
	if err := b.reset(ctx, b.games.path); err != nil {
		return 0, err
	}
	stem := filepath.Join(b.Dir, recordStem)
	if _, err := b.kingmaker(ctx, "positions", "--set=positions.unscored=zero", "--output="+stem+".viri"); err != nil {
		return 0, err
	}
	if _, err := b.kingmaker(ctx, "convert", stem+".viri", stem+".bullet", "--preset=viri"); err != nil {
		return 0, err
	}
	info, err := os.Stat(stem + ".bullet")
	if err != nil {
		return 0, err
	}
	const recordSize = 32
	return info.Size() / recordSize, nil
}

func (b *bench) records(ctx context.Context) error {
	count, err := b.makeRecords(ctx)
	if err != nil {
		return err
	}
	for _, args := range recordWork(recordStem) {
		if err := b.rate(ctx, fmt.Sprintf("%s, for %d Bullet records", args[0], count), args[0], count, args); err != nil {
			return err
		}
	}
	if err := b.onTwoCores(ctx, recordWork(recordStem)[0]...); err != nil {
		return err
	}
	return b.otherForms(ctx, count)
}

// rate reports how many records a second a command takes with one job. The other program's row has the short name.
func (b *bench) rate(ctx context.Context, name, short string, count int64, args []string) error {
	own, other, err := b.bothFromNothing(ctx, b.games.path, append(args, "--jobs=1")...)
	if err == nil {
		b.report(own.against(name, float64(count)/own.cpu/1e6, "million a second"))
		b.reportOther(short, other, other.cpu/own.cpu, "times the CPU time")
	}
	return err
}

// otherForms times the work on text, on Stockfish's records and with a net. It follows makeRecords.
func (b *bench) otherForms(ctx context.Context, count int64) error {
	const stem, net = "../" + recordStem, "../128HL-bench.nnue"
	for _, extension := range []string{".txt", ".bin", ".marlin"} {
		if _, err := b.kingmaker(ctx, "convert", stem+".viri", stem+extension, "--preset=viri"); err != nil {
			return err
		}
	}
	// The time of an evaluation does not depend on the weights.
	shape, err := nnue.Named("leorik-3.1", 128)
	if err != nil {
		return err
	}
	weights := nnue.Weights{
		Shape: shape, Features: make([]float32, shape.Features()*shape.Hidden), Biases: make([]float32, shape.Hidden),
		Outputs: make([]float32, 2*shape.Hidden), OutputBiases: make([]float32, 1),
	}
	if err := os.WriteFile(filepath.Join(b.workspace(), net), weights.File(), 0o666); err != nil {
		return err
	}
	if err := derive(filepath.Join(b.Dir, recordStem+".txt"), filepath.Join(b.Dir, recordStem+".fen"), os.O_TRUNC, keepFENs); err != nil {
		return err
	}
	for _, work := range []struct {
		name string
		args []string
	}{
		{"split of text", []string{"split", stem + ".txt"}},
		{"shuffle of text", []string{"shuffle", stem + ".txt"}},
		{"text to Bullet", []string{"convert", stem + ".txt", "--format=bullet"}},
		{"Stockfish's .bin to Bullet", []string{"convert", stem + ".bin", "--format=bullet"}},
		{"rescoring by a net of 128 neurons", []string{"convert", stem + ".marlin", "--format=bullet", "--set=convert.rescore.net=" + net}},
		{"evalnet on a file", []string{"evalnet", net, stem + ".fen"}},
	} {
		if err := b.rate(ctx, work.name, work.name, count, work.args); err != nil {
			return err
		}
	}
	return nil
}

// keepFENs copies text records without their labels.
func keepFENs(from *os.File, to *bufio.Writer) error {
	lines := bufio.NewScanner(from)
	for lines.Scan() {
		fen, _, _ := bytes.Cut(lines.Bytes(), []byte(" |"))
		_, _ = to.Write(append(append(to.AvailableBuffer(), fen...), '\n')) // Flush reports any error.
	}
	return lines.Err()
}

func (b *bench) scaleRecords(ctx context.Context) error {
	if _, err := b.makeRecords(ctx); err != nil {
		return err
	}
	const largeStem = "large"
	for _, extension := range []string{".viri", ".bullet"} {
		if err := derive(filepath.Join(b.Dir, recordStem+extension), filepath.Join(b.Dir, largeStem+extension), os.O_TRUNC, repeat); err != nil {
			return err
		}
	}
	for i, args := range recordWork(recordStem) {
		small, err := b.fromNothing(ctx, b.games.path, append(args, "--jobs=1")...)
		if err != nil {
			return err
		}
		large, err := b.fromNothing(ctx, b.games.path, append(recordWork(largeStem)[i], "--jobs=1")...)
		if err != nil {
			return err
		}
		b.report(large.against(args[0]+" on ten times the records", large.cpu/small.cpu, "times the CPU time"))
	}
	return nil
}

func repeat(from *os.File, to *bufio.Writer) error {
	for range copies {
		if _, err := to.ReadFrom(io.NewSectionReader(from, 0, math.MaxInt64)); err != nil {
			return err
		}
	}
	return nil
}
