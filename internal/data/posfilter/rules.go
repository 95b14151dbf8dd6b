// Package posfilter chooses which positions become training records, counts the
// rest by the first rule that each breaks, and writes the records.
package posfilter

import (
	"cmp"
	"math"
)

// Rules are the filters. One that is nil is off, unless a preset sets it.
type Rules struct {
	MinPly           *int     `key:"min_ply" min:"0" help:"Drop positions before this ply, which is 0 at White's first move."`
	MinPieces        *int     `key:"min_pieces" min:"0" max:"32" help:"Drop positions with fewer pieces, counting kings and pawns."`
	DropCheck        *bool    `key:"drop_check" help:"Drop positions in check."`
	DropTactical     *bool    `key:"drop_tactical" help:"Drop positions where the move played is a capture or promotion."`
	DropMates        *bool    `key:"drop_mates" help:"Drop positions with a mate score."`
	MaxScore         *int     `key:"max_score" min:"0" help:"Drop positions whose absolute score is larger."`
	MaxContradiction *int     `key:"max_contradiction" min:"0" help:"Drop positions whose score favours a side that did not win by more than this."`
	Keep             *float64 `key:"keep" min:"0" max:"1" help:"Keep this share of the positions, chosen at random."`
	DropRepeated     *bool    `key:"drop_repeated" help:"Write only the first record of each position."`
	QuietLeaf        *bool    `key:"quiet_leaf" help:"Replace each position by the end of its best exchange of material."`
}

var presets = map[string]Rules{
	"viri":   {MinPly: new(16), MinPieces: new(4), DropCheck: new(true), DropTactical: new(true), DropMates: new(true)},
	"leorik": {MinPly: new(10), MinPieces: new(6), DropMates: new(true), MaxContradiction: new(5000), QuietLeaf: new(true)},
}

var off = Rules{new(0), new(0), new(false), new(false), new(false), new(noLimit), new(noLimit), new(1.0), new(false), new(false)}

const noLimit = -math.MinInt16

// Over fills every rule that is not set from the preset of that name, or turns it off.
func (r Rules) Over(preset string) Rules { return r.or(presets[preset]).or(off) }

func (r Rules) or(o Rules) Rules {
	return Rules{
		cmp.Or(r.MinPly, o.MinPly), cmp.Or(r.MinPieces, o.MinPieces), cmp.Or(r.DropCheck, o.DropCheck),
		cmp.Or(r.DropTactical, o.DropTactical), cmp.Or(r.DropMates, o.DropMates), cmp.Or(r.MaxScore, o.MaxScore),
		cmp.Or(r.MaxContradiction, o.MaxContradiction), cmp.Or(r.Keep, o.Keep),
		cmp.Or(r.DropRepeated, o.DropRepeated), cmp.Or(r.QuietLeaf, o.QuietLeaf),
	}
}

// A reason is why a position gave no record. They are in the order of testing.
type reason int

const (
	early reason = iota
	tactical
	thinned
	inCheck
	fewPieces
	gameOver
	unscored
	mateScore
	largeScore
	contradicted
	repeated
	reasons
)

// described gives each reason's count, and the key that controls it.
var described = [reasons]struct{ count, key string }{
	early:        {"early", "min_ply"},
	tactical:     {"tactical", "drop_tactical"},
	thinned:      {"thinned", "keep"},
	inCheck:      {"in_check", "drop_check"},
	fewPieces:    {"few_pieces", "min_pieces"},
	gameOver:     {"game_over", "quiet_leaf"},
	unscored:     {"unscored", "unscored"},
	mateScore:    {"mate_score", "drop_mates"},
	largeScore:   {"large_score", "max_score"},
	contradicted: {"contradicted", "max_contradiction"},
	repeated:     {"repeated", "drop_repeated"},
}
