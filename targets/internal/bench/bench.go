// Package bench measures Kingmaker beside its peers. Times drift from run to
// run, so each figure is a ratio of two times that were taken in the same one.
package bench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

// A Row is one measurement.
type Row struct {
	Work string `json:"work"`
	// CPU is user and system time with that of children, and Wall the time that passed, in seconds.
	CPU  float64 `json:"cpu_seconds,omitempty"`
	Wall float64 `json:"wall_seconds,omitempty"`
	// Peak is the largest resident size of any one process, in bytes.
	Peak int64 `json:"peak_bytes,omitempty"`
	// Ratio is the figure to compare, and Unit says what it is a ratio of.
	Ratio float64 `json:"ratio,omitempty"`
	Unit  string  `json:"unit,omitempty"`
	// Skipped says why there is no measurement.
	Skipped string `json:"skipped,omitempty"`
}

// Options say what to measure.
type Options struct {
	Sources []unpack.Source
	// Parts names some of Parts. Runs is how many runs each figure is the best of.
	Parts []string
	Runs  int
	// Program is Kingmaker, and Dir an empty folder.
	Program, Dir string
	// Against, if set, is another Kingmaker to time beside it.
	Against string
}

// targetParts are timed from an empty store, with these further arguments.
var targetParts = map[string][]string{
	"games": nil, "model": nil, "fens": nil, "training": nil, "fengen": nil,
	"positions": {"--set=positions.format=bullet"},
}

// Parts lists what can be measured. The last Large take minutes or gigabytes of disk, so they are done only when named.
var Parts = []string{"games", "packed", "model", "fens", "training", "positions", "fengen", "selfplay", "records", "peers", "cores", "noop", "append", "rebuild", "tune", "stages", "files", "scale", "scale-records"}

// Large counts those parts.
const Large = 5

type bench struct {
	Options
	report func(Row)
	games  corpus
	// unit is P, the CPU time of pgn-extract, or 0 without it.
	unit float64
	// folder is the workspace's name in Dir. other, if not nil, times the program Against in one of its own.
	folder string
	other  *bench
}

// Run measures, and reports each row as it is known.
func Run(ctx context.Context, o Options, report func(Row)) (err error) {
	b := &bench{Options: o, report: report, folder: "workspace"}
	if b.games, err = unpackAll(o.Sources, filepath.Join(o.Dir, "games.pgn")); err != nil {
		return err
	}
	if err := b.measureUnit(ctx); err != nil {
		return err
	}
	if o.Against != "" {
		b.other = &bench{Options: Options{Program: o.Against, Dir: o.Dir}, games: b.games, folder: "other"}
	}
	others := map[string]func(context.Context) error{
		"packed": b.packed, "records": b.records, "peers": b.peers, "cores": b.cores, "noop": b.noop, "append": b.appended, "rebuild": b.rebuild,
		"selfplay": b.selfplay, "tune": b.tune, "stages": b.stages, "files": b.files, "scale": b.scale, "scale-records": b.scaleRecords,
	}
	for _, part := range Parts {
		switch {
		case !slices.Contains(o.Parts, part):
		case others[part] != nil:
			err = others[part](ctx)
		default:
			b.target(ctx, part)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return fmt.Errorf("%s: %w", part, err)
		}
	}
	return nil
}

func (b *bench) inUnits(work string, t timing) Row {
	row := t.row(work)
	if b.unit > 0 {
		row.Ratio, row.Unit = t.cpu/b.unit, "P"
	}
	return row
}

// target reports a failure as a row, since not every target suits every PGN.
func (b *bench) target(ctx context.Context, name string) {
	own, other, err := b.bothFromNothing(ctx, b.games.path, append([]string{name}, targetParts[name]...)...)
	if err != nil {
		b.report(Row{Work: name, Skipped: err.Error()})
		return
	}
	b.report(b.inUnits(name, own))
	b.reportOther(name, other, other.cpu/own.cpu, "times the CPU time")
}

// inTurn gives the best runs of both programs. Taking turns spreads any drift over both.
func (b *bench) inTurn(runs int, run func(*bench) (timing, error)) (own, other timing, _ error) {
	for range runs {
		t, err := run(b)
		own = own.orFaster(t)
		if err == nil && b.other != nil {
			t, err = run(b.other)
			other = other.orFaster(t)
		}
		if err != nil {
			return own, other, err
		}
	}
	return own, other, nil
}

func (b *bench) reportOther(work string, t timing, ratio float64, unit string) {
	if b.other != nil {
		b.report(t.against(work+", by "+filepath.Base(b.Against), ratio, unit))
	}
}

// once times a command in a workspace that has built the engine and nothing else.
func (b *bench) once(ctx context.Context, pgn string, args ...string) (timing, error) {
	if err := b.reset(ctx, pgn); err != nil {
		return timing{}, err
	}
	return b.kingmaker(ctx, args...)
}

func (b *bench) fromNothing(ctx context.Context, pgn string, args ...string) (timing, error) {
	return best(b.Runs, func() (timing, error) { return b.once(ctx, pgn, args...) })
}

// bothFromNothing is fromNothing for this program and the other, in turn.
func (b *bench) bothFromNothing(ctx context.Context, pgn string, args ...string) (own, other timing, _ error) {
	return b.inTurn(b.Runs, func(b *bench) (timing, error) { return b.once(ctx, pgn, args...) })
}

func (b *bench) workspace() string { return filepath.Join(b.Dir, b.folder) }

func (b *bench) reset(ctx context.Context, pgn string) error {
	config := fmt.Sprintf("[games]\npgn = [%q]\ndedupe = false\n", "../"+filepath.Base(pgn))
	if err := b.configure(config); err != nil {
		return err
	}
	entries, _ := os.ReadDir(filepath.Join(b.workspace(), "out")) // At first there is none.
	// The engine stays fresh by its manifest alone, so the whole store can go.
	doomed := []string{".kingmaker"}
	for _, entry := range entries {
		if entry.Name() != "engines" {
			doomed = append(doomed, "out/"+entry.Name())
		}
	}
	for _, name := range doomed {
		if err := os.RemoveAll(filepath.Join(b.workspace(), name)); err != nil {
			return err
		}
	}
	_, err := b.kingmaker(ctx, "engine")
	return err
}

func (b *bench) cores(ctx context.Context) error {
	if err := b.onTwoCores(ctx, "games"); err != nil {
		return err
	}
	return b.onTwoCores(ctx, "training")
}

func (b *bench) onTwoCores(ctx context.Context, args ...string) error {
	var times [2]timing
	for run := range 2 * b.Runs {
		if err := b.reset(ctx, b.games.path); err != nil {
			return err
		}
		// One job alone would still leave reading and writing to other cores.
		cores := 1 + run%2
		t, err := b.withEnv(ctx, []string{fmt.Sprint("GOMAXPROCS=", cores)}, append(args, fmt.Sprint("--jobs=", cores))...)
		if err != nil {
			return err
		}
		times[cores-1] = times[cores-1].orFaster(t)
	}
	b.report(times[1].against(args[0]+" on two cores", times[0].wall/times[1].wall, "times as fast as on one"))
	return nil
}

var compressed = []string{"--set=training.compress=zst", "--set=fengen.compress=zst"}

func (b *bench) noop(ctx context.Context) error {
	if _, _, err := b.inTurn(1, func(b *bench) (timing, error) { return b.once(ctx, b.games.path, "all") }); err != nil {
		return err
	}
	own, other, err := b.inTurn(10*b.Runs, func(b *bench) (timing, error) { return b.kingmaker(ctx, "all") })
	if err != nil {
		return err
	}
	const work = "all, with nothing to do"
	b.report(own.row(work))
	b.reportOther(work, other, other.wall/own.wall, "times as long")
	for _, peer := range pipelinePeers {
		t, err := b.peerNoop(ctx, peer)
		if work := peer.program + ", with nothing to do"; err != nil {
			b.report(Row{Work: work, Skipped: err.Error()})
		} else {
			b.report(t.against(work, t.wall/own.wall, "times as long as Kingmaker"))
		}
	}
	return nil
}

func (b *bench) appended(ctx context.Context) error {
	growing := filepath.Join(b.Dir, "growing.pgn")
	most := len(b.games.starts) - max(1, len(b.games.starts)/101)
	for _, form := range [][]string{compressed, nil} {
		args, work := append([]string{"all"}, form...), "all after 1% more games, plain outputs"
		if form != nil {
			work = strings.Replace(work, "plain", ".zst", 1)
		}
		var whole timing
		after, err := best(b.Runs, func() (_ timing, err error) {
			if err := b.games.write(growing, os.O_TRUNC, b.games.order(0, most)); err != nil {
				return timing{}, err
			}
			t, err := b.once(ctx, growing, args...)
			whole = whole.orFaster(t)
			if err != nil {
				return timing{}, err
			}
			if err := b.games.write(growing, os.O_APPEND, b.games.order(most, len(b.games.starts))); err != nil {
				return timing{}, err
			}
			return b.kingmaker(ctx, args...)
		})
		if err != nil {
			return err
		}
		b.report(b.inUnits(strings.Replace(work, "after 1% more games", "from nothing", 1), whole))
		b.report(after.against(work, after.wall/whole.wall, "of the time from nothing"))
	}
	return os.Remove(growing)
}

// copies is how many times as much the parts on scale are given.
const copies = 10

func (b *bench) scale(ctx context.Context) error {
	args := append([]string{"training"}, compressed...)
	small, err := b.fromNothing(ctx, b.games.path, args...)
	if err != nil {
		return err
	}
	large := filepath.Join(b.Dir, "large.pgn")
	for seed := range uint64(copies) {
		if err := b.games.write(large, os.O_APPEND, b.games.shuffled(seed)); err != nil {
			return err
		}
	}
	t, err := b.fromNothing(ctx, large, args...)
	if err == nil {
		b.report(t.against("training on ten times the games", t.cpu/small.cpu, "times the CPU time"))
	}
	return err
}
