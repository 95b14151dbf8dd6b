// Which positions belong in the study, and the checks that every row does.

package study

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

// Rules say which positions the study may use.
type Rules struct {
	MinAttackerMaterial int `key:"min_attacker_material" default:"800" min:"0" help:"The least worth of the attacker's knights, bishops, rooks and queens (300, 300, 500, 900) in a middlegame."`
	MinPieces           int `key:"min_pieces" default:"8" min:"0" max:"32" help:"The fewest non-pawns, kings included, on the board in a middlegame."`
	MinPly              int `key:"min_ply" default:"20" min:"0" help:"The earliest ply that a row may come from."`
	EndGuard            int `key:"end_guard" default:"20" min:"0" help:"How many plies before the end of its game a control must lie."`
}

// Middlegame reports whether the position is a middlegame for the defender.
func (r *Rules) Middlegame(p *chess.Position, defender chess.Color) bool {
	attacker := defender.Other()
	material := 300*(p.Pieces(attacker, chess.Knight)|p.Pieces(attacker, chess.Bishop)).Count() +
		500*p.Pieces(attacker, chess.Rook).Count() + 900*p.Pieces(attacker, chess.Queen).Count()
	return material >= r.MinAttackerMaterial && (p.Occupied()&^p.ByKind(chess.Pawn)).Count() >= r.MinPieces
}

// How far from even, as a Kolmogorov-Smirnov distance, controls may lie beyond
// what chance explains. A file tells only where a window could end at the
// latest; it really ends with the middlegame, which may be half way there.
const (
	slackOfExactWindows = 0.05
	slackOfOuterWindows = 0.55
)

// faults counts the rows that break one rule, and remembers the first.
type faults struct {
	n     int
	first string
}

func (f *faults) add(t *Table, row *Row) {
	f.n++
	if f.n == 1 {
		f.first = fmt.Sprintf("%s:%d (%s)", t.name, row.Line, row.FEN)
	}
}

// record gives a check's outcome, and reports whether it passed. problem takes
// the number of faults and the first of them.
func (f *faults) record(r recipe.Reporter, name string, failure recipe.Status, passed, problem string) bool {
	if f.n == 0 {
		r.Check(name, recipe.Pass, passed)
	} else {
		r.Check(name, failure, fmt.Sprintf(problem, f.n, f.first))
	}
	return f.n == 0
}

// RowChecks checks rows against the rules, from their text alone.
type RowChecks struct {
	rules                   Rules
	rows, controls          int
	endgame, outside, leaky faults
	places, fractions       []float64 // of controls: in the window, and in the game
}

// NewRowChecks returns checks that have seen no rows.
func NewRowChecks(rules Rules) *RowChecks { return &RowChecks{rules: rules} }

// Add checks one row.
func (c *RowChecks) Add(t *Table, row *Row) error {
	position, err := t.Position(row)
	if err != nil {
		return err
	}
	c.rows++
	if !c.rules.Middlegame(&position, row.Defender()) {
		c.endgame.add(t, row)
	}
	if position.Turn() != row.Defender() || position.InCheck() {
		c.leaky.add(t, row)
	}
	if row.Mated {
		return nil
	}
	c.controls++
	switch last := row.TotalPlies - c.rules.EndGuard; {
	case row.Ply < 0:
	case row.Ply < c.rules.MinPly || row.Ply > last:
		c.outside.add(t, row)
	default:
		c.places = append(c.places, (float64(row.Ply-c.rules.MinPly)+0.5)/float64(last-c.rules.MinPly+1))
		c.fractions = append(c.fractions, float64(row.Ply)/float64(max(row.TotalPlies, 1)))
	}
	return nil
}

// Position returns a row's position, or says why it cannot occur.
func (t *Table) Position(row *Row) (chess.Position, error) {
	position, err := chess.ParseFEN(row.FEN)
	if err != nil {
		return position, t.Errorf(row.Line, "%w", err)
	}
	return position, nil
}

// Defender returns the side whose king the row is about.
func (r *Row) Defender() chess.Color {
	if r.Black {
		return chess.Black
	}
	return chess.White
}

// Record gives the outcomes of all but the check on spread, and reports whether none failed.
func (c *RowChecks) Record(r recipe.Reporter) bool {
	ok := c.endgame.record(r, "middlegame", recipe.Fail, fmt.Sprintf("all %d rows are middlegames", c.rows),
		"%d rows are not middlegames, the first at %s: remove them, or lower king.min_attacker_material and king.min_pieces")
	c.leaky.record(r, "defender_to_move", recipe.Warn, "in every row the defender is to move and not in check",
		"in %d rows the defender is in check or not to move, which can give the label away; the first is at %s")
	if c.controls > 0 && len(c.places)+c.outside.n == 0 {
		r.Check("control_window", recipe.Warn, "not checked: the file needs the columns ply and total_plies")
		return ok
	}
	return c.outside.record(r, "control_window", recipe.Fail,
		fmt.Sprintf("no control before ply %d or in the last %d plies", c.rules.MinPly, c.rules.EndGuard),
		"%d controls lie before king.min_ply or within king.end_guard of the end, the first at %s: remove them, or lower those keys") && ok
}

// RecordSpread checks that controls come evenly from all parts of their games'
// windows. places holds where each lies among the positions that could have been
// picked, from 0 to 1, or is nil where only the file is known.
func (c *RowChecks) RecordSpread(r recipe.Reporter, places []float64) {
	slack := slackOfExactWindows
	if places == nil {
		places, slack = c.places, slackOfOuterWindows
	}
	if len(places) == 0 || len(c.fractions) == 0 {
		return
	}
	slices.Sort(places)
	slices.Sort(c.fractions)
	n, distance := float64(len(places)), 0.0
	for i, place := range places {
		distance = max(distance, float64(i+1)/n-place, place-float64(i)/n)
	}
	median := stat.Quantile(0.5, stat.Empirical, c.fractions, nil)
	r.Metric("median_control_place", Round(median))
	// An even sample strays further than 1.95/√n once in a thousand times.
	if distance <= max(slack, 1.95/math.Sqrt(n)) {
		r.Check("control_spread", recipe.Pass, fmt.Sprintf("controls are spread over their games; median ply / total is %.2f", median))
		return
	}
	r.Check("control_spread", recipe.Warn, fmt.Sprintf(
		"controls bunch around %.0f%% of the way through their windows (median ply / total is %.2f): pick them at random, and do not sort before cutting the list",
		100*stat.Quantile(0.5, stat.Empirical, places, nil), median))
}

// CheckRows runs every check on rows over a user's file, and reports whether none failed.
func CheckRows(job recipe.Job, role string, rules Rules) (ok bool, err error) {
	checks := NewRowChecks(rules)
	err = Read(job, role, func(t *Table) error { return t.Each(checks.Add) })
	if err != nil {
		return false, err
	}
	ok = checks.Record(job)
	checks.RecordSpread(job, nil)
	return ok, nil
}

// Round keeps four decimals, which hides the differences between kinds of CPU.
func Round(x float64) float64 {
	return math.Round(x*1e4)/1e4 + 0 // Adding zero turns -0 into 0.
}
