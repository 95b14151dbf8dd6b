package probe_test

import (
	"slices"
	"testing"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
)

// A pieceTerm counts something for the piece on a square.
type pieceTerm func(p *chess.Position, piece chess.Piece, square chess.Square) float64

// pawnsWhere counts a colour's pawns that meet a condition on the files and ranks from a square to theirs, as its piece's owner sees them.
func pawnsWhere(p *chess.Position, color chess.Color, from chess.Square, meets func(files, ranks int) bool) (n float64) {
	forward := 1 - 2*int(p.At(from).Color())
	for rest := p.Pieces(color, chess.Pawn); rest != 0; rest &= rest - 1 {
		files := rest.First().File() - from.File()
		if meets(max(files, -files), forward*(rest.First().Rank()-from.Rank())) {
			n++
		}
	}
	return n
}

func TestUsualTermsAreEstimatedFromAFewPositionsAndOthersAreNot(t *testing.T) {
	for name, c := range map[string]struct {
		kind  chess.Kind
		term  pieceTerm
		usual bool
	}{
		"mobility above four, in the middlegame": {chess.Knight, func(p *chess.Position, piece chess.Piece, square chess.Square) float64 {
			return tapered(p, float64((chess.KnightAttacks(square)&^p.ByColor(piece.Color())).Count()-4), 0)
		}, true},
		"a passed pawn": {chess.Pawn, func(p *chess.Position, piece chess.Piece, square chess.Square) float64 {
			return 1 - min(1, pawnsWhere(p, piece.Color().Other(), square, func(files, ranks int) bool { return files <= 1 && ranks > 0 }))
		}, true},
		"an isolated pawn": {chess.Pawn, func(p *chess.Position, piece chess.Piece, square chess.Square) float64 {
			return 1 - min(1, pawnsWhere(p, piece.Color(), square, func(files, _ int) bool { return files == 1 }))
		}, true},
		"a rook with no pawn of its own on the file": {chess.Rook, func(p *chess.Position, piece chess.Piece, square chess.Square) float64 {
			return 1 - min(1, pawnsWhere(p, piece.Color(), square, func(files, _ int) bool { return files == 0 }))
		}, true},
		"a pawn shield": {chess.King, func(p *chess.Position, piece chess.Piece, square chess.Square) float64 {
			return pawnsWhere(p, piece.Color(), square, func(files, ranks int) bool { return files <= 1 && (ranks == 1 || ranks == 2) })
		}, true},
		"a pawn's support": {chess.Pawn, func(p *chess.Position, piece chess.Piece, square chess.Square) float64 {
			return pawnsWhere(p, piece.Color(), square, func(files, ranks int) bool { return files == 1 && ranks == -1 })
		}, false},
	} {
		s := newSubject([]float64{0}, byPiece(func(v []float64, p *chess.Position, piece chess.Piece, own int) float64 {
			if piece.Kind() != c.kind {
				return 0
			}
			return v[0] * c.term(p, piece, chess.Square(own^(56*int(piece.Color()))))
		}))
		plan := (&probe.Survey{Set: s.set, Findings: []probe.Finding{s.examine()}}).Plan(s.set.Values(), 0)
		probed := slices.Repeat([]int32{0, engineio.NoEval}, len(probe.Sample())/2)
		columns, err := plan.Groups[0].Probe(s.engine, s.set.Values(), probe.Sample(), probed)
		if err != nil {
			t.Fatal(err)
		}
		var estimator probe.Estimator
		for range 4 { // The sample alone has too few passed pawns to go by.
			estimator.Learn(columns, probe.Sample(), probed)
		}
		estimates, estimated := estimator.Estimates(plan), make([]probe.Column, 1)
		probe.AddEstimates(estimated, estimates, probe.Sample())
		if wrong := s.wrongShare(plan, estimated); c.usual && wrong > 0.05 || !c.usual && len(estimates) > 0 {
			t.Errorf("%s has %d estimates, which leave %.3f unexplained", name, len(estimates), wrong)
		}
	}
}
