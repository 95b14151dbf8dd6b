// Package posfilter chooses which positions become training records, counts the
// rest by the first rule that each breaks, and writes the records.
package posfilter

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Rules are the filters. One that is nil is off, unless a preset sets it.
type Rules struct {
	MinPly           *int               `key:"min_ply" min:"0" help:"Drop positions before this ply, which is 0 at White's first move."`
	MinPieces        *int               `key:"min_pieces" min:"0" max:"32" help:"Drop positions with fewer pieces, counting kings and pawns."`
	MaxPieces        *int               `key:"max_pieces" min:"2" max:"32" help:"Drop positions with more pieces, counting kings and pawns."`
	DropCheck        *bool              `key:"drop_check" help:"Drop positions in check."`
	DropTactical     *bool              `key:"drop_tactical" help:"Drop positions where the move played is a capture or promotion."`
	DropMates        *bool              `key:"drop_mates" help:"Drop positions with a mate score."`
	MaxScore         *int               `key:"max_score" min:"0" help:"Drop positions whose absolute score is larger."`
	MaxContradiction *int               `key:"max_contradiction" min:"0" help:"Drop positions whose score favours a side that did not win by more than this."`
	Keep             *float64           `key:"keep" min:"0" max:"1" help:"Keep this share of the positions, chosen at random."`
	KeepByPieces     map[string]float64 `key:"keep_by_pieces" help:"Keep these shares of the positions with so many pieces, such as { 2-6 = 0.5, 32 = 0.1 }."`
	DropRepeated     *bool              `key:"drop_repeated" help:"Write only the first record of each position, or of each game in a format that stores them whole."`
	QuietLeaf        *bool              `key:"quiet_leaf" help:"Replace each position by the end of its best exchange of material."`
	StripCastling    bool               `key:"strip_castling" hash:"omitdefault" json:",omitempty" help:"In Stockfish's formats, write positions without their Chess960 castling rights, where otherwise they are dropped."`
}

var presets = map[string]Rules{
	"viri":   {MinPly: new(16), MinPieces: new(4), DropCheck: new(true), DropTactical: new(true), DropMates: new(true)},
	"leorik": {MinPly: new(10), MinPieces: new(6), DropMates: new(true), MaxContradiction: new(5000), QuietLeaf: new(true)},
}

var off = Rules{
	MinPly: new(0), MinPieces: new(0), MaxPieces: new(mostPieces), DropCheck: new(false), DropTactical: new(false), DropMates: new(false),
	MaxScore: new(noLimit), MaxContradiction: new(noLimit), Keep: new(1.0), DropRepeated: new(false), QuietLeaf: new(false),
}

const mostPieces = 32

// Validate checks the keys and shares of keep_by_pieces.
func (r Rules) Validate() error {
	_, err := r.sharesByPieces()
	return err
}

func (r Rules) sharesByPieces() (shares [mostPieces + 1]float64, err error) {
	var given [mostPieces + 1]bool
	for n := range shares {
		shares[n] = 1
	}
	for _, key := range slices.Sorted(maps.Keys(r.KeepByPieces)) {
		first, last, isRange := strings.Cut(key, "-")
		if !isRange {
			last = first
		}
		low, _ := strconv.Atoi(first) // What is no number is 0, and out of range.
		high, _ := strconv.Atoi(last)
		share := r.KeepByPieces[key]
		if low < 2 || low > high || high > mostPieces || share < 0 || share > 1 {
			return shares, fmt.Errorf("keep_by_pieces takes counts or ranges from 2 to 32 with shares from 0 to 1, such as { 2-6 = 0.5 }, and not %s = %v", key, share)
		}
		for n := low; n <= high; n++ {
			if given[n] {
				return shares, fmt.Errorf("keep_by_pieces gives two shares for %d pieces", n)
			}
			shares[n], given[n] = share, true
		}
	}
	return shares, nil
}

// Thins reports whether anything is left to chance. None of r may be nil.
func (r Rules) Thins() bool { return *r.Keep < 1 || len(r.KeepByPieces) > 0 }

const noLimit = -math.MinInt16

// Over fills every rule that is not set from the preset of that name, or turns it off.
func (r Rules) Over(preset string) Rules { return r.or(presets[preset]).or(off) }

func (r Rules) or(o Rules) Rules {
	return Rules{
		cmp.Or(r.MinPly, o.MinPly), cmp.Or(r.MinPieces, o.MinPieces), cmp.Or(r.MaxPieces, o.MaxPieces), cmp.Or(r.DropCheck, o.DropCheck),
		cmp.Or(r.DropTactical, o.DropTactical), cmp.Or(r.DropMates, o.DropMates), cmp.Or(r.MaxScore, o.MaxScore),
		cmp.Or(r.MaxContradiction, o.MaxContradiction), cmp.Or(r.Keep, o.Keep), r.KeepByPieces,
		cmp.Or(r.DropRepeated, o.DropRepeated), cmp.Or(r.QuietLeaf, o.QuietLeaf), r.StripCastling,
	}
}

// A reason is why a position gave no record. They are in the order of testing.
type reason int

const (
	skipped reason = iota
	chess960
	early
	tactical
	thinned
	thinnedByPieces
	inCheck
	fewPieces
	manyPieces
	gameOver
	unscored
	mateScore
	largeScore
	contradicted
	repeated
	noMove
	reasons
)

// described gives each reason's count, and the key that controls it, if one does.
var described = [reasons]struct{ count, key string }{
	skipped:         {"skipped", "the mark to skip them"},
	chess960:        {"chess960_castling", "the lack of Chess960 castling in the format, which strip_castling overrides,"},
	early:           {"early", "min_ply"},
	tactical:        {"tactical", "drop_tactical"},
	thinned:         {"thinned", "keep"},
	thinnedByPieces: {"thinned_by_pieces", "keep_by_pieces"},
	inCheck:         {"in_check", "drop_check"},
	fewPieces:       {"few_pieces", "min_pieces"},
	manyPieces:      {"many_pieces", "max_pieces"},
	gameOver:        {"game_over", "quiet_leaf"},
	unscored:        {"unscored", "unscored"},
	mateScore:       {"mate_score", "drop_mates"},
	largeScore:      {"large_score", "max_score"},
	contradicted:    {"contradicted", "max_contradiction"},
	repeated:        {"repeated", "drop_repeated"},
	noMove:          {"no_move", "the lack of a move"},
}
