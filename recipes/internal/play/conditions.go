package play

// This file holds the settings that every match of pairs has.

import (
	"time"

	"github.com/kingmaker/kingmaker/internal/engineio"
)

// Conditions say how the games of a match begin, go on and end.
type Conditions struct {
	Limit           engineio.Limit `key:",inline"`
	TimeMargin      int            `key:"time_margin" default:"50" min:"0" max:"1000" help:"By how many milliseconds an engine may overstep its clock or its movetime."`
	Variant         string         `key:"openings" default:"standard" oneof:"standard chess960 dfrc" help:"The start positions, when there is no book."`
	RandomPlies     *int           `key:"random_plies" min:"0" max:"200" help:"How many random legal moves end each opening: by default 8, or none with a book."`
	MaxOpeningScore int            `key:"max_opening_score" min:"0" help:"Draw another opening if the baseline sees a lead of more centipawns; 0 takes any."`
	Details         Details        `key:",inline"`
	Affinity        Affinity       `key:",inline"`
	Adjudication    Adjudication   `key:",inline"`
}

const matchRandomPlies = 8

// Check refuses settings that contradict each other, or the use of a book.
func (c Conditions) Check(hasBook bool) error { return c.Openings(hasBook).Check(hasBook) }

// Openings returns how the match makes its openings.
func (c Conditions) Openings(hasBook bool) Openings {
	openings := Openings{Variant: c.Variant, MaxScore: c.MaxOpeningScore}
	if c.RandomPlies != nil {
		openings.RandomPlies = *c.RandomPlies
	} else if !hasBook {
		openings.RandomPlies = matchRandomPlies
	}
	return openings
}

// Match returns the match of two sides under these conditions, from a book that may be empty.
func (c Conditions) Match(seed uint64, first, second Side, book Book) Match {
	m := Match{Purpose: "gate", Seed: seed, Sides: [2]Side{first, second}, Book: book, Openings: c.Openings(len(book) > 0)}
	m.Affinity = c.Affinity
	m.Rules = Rules{Adjudication: c.Adjudication, Details: c.Details, TimeMargin: time.Duration(c.TimeMargin) * time.Millisecond}
	return m
}
