// Dumps of the terms that an evaluation uses for one king.

package engineio

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// A King is one side's king in a position.
type King struct {
	Position chess.Position
	Side     chess.Color
	// History leads to the position. Only a dialogue that WantsMoves needs it.
	History *History
}

// A Dump is the named values for one king, in the engine's order. It is empty
// if the engine gave no answer. Dumps with the same names share one slice of them.
type Dump struct {
	Names  []string
	Values []float64
}

// Dumps asks for the terms of each king. An engine that lacks the command gives ErrNoCommand.
func (s *Session) Dumps(ctx context.Context, kings []King) (dumps []Dump, err error) {
	if s.dump == nil {
		d := s.settings.Dump
		if len(d.Request) == 0 {
			d.Request = []string{"evalkingdump {side}"}
			if d.Reply == "" {
				d.Reply = "kingdump "
			}
		}
		if s.dump, err = s.newAsker("dump", d); err != nil {
			return nil, err
		}
	}
	questions := make([]question, len(kings))
	startsAnywhere, usual := s.settings.Dump.mentions(startFEN), chess.Start()
	for i := range kings {
		game := kings[i].History
		if game != nil && !startsAnywhere && game.Start.Hash() != usual.Hash() {
			return nil, s.errorf("a game starts from %s, so its dump's request needs %s as well as the moves", game.Start.FEN(), startFEN)
		}
		questions[i] = question{position: &kings[i].Position, king: kings[i].Side, history: game}
	}
	answers, err := s.dump.ask(ctx, questions)
	if err != nil {
		return nil, err
	}
	dumps = make([]Dump, len(kings))
	var names []string
	var values []value
	for i, got := range answers {
		values = appendValues(values[:0], got.text)
		if len(values) == 0 {
			continue
		}
		if values, err = s.dump.script.ofKing(values, kings[i].Side); err != nil {
			return nil, s.errorf("its dump for %s %w: %q", kings[i].Position.FEN(), err, printable(got.text))
		}
		dumps[i] = newDump(values, names)
		names = dumps[i].Names
	}
	return dumps, nil
}

// newDump reuses the previous dump's names if they are the same.
func newDump(values []value, names []string) Dump {
	d := Dump{Names: names, Values: make([]float64, len(values))}
	if !slices.EqualFunc(values, names, func(v value, name string) bool { return v.name == name }) {
		d.Names = make([]string, len(values))
		for i, v := range values {
			d.Names[i] = strings.Clone(v.name)
		}
	}
	for i, v := range values {
		d.Values[i] = v.number
	}
	return d
}

// ofKing reduces a reply's values to one king's, each with a name of its own.
func (d Dialogue) ofKing(values []value, side chess.Color) ([]value, error) {
	if len(d.Names) > 0 {
		kings := 1
		if d.BothKings {
			kings = 2
		}
		if len(values) != kings*len(d.Names) {
			return nil, fmt.Errorf("has %d values, where names calls for %d", len(values), kings*len(d.Names))
		}
		for i := range values {
			values[i].name = d.Names[i%len(d.Names)]
		}
	}
	values = slices.DeleteFunc(values, func(v value) bool { return v.name == "" || v.name == "_" })
	if len(values) == 0 {
		return nil, errors.New("has no names, so list them in names")
	}
	if d.White != "" {
		return d.withPrefix(values, side), nil
	}
	seen := make(map[string]int, len(values))
	kept := make([]value, 0, len(values))
	for _, v := range values {
		if !d.BothKings || seen[v.name] == int(side) {
			kept = append(kept, v)
		}
		seen[v.name]++
	}
	for _, v := range values {
		if !d.BothKings && seen[v.name] > 1 {
			return nil, fmt.Errorf("has several values for %s (with one for each king, set both_kings)", v.name)
		}
		if d.BothKings && seen[v.name] != 2 {
			return nil, fmt.Errorf("has not one value of %s for each king", v.name)
		}
	}
	return kept, nil
}

// withPrefix keeps one side's values and those that have neither side's prefix.
func (d Dialogue) withPrefix(values []value, side chess.Color) []value {
	own, other := d.White, d.Black
	if side == chess.Black {
		own, other = other, own
	}
	values = slices.DeleteFunc(values, func(v value) bool { return v.name == own || strings.HasPrefix(v.name, other) })
	for i := range values {
		values[i].name = strings.TrimPrefix(values[i].name, own)
	}
	return values
}
