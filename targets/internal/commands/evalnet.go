package commands

// This file is the command that asks a network for its evaluations.

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/epd"
	"github.com/kingmaker/kingmaker/internal/net/nnue"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/declare"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// EvalNet is the command evalnet.
var EvalNet = call.Command{
	Name: "evalnet", Args: "NET [FEN|FILE...]",
	Summary: "Print a network's evaluation of positions, as its engine would compute it",
	Example: "kingmaker evalnet net '8/8/4k3/8/8/3K4/8/7Q w - - 0 1'\nkingmaker evalnet net --engine squire",
	Flags: []call.Flag{
		{Name: "shape", Help: "read the net as this `ENGINE` does, whatever its name: leorik-3.1, leorik-3.2 or shallowguess"},
		{Name: "hidden", Help: "take the hidden layer to have `N` neurons, whatever the net's name"},
		{Name: "scale", Help: "take one unit of the net's output to be `N` centipawns (400)"},
		{Name: "qa", Help: "take 1.0 to be quantised to `N` in the hidden layer (255)"},
		{Name: "qb", Help: "take 1.0 to be quantised to `N` in the output weights (64)"},
		{Name: "engine", Help: "compare this `ENGINE`'s evaluations with the net's, and fail if they differ"},
		{Name: "tolerance", Help: "let them differ by `N` centipawns (0)"},
	},
	Run: evalNet,
}

// netEvals is what evalnet prints with --json.
type netEvals struct {
	Net        string         `json:"net"`
	Shape      string         `json:"shape"`
	Evals      []netEval      `json:"evals"`
	Comparison *netComparison `json:"comparison,omitempty"`
}

type netEval struct {
	FEN string `json:"fen"`
	// Eval is in centipawns for the side to move.
	Eval int `json:"eval"`
	// Engine is the engine's, if one is asked and gives any.
	Engine *int `json:"engine,omitempty"`
}

func evalNet(ctx context.Context, c *call.Call) error {
	p, err := c.NewPlan()
	if err != nil {
		return err
	}
	tolerance, err := numberFlag(c, "tolerance", 0, math.MaxInt16)
	if err != nil {
		return err
	}
	file, shape, err := netFile(ctx, c, p, c.Args[0])
	if err != nil {
		return err
	}
	network, err := nnue.Read(shape, namedFile{unpack.Path(c.Workspace.Abs(file)), file})
	if err != nil {
		return err
	}
	result, compares := netEvals{Net: file, Shape: shape.String(), Evals: []netEval{}}, c.Flag("engine") != ""
	var positions []*chess.Position
	// A failure to write is kept by the call, which reports it.
	out := bufio.NewWriterSize(c, 64<<10)
	defer func() { _ = out.Flush() }()
	var board nnue.Board
	err = eachPosition(p, c.Args[1:], compares, func(position *chess.Position) error {
		board = nnue.BoardOf(position)
		if eval := network.Eval(&board); c.JSON || compares {
			result.Evals = append(result.Evals, netEval{FEN: position.FEN(), Eval: eval})
		} else {
			line := append(strconv.AppendInt(out.AvailableBuffer(), int64(eval), 10), '\t')
			_, _ = out.Write(append(position.AppendFEN(line, 0), '\n'))
		}
		if compares {
			positions = append(positions, new(*position))
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	} else if !compares {
		return c.Emit(result, func() {})
	}
	if err := compareWithEngine(ctx, c, &result, positions, tolerance); err != nil {
		return err
	}
	return cmp.Or(c.Emit(result, func() { printComparison(c, result) }), result.Comparison.verdict(file))
}

// A namedFile goes by the name that the user knows it by.
type namedFile struct {
	unpack.Source
	name string
}

func (f namedFile) Name() string { return f.name }

// numberFlag returns 0 for a flag that is not given.
func numberFlag(c *call.Call, name string, least, most int) (int, error) {
	n, err := strconv.Atoi(cmp.Or(c.Flag(name), "0"))
	if c.Flag(name) != "" && (err != nil || n < least || n > most) {
		return 0, call.Usagef("--%s must be a whole number from %d to %d, not %q", name, least, most, c.Flag(name))
	}
	return n, nil
}

// netFile returns the path and the shape of a net that is given as a file, or as a target, which it builds.
func netFile(ctx context.Context, c *call.Call, p *plan.Plan, ref string) (file string, shape nnue.Shape, err error) {
	d := &plan.Declaration{Plan: p, Stage: &artifacts.Stage{Name: "evalnet"}}
	inputs := d.Resolve("the net", []string{ref})
	if d.Err != nil {
		return "", shape, call.Usage(d.Err)
	}
	if len(inputs) != 1 {
		return "", shape, call.Usagef("%s stands for %d files; name one net", ref, len(inputs))
	}
	if shape, err = shapeOfNet(c, d, inputs[0]); err != nil {
		return "", shape, err
	}
	if stage := inputs[0].Stage; stage != "" {
		p.Goals = append(p.Goals, plan.Goal{Stage: stage})
		outcomes, err := c.Build(ctx, p)
		if err = cmp.Or(call.Failures(outcomes), err); err != nil {
			return "", shape, err
		}
	}
	return d.PathOf(inputs[0]), shape, nil
}

// shapeOfNet takes from the net's target, or its file's name, whatever the flags leave out.
func shapeOfNet(c *call.Call, d *plan.Declaration, net artifacts.Input) (nnue.Shape, error) {
	hidden, hiddenErr := numberFlag(c, "hidden", 1, nnue.MaxHidden)
	scale, scaleErr := numberFlag(c, "scale", 1, 100000)
	qa, qaErr := numberFlag(c, "qa", 1, 1024)
	qb, qbErr := numberFlag(c, "qb", 1, 1024)
	shape, err := declare.NetShape(d, net)
	if shape.Family == nnue.Custom {
		err = errors.New("only its own engine can evaluate a net of a custom shape")
		if hidden == 0 {
			return shape, call.Usage(err)
		}
	}
	if flagErr := cmp.Or(hiddenErr, scaleErr, qaErr, qbErr); flagErr != nil {
		return shape, flagErr
	} else if hidden == 0 && err != nil {
		return shape, call.Usagef("%w; rename it, or give --hidden and --shape", err)
	}
	shape.Hidden, scale = cmp.Or(hidden, shape.Hidden), cmp.Or(scale, shape.Scale)
	qa, qb = cmp.Or(qa, shape.QA), cmp.Or(qb, shape.QB)
	if name := c.Flag("shape"); name != "" || err != nil {
		if shape, err = nnue.Named(cmp.Or(name, "leorik-3.1"), shape.Hidden); err != nil {
			return shape, call.Usage(err)
		}
	}
	shape.Scale, shape.QA, shape.QB = scale, qa, qb
	if scale+qa+qb != 0 && shape.Family == nnue.ShallowGuess {
		return shape, call.Usagef("ShallowGuess has a scale and a quantisation of its own; leave --scale, --qa and --qb out")
	}
	return shape, nil
}

// eachPosition passes on the positions in the sources. With none, it has the start position or, for a comparison, many.
func eachPosition(p *plan.Plan, sources []string, compares bool, each func(*chess.Position) error) (err error) {
	if len(sources) == 0 && compares {
		for _, position := range trialPositions() {
			err = cmp.Or(err, each(position))
		}
	} else if len(sources) == 0 {
		sources = []string{chess.StartFEN}
	}
	for i := 0; i < len(sources) && err == nil; i++ {
		err = eachPositionIn(p, sources[i], each)
	}
	return err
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
		err = line.Fault
		if err == nil {
			err = each(&line.Position)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", name, line.Number, err)
		}
	}
	return nil
}
