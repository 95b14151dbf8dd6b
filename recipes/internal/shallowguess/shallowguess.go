// Package shallowguess turns games into ShallowGuess's four forms of text, and each
// form into any later one, without writing the forms in between.
package shallowguess

import (
	"context"
	"errors"
	"fmt"

	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

// A Form is a step on the way from games to training text. It is also the name
// of the input role or the output that holds it.
type Form string

// The forms, in order.
const (
	Games        Form = gameset.Role
	FENs         Form = "fens"         // tags, then a FEN for each position
	Preprocessed Form = "preprocessed" // fen,result,count,total
	Static       Form = "static"       // fen,label
	Training     Form = "training"     // run-length features,label
)

// A Window chooses the positions of a game that become rows. The start position is number 1.
type Window struct {
	Skip int `key:"skip" default:"10" min:"0" help:"How many positions to leave out at the start of each game."`
	Max  int `key:"max" default:"200" min:"2" help:"The number of the first position to leave out at the end of a long game."`
}

// Validate refuses a window that holds no position.
func (w Window) Validate() error {
	if w.Max-1 <= w.Skip {
		return fmt.Errorf("no position's number lies between skip (%d) and max (%d); raise max", w.Skip, w.Max)
	}
	return nil
}

// A Step is a conversion, and the arguments of each of its shards.
type Step struct {
	From, To Form
	Window   Window       // used only on the way from Games or FENs
	Held     gameset.Mask `json:",omitempty"` // the shard's games that are set aside for validation
	// KeepForfeits labels the games of FENs by any result, as ShallowGuess does. Stored games have settled that already.
	KeepForfeits bool `json:",omitempty"`
}

// growth is about how many times larger than its input a step's output is.
func (s Step) growth() int {
	if s.From == Games {
		return 16 // A move of two bytes, with its share of the tags, becomes a line of sixty.
	}
	return 1
}

// Shard does one task of a step.
func Shard(_ context.Context, s *recipe.Shard, step Step) error {
	// Growing a large Out step by step costs as much as filling it. Room that is never touched costs nothing.
	if room := step.growth() * len(s.Inputs[0]); cap(s.Out) < room {
		s.Out = make([]byte, 0, 2*room)
	}
	w := NewWriter(s, step)
	var err error
	switch step.From {
	case Preprocessed, Static:
		err = w.convertLines()
	default:
		err = w.EachGame(w.Write)
	}
	if err == nil {
		w.report()
	}
	return Finish(s, err)
}

// Write converts a stage's input into its output of the same name as the form.
// held says which games to leave out, and may be nil.
func Write(ctx context.Context, job recipe.Job, to Form, window Window, held *Held) error {
	source, err := Open(job)
	if err != nil {
		return err
	}
	out, err := job.Create(string(to))
	if err != nil {
		return err
	}
	step := NewStep(source.Form, to, window)
	args := func(shard int) any {
		step.Held = held.in(shard)
		return step
	}
	err = source.Map(ctx, args, out.Pack(), func(_ int, result recipe.Result) error { return out.Append(result) })
	if err == nil {
		Explain(job)
	}
	return err
}

// NewStep returns a step, without a window where it has no effect.
func NewStep(from, to Form, window Window) Step {
	if from == Preprocessed || from == Static {
		window = Window{}
	}
	return Step{From: from, To: to, Window: window}
}

// A fault is a malformed line of a shard's text.
type fault struct {
	Line  int // from 0
	Cause string
}

func (f *fault) Error() string { return f.Cause }

// Finish ends a shard. It turns a malformed line into a result, because only
// Source.Map knows the file and where in it the shard starts.
func Finish(s *recipe.Shard, err error) error {
	if bad, ok := errors.AsType[*fault](err); ok {
		s.Out, s.Rows = s.Out[:0], 0
		s.Side = fmt.Appendf(s.Side[:0], "%c%d %s", faultMark, bad.Line, bad.Cause)
		return nil
	}
	return err
}

// faultMark starts the Side of a shard that found a malformed line. No other Side may start with it.
const faultMark = '!'
