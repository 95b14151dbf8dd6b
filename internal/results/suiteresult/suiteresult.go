// Package suiteresult is the result of running test suites, which the suite
// stage writes as JSON and the report reads.
package suiteresult

import (
	"fmt"
	"strings"
)

// Version is that of the result's layout.
const Version = 1

// A Result compares two engines on some suites.
type Result struct {
	Version   int     `json:"version"`
	Candidate string  `json:"candidate"`
	Baseline  string  `json:"baseline"`
	Limit     string  `json:"limit"`
	Total     Totals  `json:"total"`
	Suites    []Suite `json:"suites"`
	// SignTest is the chance that two equal engines would split the gained and
	// lost positions at least this unevenly.
	SignTest float64 `json:"sign_test"`
}

// A Suite is one EPD file.
type Suite struct {
	Name      string     `json:"name"`
	Total     Totals     `json:"total"`
	Positions []Position `json:"positions"`
	Rejected  []Rejected `json:"rejected,omitempty"`
}

// Totals add up positions.
type Totals struct {
	Positions int  `json:"positions"`
	Candidate Side `json:"candidate"`
	Baseline  Side `json:"baseline"`
	Gained    int  `json:"gained"`
	Lost      int  `json:"lost"`
}

// A Side is one engine's part of Totals.
type Side struct {
	Solved int   `json:"solved"`
	Nodes  int64 `json:"nodes"`
	// Unreported counts the answers that came with no node count, which Nodes therefore lacks.
	Unreported int `json:"nodes_unreported,omitempty"`
}

// A Position is one test and both answers. Moves are in standard algebraic notation.
type Position struct {
	ID        string   `json:"id"`
	Line      int      `json:"line"`
	FEN       string   `json:"fen"`
	Best      []string `json:"bm,omitempty"`
	Avoid     []string `json:"am,omitempty"`
	Mate      int      `json:"dm,omitempty"`
	Candidate Answer   `json:"candidate"`
	Baseline  Answer   `json:"baseline"`
}

// An Answer is what one engine made of a position.
type Answer struct {
	Move   string `json:"move"`  // empty if the engine resigned
	Score  string `json:"score"` // the mover's, as UCI writes it
	Nodes  int64  `json:"nodes"`
	Solved bool   `json:"solved"`
}

// A Rejected line is no usable test.
type Rejected struct {
	Line  int    `json:"line"`
	Cause string `json:"cause"`
}

// Task returns what the position asks for, as EPD writes it.
func (p Position) Task() string {
	var parts []string
	if len(p.Best) > 0 {
		parts = append(parts, "bm "+strings.Join(p.Best, " "))
	}
	if len(p.Avoid) > 0 {
		parts = append(parts, "am "+strings.Join(p.Avoid, " "))
	}
	if p.Mate != 0 {
		parts = append(parts, fmt.Sprint("dm ", p.Mate))
	}
	return strings.Join(parts, "; ")
}

// Gained reports whether only the candidate solved the position.
func (p Position) Gained() bool { return p.Candidate.Solved && !p.Baseline.Solved }

// Lost reports whether only the baseline solved the position.
func (p Position) Lost() bool { return p.Baseline.Solved && !p.Candidate.Solved }

// Add counts a position.
func (t *Totals) Add(p Position) {
	t.Positions++
	t.Candidate.add(p.Candidate)
	t.Baseline.add(p.Baseline)
	if p.Gained() {
		t.Gained++
	} else if p.Lost() {
		t.Lost++
	}
}

func (s *Side) add(a Answer) {
	s.Nodes += a.Nodes
	if a.Nodes == 0 && a.Move != "" {
		s.Unreported++
	}
	if a.Solved {
		s.Solved++
	}
}
