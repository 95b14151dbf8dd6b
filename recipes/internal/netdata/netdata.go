// Package netdata is what the built-in trainer's recipe shares with the one for
// outside trainers: reading a stage's positions, and judging a net on them.
package netdata

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/net/nnue"
	"github.com/kingmaker/kingmaker/internal/net/trainer"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/netresult"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
)

// Params say which net to make, and what it should predict.
type Params struct {
	Shape        string         `key:"shape" default:"leorik-3.1" oneof:"leorik-3.1 leorik-3.2 shallowguess custom" help:"The engine whose network to make; Squire loads both of Leorik's, and custom is any that command writes."`
	File         string         `key:"file" help:"The name of a custom net's file."`
	Hidden       int            `key:"hidden" min:"1" max:"8192" help:"Neurons in the hidden layer: by default 32, which suits up to a few million positions, or 640 for an outside trainer."`
	Scale        int            `key:"scale" default:"400" min:"1" max:"100000" help:"The centipawns in one unit of the net's output, which the engine must multiply by too."`
	QA           int            `key:"qa" default:"255" min:"1" max:"1024" hash:"omitdefault" help:"What 1.0 is quantised to in the hidden layer, which must be the engine's QA."`
	QB           int            `key:"qb" default:"64" min:"1" max:"1024" hash:"omitdefault" help:"What 1.0 is quantised to in the output weights, which must be the engine's QB."`
	Filter       bool           `key:"filter" default:"true" help:"Filter formats of whole games by the preset viri, as their trainers do."`
	Format       records.Format `key:"format" default:"auto" oneof:"auto @readable rle" help:"The format of the data; auto finds it from each file's content."`
	Sides        records.Sides  `key:",inline"`
	ResultWeight float64        `key:"result_weight" default:"0.25" min:"0" max:"1" help:"The share of the game's result in what the net should predict; the rest is the score."`
	HoldOut      float64        `key:"hold_out" default:"0.05" min:"0.0001" max:"0.5" help:"The share of the data that is only measured, unless validation is given."`
	Seed         int64          `from:"seed"`
}

// NetShape returns the shape that the keys describe.
func (p Params) NetShape() (nnue.Shape, error) {
	custom := p.Shape == "custom"
	switch {
	case custom && (!filepath.IsLocal(p.File) || strings.ContainsAny(p.File, `/\`) || p.File == "." || p.File == "training.json"):
		return nnue.Shape{}, errors.New(`a custom net needs a plain name of its own, such as file = "my.nnue"`)
	case custom:
		return nnue.Shape{Family: nnue.Custom, File: p.File}, nil
	case p.File != "":
		return nnue.Shape{}, fmt.Errorf(`file goes with shape = "custom"; a %s net is named so that its engine can tell its size`, p.Shape)
	}
	shape, err := nnue.Named(p.Shape, p.Hidden)
	if p.Scale != nnue.UsualScale {
		shape.Scale = p.Scale
	}
	if p.QA != nnue.UsualQA {
		shape.QA = p.QA
	}
	if p.QB != nnue.UsualQB {
		shape.QB = p.QB
	}
	if shape.Scale+shape.QA+shape.QB != 0 && shape.Family == nnue.ShallowGuess {
		return shape, errors.New("ShallowGuess has a scale and a quantisation of its own; leave scale, qa and qb out")
	}
	return shape, err
}

// A Set is a stage's positions, in a scratch file.
type Set struct {
	*trainer.Data
	io.Closer
	Shape nnue.Shape
	// Validated is set when the held-out positions came from files of their own.
	Validated bool
}

const leorikStep = 16

// All asks Load for every position.
const All = math.MaxInt64

// Load reads up to limit positions from the inputs with the role "data". It holds
// out some of them, or the inputs with the role "validation" if there are any.
func Load(ctx context.Context, job recipe.Job, p Params, limit int64) (*Set, error) {
	shape, err := p.NetShape()
	if err != nil {
		return nil, err
	}
	if shape.Family == nnue.Custom { // Nothing here could judge such a net, so its data may be anything too.
		return &Set{Closer: io.NopCloser(nil), Shape: shape}, nil
	}
	if dropped := shape.Hidden % leorikStep; shape.Family == nnue.Leorik && dropped > 0 {
		job.Warn("Leorik evaluates neurons %d at a time, and so would drop %d of these %d; for that engine, make net.hidden a multiple of %[1]d", leorikStep, dropped, shape.Hidden)
	}
	dir, err := job.Scratch()
	if err != nil {
		return nil, err
	}
	file, err := os.Create(filepath.Join(dir, "samples"))
	if err != nil {
		return nil, err
	}
	set := &Set{Closer: file, Shape: shape, Validated: len(job.Inputs("validation")) > 0}
	if err := set.fill(ctx, reader{job, p, shape.Centipawns()}, trainer.NewSpool(file), limit); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return set, nil
}

func (s *Set) fill(ctx context.Context, r reader, spool *trainer.Spool, limit int64) error {
	err := r.read(ctx, "data", limit, spool.Add)
	if err != nil {
		return err
	}
	if spool.Len() < trainer.MinSamples {
		return fmt.Errorf("the data has %d positions, and a net needs at least %d: give more games, or filter fewer positions out", spool.Len(), trainer.MinSamples)
	}
	if !s.Validated {
		s.Data, err = spool.Split(r.HoldOut, uint64(r.Seed))
		return err
	}
	if s.Data, err = spool.Split(0, uint64(r.Seed)); err != nil {
		return err
	}
	err = r.read(ctx, "validation", trainer.MaxHeldOut, func(sample trainer.Sample) error {
		s.HeldOut = append(s.HeldOut, sample)
		return nil
	})
	if err == nil && len(s.HeldOut) == 0 {
		return errors.New("the validation data has no positions")
	}
	return err
}

// Judge reads a net's file back as an engine would, and measures it against
// material alone. It also returns the net's evals of the held-out positions.
func (s *Set) Judge(job recipe.Job, file []byte) (netresult.Training, []int, error) {
	if s.Shape.Family == nnue.Custom {
		return netresult.Training{Version: netresult.Version, Shape: s.Shape.String(), Epochs: []netresult.Epoch{}}, nil, nil
	}
	net, err := nnue.Parse(s.Shape, file)
	if err != nil {
		return netresult.Training{}, nil, err
	}
	evals := s.Evals(net, job.Jobs())
	result := netresult.Training{
		Version: netresult.Version, Shape: s.Shape.String(), Epochs: []netresult.Epoch{},
		HeldOut: int64(len(evals)), NetLoss: s.Loss(s.Shape, evals),
	}
	result.MaterialLoss, err = s.MaterialLoss()
	return result, evals, err
}

// Write writes the outputs "net" and "training". advice is for a net that does
// no better than material.
func Write(job recipe.Job, file []byte, result netresult.Training, advice string) error {
	if result.HeldOut > 0 {
		compare(job, result, advice)
	}
	out, err := job.Create("net")
	if err != nil {
		return err
	}
	if _, err := out.Write(file); err != nil {
		return err
	}
	return jsonfile.Write(job, "training", result, jsonfile.Style{Indented: true, Unescaped: true}) // Shapes hold arrows.
}

func compare(job recipe.Job, result netresult.Training, advice string) {
	job.Metric("net_loss", result.NetLoss)
	job.Metric("material_loss", result.MaterialLoss)
	detail := fmt.Sprintf("the net's loss is %g, and that of material alone %g", result.NetLoss, result.MaterialLoss)
	if result.NetLoss < result.MaterialLoss {
		job.Check("beats_material", recipe.Pass, detail)
	} else {
		job.Check("beats_material", recipe.Warn, detail+": "+advice)
	}
}
