// What the coefficients come to, for the template to put into words.

package report

import (
	"math"

	"github.com/kingmaker/kingmaker/internal/results/kingmodel"
)

type findings struct {
	// Top is the defect that raises the odds of mate most, by the factor Odds. It is nil if none does.
	Top  *term
	Odds float64
	// Equals are the defects whose ratio to it would be printed as 1.0.
	Equals []string
	// Lighter are the next defects, and Safer the features that go with survival.
	Lighter []comparison
	Safer   []string
	Noise   []string
	// Unstable features are large, but the draws or the second fit disagree about them.
	Unstable []string
	// Moved features changed by more than their standard error since the previous build.
	Moved []string
	Gone  []string
}

// A comparison says how many times as much the top defect weighs, for one
// standard deviation of each and for one unit of each.
type comparison struct {
	Name           string
	Times, PerUnit float64
}

const (
	mostCompared = 3
	mostNamed    = 6
	large        = 0.3 // where tier 2 begins
)

func find(v *studyView) (f findings) {
	largest := 0.0
	for _, t := range v.Terms {
		largest = max(largest, math.Abs(t.Coefficient))
	}
	for i := range v.Terms {
		t := &v.Terms[i]
		t.Ratio = math.Abs(t.Coefficient) / largest
		if t.Matched {
			continue
		}
		switch {
		case t.Tier == kingmodel.Tier3: // Too weak or too unsteady to be a finding.
			if math.Abs(t.Coefficient) >= large {
				f.Unstable = append(f.Unstable, t.Name)
			}
		case t.Coefficient < 0:
			f.Safer = append(f.Safer, t.Name)
		case f.Top == nil:
			f.Top, f.Odds = t, math.Exp(t.Coefficient)
		case f.Top.Coefficient < 1.05*t.Coefficient:
			f.Equals = append(f.Equals, t.Name)
		case len(f.Lighter) < mostCompared:
			f.Lighter = append(f.Lighter, comparison{t.Name, f.Top.Coefficient / t.Coefficient, f.Top.PerUnit / t.PerUnit})
		}
	}
	for _, t := range v.Noise {
		if !t.Matched {
			f.Noise = append(f.Noise, t.Name)
		}
	}
	if v.Previous != nil {
		f.compare(v.Model, v.Previous)
	}
	return f
}

func (f *findings) compare(model, previous *kingmodel.Model) {
	for _, now := range model.Features {
		if was, ok := coefficientIn(previous, now.Name); ok && math.Abs(now.Coefficient-was) > now.StdError {
			f.Moved = append(f.Moved, now.Name)
		}
	}
	for _, was := range previous.Features {
		if _, ok := coefficientIn(model, was.Name); !ok {
			f.Gone = append(f.Gone, was.Name)
		}
	}
}

// names is a list that a sentence can hold: the first few, and how many more there are.
type names struct {
	First []string
	More  int
	// Items counts the parts of the list, of which "3 more" is one.
	Items int
}

func someNames(all []string) names {
	if len(all) <= mostNamed+1 {
		return names{all, 0, len(all)}
	}
	return names{all[:mostNamed], len(all) - mostNamed, mostNamed + 1}
}
