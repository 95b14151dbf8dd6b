// This file applies the rules within one shard.

package posfilter

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/quietsearch"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

// A Pass tells a shard what to do with its positions.
type Pass struct {
	Rules  Rules // with none nil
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
	if rules = rules.or(off); *rules.Keep == 1 {
		seed = 0
	}
	return Pass{Rules: rules, Format: format, Seed: seed}
}

// BeforeScores returns the part of the pass that Admit depends on.
func (p Pass) BeforeScores() Pass {
	rules := p.Rules
	rules.DropMates, rules.MaxScore, rules.MaxContradiction, rules.DropRepeated = nil, nil, nil, nil
	return Pass{Rules: rules.or(off), Seed: p.Seed}
}

// A Filter filters the positions of one shard. Give each to Admit and, if that
// agrees, to Write or Unscored. Then call Finish.
type Filter struct {
	pass                  Pass
	format                *records.Spec
	shard                 *recipe.Shard
	dropped               [reasons]int64
	seen, leaves, written int64
	offered               int // to the rule against repeats
}

// New returns a filter that writes to the shard.
func New(shard *recipe.Shard, pass Pass) *Filter {
	return &Filter{pass: pass, format: pass.Format.Spec(), shard: shard}
}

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
	if !s.admitMove(r, source) || !s.admitBoard(&r.Position) {
		return nil
	}
	if !*s.pass.Rules.QuietLeaf {
		return r
	}
	// An exchange always changes the occupied squares, so no second search need ask whether r is quiet.
	if leaf.Position = quietsearch.Leaf(r.Position); leaf.Position.Occupied() == r.Position.Occupied() {
		return r
	}
	leaf.Score, leaf.Result = r.Score, r.Result
	if !s.admitBoard(&leaf.Position) || !leaf.Position.HasMoves() && !s.drop(gameOver) {
		return nil
	}
	s.leaves++
	return leaf
}

func (s *Filter) admitMove(r *records.Record, source uint64) bool {
	rules, pos := &s.pass.Rules, &r.Position
	ply := 2*(pos.FullmoveNumber()-1) + int(pos.Turn())
	switch {
	case ply < *rules.MinPly:
		return s.drop(early)
	case *rules.DropTactical && (r.Move.IsPromotion() || pos.IsCapture(r.Move)):
		return s.drop(tactical)
	case *rules.Keep < 1 && s.chance(source, ply) >= *rules.Keep:
		return s.drop(thinned)
	}
	return true
}

func (s *Filter) admitBoard(pos *chess.Position) bool {
	switch rules := &s.pass.Rules; {
	case *rules.DropCheck && pos.InCheck():
		return s.drop(inCheck)
	case pos.Occupied().Count() < *rules.MinPieces:
		return s.drop(fewPieces)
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

// Whole counts the positions of a game that bypasses the rules: those that
// the caller wrote, and those that it left out for want of a score.
func (s *Filter) Whole(written, withoutScore int) {
	s.seen += int64(written + withoutScore)
	s.written += int64(written)
	s.dropped[unscored] += int64(withoutScore)
}

// Write applies the remaining rules, and reports whether it appended the record to the shard's Out.
func (s *Filter) Write(r *records.Record) bool {
	rules, score := &s.pass.Rules, int(r.Score)
	switch {
	case *rules.DropMates && records.IsMate(r.Score):
		return s.drop(mateScore)
	case max(score, -score) > *rules.MaxScore:
		return s.drop(largeScore)
	case score > *rules.MaxContradiction && r.Result != records.Win, -score > *rules.MaxContradiction && r.Result != records.Loss:
		return s.drop(contradicted)
	case s.pass.Survey:
		s.shard.Side = binary.LittleEndian.AppendUint64(s.shard.Side, r.Position.Hash())
		return false
	}
	i := s.offered
	s.offered++
	if i/8 < len(s.pass.Repeats) && s.pass.Repeats[i/8]>>(i%8)&1 != 0 {
		return s.drop(repeated)
	}
	s.shard.Out = s.format.Append(s.shard.Out, r)
	s.written++
	return true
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
}
