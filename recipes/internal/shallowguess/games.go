// From whole games, stored or written out as FENs, to rows.

package shallowguess

import (
	"bytes"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/chess/pgn"
)

// A Game is one game of a shard, valid until the next is read.
type Game struct {
	Index    int    // its place in the shard
	ID       uint64 // shared by games with the same moves from the same start
	Result   chess.Result
	Labelled bool // whether Result may label rows

	// One of the two is set.
	stored *gameset.Game
	listed []listedPosition
}

// EachGame calls visit for each game of a shard of Games or FENs.
func (w *Writer) EachGame(visit func(*Game)) error {
	if w.step.From == FENs {
		return eachListedGame(w.shard.Inputs[0], w.step.KeepForfeits, visit)
	}
	var game Game
	return gameset.Each(w.shard, func(g *gameset.Game) error {
		game = Game{Index: g.Index, ID: uint64(g.ID), Result: g.Result, Labelled: g.Labelled, stored: g}
		visit(&game)
		return nil
	})
}

// Write appends a game's rows.
func (w *Writer) Write(g *Game) {
	total := len(g.listed)
	if g.stored != nil {
		total = len(g.stored.Moves) + 1
	}
	w.games++
	w.positions += int64(total)
	switch {
	case w.step.To == FENs:
		w.list(g.stored)
	case w.step.Held.Has(g.Index):
		w.dropped[setAside] += int64(total)
	case !g.Labelled:
		w.dropped[noResult] += int64(total)
	default:
		w.writeWindow(g, total)
	}
}

func (w *Writer) writeWindow(g *Game, total int) {
	skip := min(w.step.Window.Skip, total)
	last := max(min(w.step.Window.Max-1, total), skip)
	w.dropped[tooEarly] += int64(skip)
	w.dropped[tooLate] += int64(total - last)
	at := place{halfPoints: g.Result.HalfPoints(), total: total}
	if g.stored != nil {
		w.replay(g.stored, at, skip, last)
		return
	}
	for at.count = skip + 1; at.count <= last; at.count++ {
		if listed := &g.listed[at.count-1]; w.keeps(&listed.Position) {
			w.appendRow(&listed.Position, listed.fen, at)
			w.shard.Rows++
		}
	}
}

// replay writes the positions whose numbers are above skip and at most last.
func (w *Writer) replay(g *gameset.Game, at place, skip, last int) {
	board, spelt := fenBoard{Position: g.Start}, w.step.To != Training
	if spelt {
		board = newFENBoard(&g.Start)
	}
	var buffer fenLine
	for ply := range last {
		if ply > 0 && spelt {
			board.play(g.Moves[ply-1])
		} else if ply > 0 {
			board.Play(g.Moves[ply-1])
		}
		if ply < skip || !w.keeps(&board.Position) {
			continue
		}
		var fen []byte
		if spelt {
			fen = board.appendFEN(buffer[:0])
		}
		at.count = ply + 1
		w.appendRow(&board.Position, fen, at)
		w.shard.Row(g.Index, ply)
	}
}

// list writes a game in the form FENs.
func (w *Writer) list(g *gameset.Game) {
	s := w.shard
	s.Out = append(appendTags(s.Out, g), '\n')
	board := newFENBoard(&g.Start)
	for ply := range len(g.Moves) + 1 {
		if ply > 0 {
			board.play(g.Moves[ply-1])
		}
		s.Out = append(board.appendFEN(s.Out), '\n')
		s.Row(g.Index, ply)
	}
	s.Out = append(s.Out, '\n')
}

// appendTags writes the game's tags one a line, with exactly one Result in its standard spelling.
func appendTags(dst []byte, g *gameset.Game) []byte {
	hasResult := false
	for _, tag := range g.Tags() {
		switch {
		case string(tag.Name) == "Result":
			if !hasResult {
				dst, hasResult = appendRawTag(dst, tag.Name, g.Result.String()), true
			}
		case bytes.IndexByte(tag.Raw, '"') >= 0 || bytes.IndexByte(tag.Raw, '\\') >= 0:
			dst = pgn.AppendTag(dst, string(tag.Name), tag.Value())
		default:
			dst = appendRawTag(dst, tag.Name, tag.Raw)
		}
	}
	if !hasResult {
		dst = pgn.AppendTag(dst, "Result", g.Result.String())
	}
	return dst
}

func appendRawTag[T chess.Text](dst, name []byte, value T) []byte {
	dst = append(append(append(dst, '['), name...), ` "`...)
	return append(append(dst, value...), "\"]\n"...)
}
