// Finding one shard's positives and its share of the pool of controls.

package merged

import (
	"encoding/binary"
	"encoding/json"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/data/study"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

// A candidate describes one row of a shard's Out. The shard's Side lists them,
// so that controls can be chosen among all shards without reading any row.
type candidate struct {
	start, end int
	mated      bool
	lot        uint64  // the lowest lots are kept
	place      float32 // in the game's window, from 0 to 1
}

const (
	candidateSize = 16
	placeOfMated  = -1
)

func candidates(side []byte) iter.Seq[candidate] {
	return func(yield func(candidate) bool) {
		var c candidate
		for record := range slices.Chunk(side, candidateSize) {
			c.start, c.end = c.end, int(binary.LittleEndian.Uint32(record))
			c.place = math.Float32frombits(binary.LittleEndian.Uint32(record[4:]))
			c.lot, c.mated = binary.LittleEndian.Uint64(record[8:]), c.place == placeOfMated
			if !yield(c) {
				return
			}
		}
	}
}

type miner struct {
	Mining
	shard   *recipe.Shard
	endings endings
	// The positions of the game in hand that could be rows, and their plies.
	boards []chess.Position
	plies  []int
	source rand.PCG
}

func mine(s *recipe.Shard, args Mining) error {
	const endingsInput = 2
	m := miner{Mining: args, shard: s}
	if len(s.Inputs) > endingsInput {
		if err := json.Unmarshal(s.Inputs[endingsInput], &m.endings); err != nil {
			return err
		}
	}
	return gameset.Each(s, func(g *gameset.Game) error {
		s.Count("games", 1)
		switch {
		case !g.Labelled:
			s.Count("no_usable_result", 1)
		case g.Ending == chess.Checkmate:
			s.Count(m.positive(g), 1)
		case g.Result == chess.Draw:
			m.controls(g)
		default:
			s.Count(m.resigned(g), 1)
		}
		return nil
	})
}

// positive writes a mated game's row if it has one, and returns the count that the game belongs in.
func (m *miner) positive(g *gameset.Game) string {
	board, at := g.Start, -1
	var before chess.Position
	for ply, move := range g.Moves {
		if left := len(g.Moves) - ply; left >= m.PliesBefore && left%2 == 0 && !board.InCheck() {
			before, at = board, ply
		}
		board.Play(move)
	}
	switch mated := board.Turn(); {
	case !m.Rules.Middlegame(&board, mated):
		return "endgame_mates"
	case at < m.Rules.MinPly:
		return "early_mates"
	case !m.Rules.Middlegame(&before, mated): // The attacker promoted on the way.
		return "endgame_mates"
	}
	m.write(g, &before, at, placeOfMated, 0)
	return "positives"
}

// controls writes a drawn game's candidates. Its choices follow from the seed and the moves alone.
func (m *miner) controls(g *gameset.Game) {
	m.findWindow(g)
	if len(m.plies) == 0 {
		m.shard.Count("draws_without_window", 1)
		return
	}
	m.source.Seed(uint64(g.ID), uint64(m.Seed))
	random := rand.New(&m.source)
	wanted := min(m.ControlsPerGame, len(m.plies))
	m.shard.Count("control_pool", int64(wanted))
	// Each position is taken with the chance that leaves every choice equally likely.
	for i := 0; wanted > 0; i++ {
		if random.IntN(len(m.plies)-i) < wanted {
			wanted--
			m.write(g, &m.boards[i], m.plies[i], (float32(i)+random.Float32())/float32(len(m.plies)), random.Uint64())
		}
	}
}

// findWindow lists the positions of a drawn game that could be controls.
func (m *miner) findWindow(g *gameset.Game) {
	m.boards, m.plies = m.boards[:0], m.plies[:0]
	last := len(g.Moves) - m.Rules.EndGuard
	if last < m.Rules.MinPly {
		return
	}
	board := g.Start
	for ply := 0; ; ply++ {
		if ply >= m.Rules.MinPly && m.Rules.Middlegame(&board, board.Turn()) && !board.InCheck() {
			m.boards, m.plies = append(m.boards, board), append(m.plies, ply)
		}
		if ply == last {
			return
		}
		board.Play(g.Moves[ply])
	}
}

func (m *miner) write(g *gameset.Game, board *chess.Position, ply int, place float32, lot uint64) {
	s, label := m.shard, byte('0')
	if place == placeOfMated {
		label = '1'
	}
	s.Out = append(board.AppendFEN(s.Out, 0), ',', label, ',', "wb"[board.Turn()], ',')
	s.Out = strconv.AppendInt(append(g.ID.Append(s.Out), ','), int64(ply), 10)
	s.Out = strconv.AppendInt(append(s.Out, ','), int64(len(g.Moves)), 10)
	if m.Moves {
		s.Out = study.AppendHistory(s.Out, &g.Start, g.Moves[:ply])
	}
	s.Out = append(s.Out, '\n')
	s.Row(g.Index, ply)

	s.Side = binary.LittleEndian.AppendUint32(s.Side, uint32(len(s.Out)))
	s.Side = binary.LittleEndian.AppendUint32(s.Side, math.Float32bits(place))
	s.Side = binary.LittleEndian.AppendUint64(s.Side, lot)
}
