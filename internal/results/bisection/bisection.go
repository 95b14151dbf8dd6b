// Package bisection finds, from noisy matches, the commit that lost Elo. It also defines the result file of bisect.
package bisection

import (
	"fmt"

	"github.com/kingmaker/kingmaker/internal/results/elo"
)

// Version is that of the result file's format.
const Version = 1

// A Verdict is how a search ended.
type Verdict string

// The verdicts.
const (
	Found     Verdict = "found"
	NotWorse  Verdict = "not worse"
	SpreadOut Verdict = "spread out"
	Undecided Verdict = "undecided"
)

// A Result is the content of bisect.json.
type Result struct {
	Version int     `json:"version"`
	Engine  string  `json:"engine"`
	Limit   string  `json:"limit"`
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason"`
	// Commit is the one that lost the Elo, with its Subject and Probability. They are empty and 0 unless one was found.
	Commit      string  `json:"commit"`
	Subject     string  `json:"subject"`
	Probability float64 `json:"probability"`
	// Worse is the chance that the bad commit is weaker than the good one.
	Worse float64 `json:"worse"`
	Pairs int     `json:"pairs"`
	// Commits run from the good one to the bad one.
	Commits []Commit `json:"commits"`
	Matches []Match  `json:"matches"`
}

// A Commit is one of those that were searched.
type Commit struct {
	ID          string  `json:"commit"`
	Subject     string  `json:"subject"`
	Probability float64 `json:"probability"`
	// PassedOver says why it was not played, if it could not be the one or could not be tried.
	PassedOver string `json:"passed_over,omitempty"`
}

// Short abbreviates a commit's ID.
func Short(id string) string { return id[:min(len(id), 7)] }

// A Match is all the pairs of two commits, from the newer one's side.
type Match struct {
	Older string    `json:"older"`
	Newer string    `json:"newer"`
	Pairs elo.Pairs `json:"pairs"`
	elo.Estimate
	// SpeedRatio is the newer one's speed over the older one's, if they were given equal time.
	SpeedRatio float64 `json:"speed_ratio,omitempty"`
}

// Text gives the newer commit's Elo, or its score if every pair ended alike.
func (m Match) Text() string {
	if m.Elo == nil {
		return fmt.Sprintf("a score of %.2f", m.Score)
	}
	return m.EloText() + " Elo"
}

// Loss returns the match of the blamed commit against the build before it, if there is one.
func (r Result) Loss() (loss Match, found bool) {
	for _, m := range r.Matches { // They are sorted by the older commit, so the last is the nearest.
		if m.Newer == r.Commit {
			loss, found = m, true
		}
	}
	return loss, found
}
