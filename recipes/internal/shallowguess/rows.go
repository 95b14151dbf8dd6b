// From one position to its row.

package shallowguess

import (
	"math"
	"strconv"
	"sync"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/quietsearch"
	"github.com/kingmaker/kingmaker/internal/data/rle"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

// A Writer appends the rows of one shard to its Out.
type Writer struct {
	shard   *recipe.Shard
	step    Step
	labels  *labelTexts
	filters bool // whether the step passes through the filter that makes Static

	games, positions int64
	dropped          [fates]int64
}

// NewWriter starts on a shard.
func NewWriter(s *recipe.Shard, step Step) *Writer {
	return &Writer{shard: s, step: step, labels: allLabels(), filters: step.From != Static && (step.To == Static || step.To == Training)}
}

// A place says where a position stands in its game.
type place struct {
	halfPoints   int // White's result: 0, 1 or 2
	count, total int // the position's number, from 1, and how many the game has
}

// hundredths returns White's label, which moves from 50 towards the result as
// the game goes on. ShallowGuess works in float32 and prints two decimals.
func (at place) hundredths() int {
	label := 0.5 + 0.5*float32(at.halfPoints-1)*(float32(at.count)/float32(at.total))
	// The product is exact, so ties are the same as a printer's.
	return int(math.RoundToEven(100 * float64(label)))
}

var resultTexts = [3]string{"0", "0.5", "1"}

// labelTexts are ready, since formatting a float costs as much as a row's features and there are few labels.
type labelTexts struct {
	static   [101]string
	training [2][101]string // by the side to move
}

var allLabels = sync.OnceValue(func() *labelTexts {
	texts := new(labelTexts)
	for n := range texts.static {
		label := float32(n) / 100
		texts.static[n] = "," + strconv.FormatFloat(float64(label), 'f', 2, 32) + "\n"
		for turn := range chess.Color(2) {
			texts.training[turn][n] = string(rle.AppendLabel(nil, moversLabel(label, turn)))
		}
	}
	return texts
})

func moversLabel(whites float32, turn chess.Color) float32 {
	if turn == chess.Black {
		return 1 - whites
	}
	return whites
}

// keeps applies the step's filter, if it has one.
func (w *Writer) keeps(p *chess.Position) bool {
	switch {
	case !w.filters:
		return true
	case p.InCheck():
		w.dropped[inCheck]++
	case !quietsearch.Quiet(p):
		w.dropped[notQuiet]++
	default:
		return true
	}
	return false
}

// appendRow appends a position that was kept. Training text has no use for fen.
func (w *Writer) appendRow(p *chess.Position, fen []byte, at place) {
	out := w.shard.Out
	switch w.step.To {
	case Training:
		out = append(appendFeatures(out, p), w.labels.training[p.Turn()&1][at.hundredths()]...)
	case Static:
		out = append(append(out, fen...), w.labels.static[at.hundredths()]...)
	default:
		out = append(append(append(out, fen...), ','), resultTexts[at.halfPoints]...)
		out = strconv.AppendInt(append(out, ','), int64(at.count), 10)
		out = append(strconv.AppendInt(append(out, ','), int64(at.total), 10), '\n')
	}
	w.shard.Out = out
}

func appendFeatures(dst []byte, p *chess.Position) []byte {
	var planes rle.Planes
	planes.Set(p)
	return planes.Append(dst)
}
