// From what the tables' trials found to the groups that are probed.

package probe

import (
	"cmp"
	"math"
	"slices"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
)

// SurveyVersion is the format of a Survey as JSON.
const SurveyVersion = 1

// A Survey is the parameters of a tune, with what is known of them before any data are seen.
type Survey struct {
	Version int
	Set     *params.Set
	Scoring engineio.Scoring
	// Findings has one for each of the set's Tables.
	Findings []Finding
	// Trials counts the lists of values that the survey tried.
	Trials int64
}

// A Plan says how each parameter's effect on a position is learnt.
type Plan struct {
	// Steps has the change that each parameter's column is for. It is 0 for one that stays still or follows another.
	Steps []float64
	// Curved marks the parameters whose columns hold only for a few steps, and Explained those that take no probing.
	Curved, Explained []bool
	Groups            []Group
	// Evaluations is about how many the groups take for each position.
	Evaluations float64

	squares []placed
}

const (
	largestGroup = 64
	// These bound how many of a group's parameters move the average position. Raising more
	// at once would measure each too far from the present values, and let their effects cancel.
	linearCrowd, curvedCrowd = 2.5, 0.5
)

// Plan returns the plan for probing around some values. If most is above 0, no more parameters
// than that are probed: those of the tables that move the most positions for their size.
func (s *Survey) Plan(values []float64, most int) *Plan {
	n := len(s.Set.Parameters)
	p := &Plan{Steps: make([]float64, n), Curved: make([]bool, n), Explained: make([]bool, n)}
	tables := s.Set.Tables()
	free := make([][]int, len(tables))
	var probed []int
	for t, table := range tables {
		free[t] = slices.DeleteFunc(table.Members(), func(i int) bool {
			return s.Set.Parameters[i].Tie != nil || s.Set.Parameters[i].Min == s.Set.Parameters[i].Max
		})
		if len(s.Findings[t].Squares) > 0 {
			p.place(s.Set, table, s.Findings[t].Squares)
		} else if len(free[t]) > 0 && s.Findings[t].Effect != Fatal {
			probed = append(probed, t)
		}
	}
	if most > 0 {
		worth := func(t int) float64 { return s.Findings[t].Share / math.Sqrt(float64(len(free[t]))) }
		slices.SortStableFunc(probed, func(a, b int) int { return cmp.Compare(worth(b), worth(a)) })
		probed = slices.DeleteFunc(probed, func(t int) bool {
			fits := len(free[t]) <= most
			if fits {
				most -= len(free[t])
			}
			return !fits
		})
		slices.Sort(probed)
	}
	for _, settled := range []bool{true, false} {
		g := grouper{plan: p, settled: settled}
		for _, t := range probed {
			if f := s.Findings[t]; (f.Effect == Linear) == settled {
				g.addTable(s.Set, values, free[t], f)
			}
		}
		g.close()
	}
	return p
}

// place gives the entries that a table's Squares use their steps. A follower's squares count toward its leader.
func (p *Plan) place(set *params.Set, table params.Table, all []Squares) {
	const effect = 64
	largest := 0.0
	for _, s := range all {
		largest = max(largest, s.largest())
	}
	for _, s := range all {
		at := placed{Squares: s}
		for square, index := range s.Indexes {
			at.parameters[square] = -1
			if index < 0 || table.Entries[index] < 0 {
				continue
			}
			i, sign := table.Entries[index], 1.0
			if tie := set.Parameters[i].Tie; tie != nil {
				i, sign = tie.Leader, tie.Sign
			}
			if p.Steps[i] == 0 {
				p.Steps[i], p.Explained[i] = effect/largest, true
			}
			at.parameters[square], at.steps[square] = i, sign*p.Steps[i]
		}
		p.squares = append(p.squares, at)
	}
}

// A grouper fills groups with consecutive parameters.
type grouper struct {
	plan    *Plan
	settled bool
	group   Group
	// shares has that of the positions which each member of the group is thought to move.
	shares []float64
	crowd  float64
}

func (g *grouper) addTable(set *params.Set, values []float64, members []int, f Finding) {
	curved, most := f.Effect == Curved || f.Effect == Erratic, linearCrowd
	if curved {
		most = curvedCrowd
	}
	// A table that moves nearly every position does so with several entries.
	share := min(1, -2*math.Log(1-min(max(f.Share, 0.01), 0.95))/float64(len(members)))
	for _, i := range members {
		// Neighbours get unequal steps, or a white piece on one square and a black piece on another would cancel.
		const variety, stride = 41, 17
		p := set.Parameters[i]
		step := f.Step * (0.75 + float64(i*stride%variety)/variety)
		step = withinRange(p, values[i], float64(max(1, math.Round(step/p.Unit()))*p.Unit()))
		if step == 0 {
			continue
		}
		if len(g.shares) == largestGroup || g.crowd+share > most {
			g.close()
		}
		g.plan.Steps[i], g.plan.Curved[i] = step, curved
		g.group.Parameters, g.group.Steps = append(g.group.Parameters, i), append(g.group.Steps, step)
		g.shares, g.crowd = append(g.shares, share), g.crowd+share
	}
}

func (g *grouper) close() {
	if len(g.shares) > 0 {
		g.group.Settled = g.settled
		g.plan.Evaluations += 1 + g.split(0, len(g.shares))
		g.plan.Groups = append(g.plan.Groups, g.group)
	}
	g.group, g.shares, g.crowd = Group{}, nil, 0
}

// split cuts a range where each part moves as many positions as the other, and returns the evaluations that it will take for each position.
func (g *grouper) split(from, to int) float64 {
	if to-from < 2 {
		return 0
	}
	total := 0.0
	for _, share := range g.shares[from:to] {
		total += share
	}
	middle := from + 1
	for sum := g.shares[from]; middle < to-1 && sum+g.shares[middle]/2 < total/2; middle++ {
		sum += g.shares[middle]
	}
	g.group.Splits = append(g.group.Splits, middle)
	return 1 - math.Exp(-total) + g.split(from, middle) + g.split(middle, to)
}

// Counts returns how many parameters are probed, and how many explained.
func (p *Plan) Counts() (probed, explained int) {
	for i, step := range p.Steps {
		if p.Explained[i] {
			explained++
		} else if step != 0 {
			probed++
		}
	}
	return probed, explained
}

// Drifted reports whether a group's effect on the sample has changed by more than rounding, so that its columns are out of date.
func Drifted(then, now []int32) bool {
	var size, drift float64
	for i := range then {
		size += max(math.Abs(float64(then[i])), math.Abs(float64(now[i])))
		drift += max(0, math.Abs(float64(then[i]-now[i]))-1)
	}
	return drift > 0.12*size
}
