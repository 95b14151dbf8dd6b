// This file applies the rules within one shard.

package posfilter

import (
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/quietsearch"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

// A Pass tells a shard what to do with its positions.
type Pass struct {
	Rules  Rules
	Format records.Format
	Seed   uint64
	// Survey asks for no records, but for the hash of each that would be written, in Side.
	Survey bool `json:",omitempty"`
	// Repeats has a bit set for each hash of the survey that came earlier too.
	Repeats []byte `json:",omitempty"`
}

// NewPass completes the rules. The seed counts only where something is left to
// chance, so that otherwise stored shards serve any seed.
func NewPass(rules Rules, format records.Format, seed uint64) Pass {
	rules = rules.or(off)
	if !rules.Thins() {
		seed = 0
	}
	return Pass{Rules: rules, Format: format, Seed: seed}
}

// A Filter filters the positions of one shard. Give each to Admit and, if that
// agrees, to Write or Unscored. For a format of whole games, give it to Accept in place
// of Write, mark what was refused to be skipped, and call WriteGame. Then call Finish.
type Filter struct {
	pass                      Pass
	format                    *records.Spec
	shard                     *recipe.Shard
	dropped                   [reasons]int64
	seen, leaves, written     int64
	offered                   int // to the rule against repeats
	byPieces                  [mostPieces + 1]float64
	thins, unfiltered         bool
	rightsLost, castlingsLost int64
}

// New returns a filter that writes to the shard.
func New(shard *recipe.Shard, pass Pass) *Filter {
	pass.Rules = pass.Rules.or(off)
	s := &Filter{pass: pass, format: pass.Format.Spec(), shard: shard, thins: pass.Rules.Thins()}
	s.byPieces, _ = pass.Rules.sharesByPieces() // Validate has seen them.
	keys := pass.Rules.Keys()
	s.unfiltered = len(keys) == 0 || s.format.WholeGames && slices.Equal(keys, []string{described[repeated].key})
	return s
}

// Unfiltered reports whether no rule can drop a single position.
func (s *Filter) Unfiltered() bool { return s.unfiltered }

func (s *Filter) drop(why reason) bool {
	s.dropped[why]++
	return false
}

// Admit applies the rules that need no score, so that no engine searches a
// position in vain. It returns the record to go on with, which is r or its quiet
// leaf, or nil. source tells games apart, so that a common opening is thinned
// like any other position and not all kept or all dropped.
func (s *Filter) Admit(r, leaf *records.Record, source uint64) *records.Record {
	s.seen++
	if r.Skip {
		s.drop(skipped)
		return nil
	}
	if s.format.StandardCastling && !s.pass.Rules.StripCastling && r.Position.NeedsChess960() {
		s.drop(chess960) // Its labels would stand beside another position.
		return nil
	}
	if s.unfiltered {
		return r
	}
	if !s.admitMove(r, source) || !s.admitBoard(&r.Position) {
		return nil
	}
	if !*s.pass.Rules.QuietLeaf {
		return r
	}
	// An exchange always changes the occupied squares, so no second search need ask whether r is quiet.
	leaf.Position = quietsearch.Leaf(r.Position)
	if leaf.Position.Occupied() == r.Position.Occupied() {
		return r
	}
	leaf.TakeLabels(r) // It has no move, for the one played is not the leaf's.
	if !s.admitBoard(&leaf.Position) || !leaf.Position.HasMoves() && !s.drop(gameOver) {
		return nil
	}
	s.leaves++
	return leaf
}

func (s *Filter) admitMove(r *records.Record, source uint64) bool {
	rules, pos := &s.pass.Rules, &r.Position
	ply := r.Ply()
	switch {
	case ply < *rules.MinPly:
		return s.drop(early)
	case *rules.DropTactical && r.Move != chess.NoMove && (r.Move.IsPromotion() || pos.IsCapture(r.Move)):
		return s.drop(tactical)
	case !s.thins:
	case s.chance(source, ply) >= *rules.Keep:
		return s.drop(thinned)
	case s.chance(source, ply) >= *rules.Keep*s.byPieces[pos.Occupied().Count()]:
		return s.drop(thinnedByPieces)
	}
	return true
}

func (s *Filter) admitBoard(pos *chess.Position) bool {
	switch rules := &s.pass.Rules; {
	case *rules.DropCheck && pos.InCheck():
		return s.drop(inCheck)
	case pos.Occupied().Count() < *rules.MinPieces:
		return s.drop(fewPieces)
	case pos.Occupied().Count() > *rules.MaxPieces:
		return s.drop(manyPieces)
	}
	return true
}

// chance returns a number in [0, 1) that depends on its arguments and the seed alone.
func (s *Filter) chance(source uint64, ply int) float64 {
	var text [16]byte
	binary.LittleEndian.PutUint64(text[:], source)
	binary.LittleEndian.PutUint64(text[8:], uint64(ply))
	return float64(xxh3.HashSeed(text[:], s.pass.Seed)>>11) / (1 << 53)
}

// Unscored drops a position that has no score.
func (s *Filter) Unscored() { s.drop(unscored) }

// Accept applies the rules on scores.
func (s *Filter) Accept(r *records.Record) bool {
	switch rules, score := &s.pass.Rules, int(r.Score); {
	case *rules.DropMates && records.IsMate(r.Score):
		return s.drop(mateScore)
	case max(score, -score) > *rules.MaxScore:
		return s.drop(largeScore)
	case r.Result > records.Win: // There is no winner for the score to contradict.
	case score > *rules.MaxContradiction && r.Result != records.Win, -score > *rules.MaxContradiction && r.Result != records.Loss:
		return s.drop(contradicted)
	}
	return true
}

// Write applies the remaining rules, and reports whether it appended the record to the shard's Out.
func (s *Filter) Write(r *records.Record) bool {
	switch {
	case !s.Accept(r):
		return false
	case s.pass.Survey:
		s.shard.Side = binary.LittleEndian.AppendUint64(s.shard.Side, r.Position.Hash())
		return false
	case s.isRepeat():
		return s.drop(repeated)
	}
	s.append(r)
	s.written++
	return true
}

// WriteSkipped appends a record that is marked to be skipped, and reports whether it did. That is
// only where the format can mark it and nothing is filtered, so that it still keeps a game whole.
func (s *Filter) WriteSkipped(r *records.Record) bool {
	wanted := r.Skip && r.Result <= records.Win && s.unfiltered && s.format.MarksSkips
	if wanted {
		s.append(r)
	}
	return wanted
}

func (s *Filter) append(r *records.Record) {
	if s.format.StandardCastling && r.Position.NeedsChess960() {
		r = new(*r) // The caller may go on to play its move.
		s.fit(r)
	}
	s.shard.Out = s.format.Append(s.shard.Out, r)
}

func (s *Filter) fit(r *records.Record) {
	rights, move := s.format.Fit(r)
	if rights && !r.Skip {
		s.rightsLost++
	}
	if move && !r.Skip {
		s.castlingsLost++
	}
}

func (s *Filter) isRepeat() bool {
	i := s.offered
	s.offered++
	return i/8 < len(s.pass.Repeats) && s.pass.Repeats[i/8]>>(i%8)&1 != 0
}

// WriteGame appends a game as one row or several, with their lengths in the shard's Side. It may change
// the positions. A row that is not nil is the game as the format already stores it, and is copied.
func (s *Filter) WriteGame(game []records.Record, row []byte, index int) {
	if s.pass.Survey {
		s.shard.Side = binary.LittleEndian.AppendUint64(s.shard.Side, GameHash(game))
		return
	}
	kept := int64(0)
	for i := range game {
		r := &game[i]
		if r.Move == chess.NoMove {
			row = nil // The format's writer has to deal with it.
		}
		switch {
		case r.Skip:
		case r.Move == chess.NoMove && (s.format.NeedsMoves || !r.Position.HasMoves()):
			s.drop(noMove)
		default:
			kept++
		}
	}
	switch {
	case s.isRepeat():
		s.dropped[repeated] += kept
		s.shard.Count("repeated_games", 1)
	case kept == 0 && !s.unfiltered:
	case row != nil:
		s.written += kept
		s.endRow(append(s.shard.Out, row...), index, 0)
	default:
		s.written += kept
		for i := range game {
			s.fit(&game[i])
		}
		for first, run := range s.format.Runs(game) {
			s.endRow(s.format.AppendGame(s.shard.Out, run), index, first)
		}
	}
}

func (s *Filter) endRow(out []byte, game, ply int) {
	s.shard.Side = binary.LittleEndian.AppendUint32(s.shard.Side, uint32(len(out)-len(s.shard.Out)))
	s.shard.Out = out
	s.shard.Row(game, ply)
}

// GameHash is equal for games with the same first position and the same moves.
func GameHash(game []records.Record) uint64 {
	if len(game) == 0 {
		return 0
	}
	moves := make([]byte, 0, 1024)
	for i := range game {
		moves = binary.LittleEndian.AppendUint16(moves, uint16(game[i].Move))
	}
	return xxh3.HashSeed(moves, game[0].Position.Hash())
}

// Finish adds the counts to the shard's. Those of a survey would count twice.
func (s *Filter) Finish() {
	if s.pass.Survey {
		s.shard.Counts = nil
		return
	}
	s.shard.Count("positions", s.seen)
	for why, n := range s.dropped {
		if n > 0 {
			s.shard.Count(described[why].count, n)
		}
	}
	s.shard.Count("written", s.written)
	if s.leaves > 0 {
		s.shard.Count("quiet_leaves", s.leaves)
	}
	if s.rightsLost > 0 {
		s.shard.Count("castling_rights_dropped", s.rightsLost)
		s.shard.Count("castlings_dropped", s.castlingsLost)
	}
}
