// Package quota divides a validation set between drawn and decisive rows.
package quota

import (
	"math"

	"github.com/kingmaker/kingmaker/internal/recipe"
)

// A Kind says whether a row is labelled 0.5.
type Kind uint8

// The kinds of row.
const (
	Drawn Kind = iota
	Decisive
)

// Rows counts rows by kind.
type Rows [2]int64

// Size is how many rows are wanted, and of what kinds.
type Size struct {
	Count     int64   `key:"count" min:"0" help:"How many rows the validation set has; 0 sets no games aside."`
	DrawRatio float64 `key:"draw_ratio" default:"0.3" min:"0" max:"1" help:"The share of the validation rows that are labelled 0.5."`
}

// Wanted returns the number of rows of each kind.
func (s Size) Wanted() Rows {
	drawn := min(int64(math.Round(float64(s.Count)*s.DrawRatio)), s.Count)
	return Rows{Drawn: drawn, Decisive: s.Count - drawn}
}

// Report counts the rows that were found, and warns of a shortfall.
func (s Size) Report(job recipe.Reporter, found Rows) {
	job.Count("rows", found[Drawn]+found[Decisive])
	for kind, name := range [...]string{Drawn: "drawn", Decisive: "decisive"} {
		job.Count(name, found[kind])
		if wanted := s.Wanted()[kind]; found[kind] < wanted {
			job.Warn("%d %s rows are wanted, but the input has only %d; lower the count or change the draw ratio", wanted, name, found[kind])
		}
	}
}
