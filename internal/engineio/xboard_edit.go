package engineio

// This file sets up a position with `edit`, the only way that version 1 of xboard has. That command has no field
// for the turn, en passant or castling rights, so the engine is given an earlier position and the moves from it.

import (
	"errors"
	"fmt"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
)

var errCannotSetUp = errors.New("it has no `setboard`, and `edit` would give it castling rights that are lost")

func (x *xboard) edit(position *chess.Position) error {
	from, moves, ok := editable(*position)
	if !ok {
		return fmt.Errorf("%w in %s", errCannotSetUp, position.FEN())
	}
	var lines []string
	if from.Turn == chess.Black {
		lines = append(lines, x.usermove("a2a3"))
	}
	lines = append(lines, "edit", "#")
	for _, side := range []chess.Color{chess.White, chess.Black} {
		for square, piece := range from.Board {
			if piece != chess.NoPiece && piece.Color() == side {
				lines = append(lines, strings.ToUpper(string(piece.Letter()))+chess.Square(square).String())
			}
		}
		lines = append(lines, "c")
	}
	lines[len(lines)-1] = "."
	for _, move := range moves {
		lines = append(lines, x.usermove(move.UCI(false)))
	}
	x.pipe.send(lines...)
	return nil
}

// editable returns pieces to set up, and moves that lead from them to the position with its true rights.
func editable(position chess.Position) (from chess.Setup, moves []chess.Move, ok bool) {
	from = position.Setup()
	if passed := position.LegalEnPassant(); passed != chess.NoSquare {
		start, end := passed-8, passed+8
		if from.Turn == chess.White {
			start, end = end, start
		}
		from.Board[start], from.Board[end], from.Turn = from.Board[end], chess.NoPiece, from.Turn.Other()
		moves = []chess.Move{chess.MakeMove(start, end)}
	}
	edited, err := asEdited(from)
	if err != nil || position.NeedsChess960() || edited.CastlingRooks() == position.CastlingRooks() {
		return from, moves, true
	}
	// Each side steps a piece away, and is then told to move it back. A king or a rook loses its rights that way.
	for _, first := range edited.AppendMoves(nil) {
		half := edited
		half.Play(first)
		for _, second := range half.AppendMoves(nil) {
			away := half
			away.Play(second)
			back := []chess.Move{chess.MakeMove(first.To(), first.From()), chess.MakeMove(second.To(), second.From())}
			if end, legal := afterEdit(away.Setup(), back); legal && end.Setup().Board == from.Board && end.CastlingRooks() == position.CastlingRooks() {
				return away.Setup(), append(back, moves...), true
			}
		}
	}
	return from, nil, false
}

// asEdited returns what an engine makes of the pieces: a king and a rook at home may castle.
func asEdited(setup chess.Setup) (chess.Position, error) {
	start := chess.Start()
	setup.CastlingRooks, setup.EnPassant = start.CastlingRooks(), chess.NoSquare
	position, err := setup.Position()
	position.DropChess960Castling()
	return position, err
}

// afterEdit plays moves from the pieces, and reports whether they were legal.
func afterEdit(setup chess.Setup, moves []chess.Move) (position chess.Position, legal bool) {
	position, err := asEdited(setup)
	for _, move := range moves {
		if err != nil || !position.IsLegal(move) {
			return position, false
		}
		position.Play(move)
	}
	return position, true
}
