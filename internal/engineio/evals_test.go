package engineio

import (
	"slices"
	"testing"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// declaring returns what is known of an engine that lists these options, in either protocol.
func declaring(lines ...string) (about About) {
	for _, line := range lines {
		if !about.addUCIOption(line) {
			about.addXboardOption(line)
		}
	}
	return about
}

func TestNumberOptionsOfBothProtocols(t *testing.T) {
	got := declaring(
		"option name Knight Mid type spin min -5 max 900 default 320", "option name Ponder type check default false",
		"option name Slope type string default 0.25", "option name Book type string default <empty>",
		"Passed Pawn -spin 10 0 50", "Clear -button",
	).NumberOptions()
	want := []NumberOption{{"Knight Mid", "320", -5, 900}, {"Slope", "0.25", -1 << 31, 1<<31 - 1}, {"Passed Pawn", "10", 0, 50}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func BenchmarkEvals(b *testing.B) {
	s := realEngine(b, "squire")
	position, err := chess.ParseFEN(blackIsAQueenUp)
	if err != nil {
		b.Fatal(err)
	}
	if s.settings.Eval, err = s.EvalDialogue(b.Context()); err != nil {
		b.Fatal(err)
	}
	s.score = nil
	positions := slices.Repeat([]*chess.Position{&position}, 1<<16)
	for b.Loop() {
		if evals, err := s.Evals(b.Context(), positions); err != nil || evals[0] > -500 {
			b.Fatal(evals[0], err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(positions)), "ns/position")
}
