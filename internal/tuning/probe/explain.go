// Finding out whether a table is a piece-square table, and how it is laid out.
//
// There are only so many ways to lay out a board. Each of them, at each place in the table and for each
// piece, predicts what a random change of the table does to the sample. The few that are right explain
// nearly all of it, and are picked out greedily (orthogonal matching pursuit).

package probe

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
)

// A board is a way to lay out squares in so many cells: the cell of a square is first + rank*width + file.
// One that is four wide serves both wings.
type board struct{ cells, width, first int }

var boards = []board{
	{64, 8, 0}, {32, 4, 0}, {128, 16, 0}, {120, 10, 21}, {144, 12, 26},
	{48, 8, -8}, {24, 4, -4}, // without the end ranks, for pawns
}

// cell returns that of a square, or -1. The bits of the orientation flip the ranks, flip the files, and exchange the two.
func (b board) cell(square chess.Square, orientation int) int {
	rank, file := square.Rank(), square.File()
	if orientation&4 != 0 {
		rank, file = file, rank
	}
	if orientation&1 != 0 {
		rank = 7 - rank
	}
	if b.width == 4 {
		file = min(file, 7-file)
	}
	if orientation&2 != 0 {
		file = min(b.width, 8) - 1 - file
	}
	if cell := b.first + rank*b.width + file; cell >= 0 && cell < b.cells {
		return cell
	}
	return -1
}

// layoutsOf returns every way in which a board may lie in a table, as the index of each square.
func layoutsOf(table params.Table) (layouts [][64]int16) {
	stride := table.Stride()
	for _, b := range boards {
		orientations := 4
		if b.cells == 64 {
			orientations = 8
		}
		size := b.cells * stride
		for start := 0; start < len(table.Entries) && len(table.Entries)%size == 0; start += size {
			for n := range orientations * stride {
				var layout [64]int16
				for square := range layout {
					layout[square] = -1
					if cell := b.cell(chess.Square(square), n/stride); cell >= 0 {
						layout[square] = int16(start + cell*stride + n%stride)
					}
				}
				layouts = append(layouts, layout)
			}
		}
	}
	return layouts
}

// An observation is what a change of the table's entries did to one position.
type observation struct {
	leaf   *chess.Position
	phase  float64
	deltas []float64
}

// sum adds up the changes of the entries of a piece's squares.
func (o *observation) sum(piece chess.Piece, indexes *[64]int16) (sum float64) {
	for rest := o.leaf.Pieces(piece.Color(), piece.Kind()); rest != 0; rest &= rest - 1 {
		if index := indexes[rest.First()]; index >= 0 {
			sum += o.deltas[index]
		}
	}
	return sum
}

type pursuit struct {
	observations       []observation
	changes, residuals []float64
	chosen             []Squares
}

// explain returns nil for a table that is none, or that counts only under some condition, as one for passed pawns does.
func (e *Examiner) explain(table params.Table, f Finding, first trial) []Squares {
	const leastShare, mostEntries = 0.2, 4096
	if f.Share < leastShare || len(table.Entries) > mostEntries {
		return nil
	}
	layouts := layoutsOf(table)
	if len(layouts) == 0 {
		return nil
	}
	trials, leastExplained := 2+len(table.Entries)/192, 0.8
	if e.searches { // The quiescence search goes on beyond the leaf that the engine reports.
		trials, leastExplained = 3+len(table.Entries)/96, 0.65
	}
	var p pursuit
	p.observe(table, first)
	for seed := range uint64(min(trials, 12) - 1) {
		t, err := e.try(e.randomDeltas(table, f.Step, 1, 10+seed))
		if err != nil {
			return nil
		}
		p.observe(table, t)
	}
	p.residuals = slices.Clone(p.changes)
	const mostScans = 16
	for scans := 0; scans < mostScans && p.choose(layouts); scans++ {
		p.fit()
	}
	p.prune()
	if energy(p.residuals) > (1-leastExplained)*energy(p.changes) {
		return nil
	}
	return p.chosen
}

func energy(xs []float64) float64 { return floats.Dot(xs, xs) }

func (p *pursuit) observe(table params.Table, t trial) {
	deltas := make([]float64, len(table.Entries))
	for index, i := range table.Entries {
		if i >= 0 {
			deltas[index] = t.deltas[i]
		}
	}
	// A search whose best move changes gives up an unknown amount for it, and is left out. But if most
	// do, the moves were all but tied, as they are while a table is all zeros, and that amount is small.
	steady := 0
	for _, same := range t.comparable {
		if same {
			steady++
		}
	}
	for i, leaf := range t.leaves {
		if t.comparable[i] || leaf != nil && 2*steady < len(t.leaves) {
			p.observations, p.changes = append(p.observations, observation{leaf, phaseOf(leaf), deltas}), append(p.changes, float64(t.changes[i]))
		}
	}
}

// leastGain is more than the best of thousands of wrong layouts explains by chance, or than rounding leaves.
func (p *pursuit) leastGain() float64 {
	const chance = 40
	return max(chance*energy(p.residuals)/float64(len(p.residuals)), energy(p.changes)/5000)
}

// choose adds, for each piece, the layout that explains most of what is left, unless
// another piece's explains far more: that one is noise to the rest until it is fitted.
func (p *pursuit) choose(layouts [][64]int16) bool {
	var best []Squares
	var gains []float64
	for kind := range chess.NoKind {
		for _, colour := range []chess.Color{chess.White, chess.Black} {
			piece, most, winner := chess.MakePiece(colour, kind), 0.0, 0
			for i := range layouts {
				if gain := p.gain(piece, &layouts[i]); gain > most*(1+1e-9) {
					most, winner = gain, i
				}
			}
			best, gains = append(best, Squares{Piece: piece, Indexes: layouts[winner]}), append(gains, most)
		}
	}
	before, least := len(p.chosen), max(p.leastGain(), slices.Max(gains)/3)
	for i, s := range best {
		known := slices.ContainsFunc(p.chosen, func(c Squares) bool { return c.Piece == s.Piece && c.Indexes == s.Indexes })
		if gains[i] > least && !known {
			p.chosen = append(p.chosen, s)
		}
	}
	return len(p.chosen) > before
}

// gain is how much of the residuals a layout explains, with one factor for the opening and one for the endgame.
func (p *pursuit) gain(piece chess.Piece, indexes *[64]int16) float64 {
	var aa, ab, bb, ar, br float64
	for i := range p.observations {
		o := &p.observations[i]
		if x := o.sum(piece, indexes); x != 0 {
			a, b := x*o.phase, x*(1-o.phase)
			aa, ab, bb, ar, br = aa+a*a, ab+a*b, bb+b*b, ar+a*p.residuals[i], br+b*p.residuals[i]
		}
	}
	ridge := 1e-6 * (aa + bb)
	aa, bb = aa+ridge, bb+ridge
	if ridge == 0 {
		return 0
	}
	return (bb*ar*ar - 2*ab*ar*br + aa*br*br) / (aa*bb - ab*ab)
}

// fit finds the factors of all the chosen layouts together. They are drawn toward a straight line, for the phases in which a piece is seldom seen.
func (p *pursuit) fit() {
	n := knots * len(p.chosen)
	if n == 0 {
		copy(p.residuals, p.changes)
		return
	}
	design := mat.NewDense(len(p.observations), n, nil)
	for i := range p.observations {
		o := &p.observations[i]
		knot, above := between(o.phase)
		for c := range p.chosen {
			x := o.sum(p.chosen[c].Piece, &p.chosen[c].Indexes)
			design.Set(i, c*knots+knot, x*(1-above))
			design.Set(i, c*knots+knot+1, x*above)
		}
	}
	var normal mat.SymDense
	normal.SymOuterK(1, design.T())
	const straightness = 0.01
	for c := range p.chosen {
		weight := 0.0
		for k := c * knots; k < (c+1)*knots; k++ {
			weight += straightness * normal.At(k, k)
		}
		for k := c * knots; k < (c+1)*knots; k++ {
			normal.SetSym(k, k, normal.At(k, k)+1e-5*weight)
			if k+2 < (c+1)*knots {
				bend := mat.NewVecDense(n, nil)
				copy(bend.RawVector().Data[k:], []float64{1, -2, 1})
				normal.SymRankOne(&normal, weight, bend)
			}
		}
	}
	var right, factors, predicted mat.VecDense
	right.MulVec(design.T(), mat.NewVecDense(len(p.changes), p.changes))
	var cholesky mat.Cholesky
	if !cholesky.Factorize(&normal) {
		p.chosen = nil
		p.fit()
		return
	}
	_ = cholesky.SolveVecTo(&factors, &right) // Its only error is a warning of ill condition.
	predicted.MulVec(design, &factors)
	floats.SubTo(p.residuals, p.changes, predicted.RawVector().Data)
	for c := range p.chosen {
		largest := floats.Norm(factors.RawVector().Data[c*knots:][:knots], math.Inf(1))
		// Three digits are all that is known, and the same on every processor.
		scale := math.Pow10(2 - int(math.Floor(math.Log10(max(1.05*largest, 1e-9)))))
		for k := range knots {
			p.chosen[c].Factors[k] = math.Round(factors.AtVec(c*knots+k)*scale) / scale
		}
	}
}

// prune drops the layouts that seemed to explain something only while a right one was missing.
func (p *pursuit) prune() {
	least := p.leastGain()
	p.chosen = slices.DeleteFunc(p.chosen, func(s Squares) bool {
		part := 0.0
		for i := range p.observations {
			x := p.observations[i].sum(s.Piece, &s.Indexes) * s.factor(p.observations[i].phase)
			part += x * x
		}
		return part < least
	})
	p.fit()
}
