// Allowing for ply and colour. Mates come later in games than controls do, and more
// often to Black, so a term that merely follows either would look like a defect.

package model

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/data/study"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/kingmodel"
)

// plyPieces is how many straight pieces the effect of ply is made of. It is far from one line.
const plyPieces = 5

// A circumstance is something about a king that is none of the engine's terms.
type circumstance struct {
	name  string
	value func(*king) float64
}

func (d *dataset) circumstances() (known []circumstance) {
	if d.hasPly {
		known = append(known, circumstance{kingmodel.Ply, func(k *king) float64 { return k.ply }})
	}
	return append(known, circumstance{kingmodel.Color, func(k *king) float64 {
		if k.side == "w" {
			return 1
		}
		return 0
	}})
}

// adjust adds features that take up the effect of the named circumstances.
func (d *dataset) adjust(names []string, train []*pair) {
	add := func(name string, value func(*king) float64) {
		d.features = append(d.features, &feature{name: name, adjusts: true})
		for k := range d.kings() {
			k.values = append(k.values, value(k))
		}
	}
	for _, c := range d.circumstances() {
		if !slices.Contains(names, c.name) {
			continue
		}
		add(c.name, c.value)
		if c.name != kingmodel.Ply {
			continue
		}
		var plies []float64
		for _, p := range train {
			plies = append(plies, p.kings[0].ply, p.kings[1].ply)
		}
		slices.Sort(plies)
		for piece := 1; piece < plyPieces; piece++ {
			knot := plies[piece*len(plies)/plyPieces]
			add(c.name, func(k *king) float64 { return max(k.ply-knot, 0) })
		}
	}
}

// ofDefects returns the fit for a king whose circumstances are average, which has only the engine's terms.
func (d *dataset) ofDefects(r *regression) *regression {
	own := &regression{intercept: r.intercept, dropped: r.dropped}
	for i, feature := range r.features {
		if !d.features[feature].adjusts {
			own.features, own.weights, own.errors = append(own.features, feature), append(own.weights, r.weights[i]), append(own.errors, r.errors[i])
		}
	}
	return own
}

// balance compares mated kings with their controls in each circumstance, and
// checks that the fit allows for those in which they differ.
func (d *dataset) balance(r recipe.Reporter, adjusted []string) (list []kingmodel.Balance) {
	var details, unfair []string
	for _, c := range d.circumstances() {
		var sums study.Balance
		for _, p := range d.pairs {
			sums.Add(false, c.value(p.kings[0]))
			sums.Add(true, c.value(p.kings[1]))
		}
		controls, mated := sums.Means()
		b := kingmodel.Balance{Name: c.name, Mated: study.Round(mated), Controls: study.Round(controls), Adjusted: slices.Contains(adjusted, c.name)}
		difference := sums.Difference()
		if !math.IsInf(difference, 0) {
			b.Difference = new(study.Round(difference))
		}
		list, details = append(list, b), append(details, b.String())
		if !b.Adjusted && math.Abs(difference) >= study.MaxImbalance {
			unfair = append(unfair, c.name)
		}
	}
	if !d.hasPly {
		details = append(details, "the file has no column "+study.Ply)
	}
	if detail := strings.Join(details, "; "); len(unfair) == 0 {
		r.Check("ply_and_color", recipe.Pass, detail)
	} else {
		r.Check("ply_and_color", recipe.Warn, fmt.Sprintf("%s. That can pass for a defect: put %s in king.adjust_for", detail, strings.Join(unfair, " and ")))
	}
	return list
}
