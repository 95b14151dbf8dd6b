package commands

// This file is the command that asks a network for its evaluations, with no engine.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/epd"
	"github.com/kingmaker/kingmaker/internal/net/nnue"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// EvalNet is the command evalnet.
var EvalNet = call.Command{
	Name: "evalnet", Args: "NET [FEN|FILE...]",
	Summary: "Print a network's evaluation of positions, as its engine would compute it",
	Example: "kingmaker evalnet net '8/8/4k3/8/8/3K4/8/7Q w - - 0 1'",
	Flags: []call.Flag{
		{Name: "shape", Help: "read the net as this `ENGINE` does, whatever its name: leorik-3.1, leorik-3.2 or shallowguess"},
		{Name: "hidden", Help: "take the hidden layer to have `N` neurons, whatever the net's name"},
	},
	Run: evalNet,
}

// netEvals is what evalnet prints with --json.
type netEvals struct {
	Net   string    `json:"net"`
	Shape string    `json:"shape"`
	Evals []netEval `json:"evals"`
}

type netEval struct {
	FEN string `json:"fen"`
	// Eval is in centipawns for the side to move.
	Eval int `json:"eval"`
}

func evalNet(ctx context.Context, c *call.Call) error {
	if err := c.WantArgs(1, math.MaxInt); err != nil {
		return err
	}
	p, err := c.NewPlan()
	if err != nil {
		return err
	}
	file, err := netFile(ctx, c, p, c.Args[0])
	if err != nil {
		return err
	}
	shape, err := shapeOfNet(file, c.Flag("shape"), c.Flag("hidden"))
	if err != nil {
		return call.Usage(err)
	}
	network, err := readNet(c.Workspace.Abs(file), shape)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	sources := c.Args[1:]
	if len(sources) == 0 {
		sources = []string{chess.StartFEN}
	}
	result := netEvals{Net: file, Shape: shape.String(), Evals: []netEval{}}
	for _, source := range sources {
		err := eachPositionIn(p, source, func(position *chess.Position) error {
			board := nnue.BoardOf(position)
			if err := board.Check(); err != nil {
				return err
			}
			if eval := (netEval{position.FEN(), network.Eval(&board)}); c.JSON {
				result.Evals = append(result.Evals, eval)
			} else {
				c.Printf("%d\t%s\n", eval.Eval, eval.FEN)
			}
			return ctx.Err()
		})
		if err != nil {
			return err
		}
	}
	return c.Emit(result, func() {})
}

// netFile returns the path of a net that is given as a file, or as a target, which it builds.
func netFile(ctx context.Context, c *call.Call, p *plan.Plan, ref string) (string, error) {
	d := &plan.Declaration{Plan: p, Stage: &artifacts.Stage{Name: "evalnet"}}
	inputs := d.Resolve("the net", []string{ref})
	if d.Err != nil {
		return "", call.Usage(d.Err)
	}
	if len(inputs) != 1 {
		return "", call.Usagef("%s stands for %d files; name one net", ref, len(inputs))
	}
	if stage := inputs[0].Stage; stage != "" {
		p.Goals = append(p.Goals, plan.Goal{Stage: stage})
		outcomes, err := c.Build(ctx, p)
		if err = cmp.Or(call.Failures(outcomes), err); err != nil {
			return "", err
		}
	}
	return d.PathOf(inputs[0]), nil
}

// shapeOfNet takes from the file's name whatever the flags leave out.
func shapeOfNet(file, name, hidden string) (nnue.Shape, error) {
	named, err := nnue.ShapeOfFile(path.Base(file))
	if hidden == "" && err != nil {
		return named, fmt.Errorf("%w; rename it, or give --hidden and --shape", err)
	}
	if hidden != "" {
		n, err := strconv.Atoi(hidden)
		if err != nil || n < 1 || n > nnue.MaxHidden {
			return named, fmt.Errorf("--hidden must be a whole number from 1 to %d, not %q", nnue.MaxHidden, hidden)
		}
		named.Hidden = n
	}
	if name == "" && err == nil {
		return named, nil
	}
	return nnue.Named(cmp.Or(name, "leorik-3.1"), named.Hidden)
}

// largestNet is well above the largest shape's file, and keeps a wrong argument from filling the memory.
const largestNet = 256 << 20

func readNet(file string, shape nnue.Shape) (nnue.Net, error) {
	content, err := unpack.Open(unpack.Path(file))
	if err != nil {
		return nil, err
	}
	defer func() { _ = content.Close() }()
	data, err := io.ReadAll(io.LimitReader(content, largestNet))
	if err != nil {
		return nil, err
	}
	if len(data) == largestNet {
		return nil, errors.New("this file is larger than any net")
	}
	return nnue.Parse(shape, data)
}

// eachPositionIn passes on a position written as a FEN, or those in files of FEN or EPD lines.
func eachPositionIn(p *plan.Plan, source string, each func(*chess.Position) error) error {
	if looksLikeFEN := strings.Count(source, "/") >= 3 && strings.Contains(source, " "); looksLikeFEN && !p.Exists(source) {
		record, err := epd.Parse(source)
		if err == nil {
			err = each(&record.Position)
		}
		if err != nil {
			return call.Usagef("%q: %w", source, err)
		}
		return nil
	}
	files, err := p.Files(source)
	if err != nil {
		return call.Usagef("%w; give files of positions, or each FEN in quotes", err)
	}
	for _, file := range files {
		if err := eachEPDPosition(p.Workspace.Abs(file), file, each); err != nil {
			return err
		}
	}
	return nil
}

func eachEPDPosition(file, name string, each func(*chess.Position) error) error {
	text, err := unpack.OpenText(unpack.Path(file))
	if err != nil {
		return err
	}
	defer func() { _ = text.Close() }()
	for line, err := range epd.Read(text) {
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err = line.Fault; err == nil {
			err = each(&line.Position)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", name, line.Number, err)
		}
	}
	return nil
}
