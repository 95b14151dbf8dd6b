package elo

// This file defines gate.json, and how a match is put into words.

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Version is that of the result file's format.
const Version = 1

// A Match is the gate's result. Every figure is from the candidate's side.
type Match struct {
	Version   int    `json:"version"`
	Candidate string `json:"candidate"`
	Baseline  string `json:"baseline"`
	// The commits are those that last changed each side's sources. One ends in + if the side had uncommitted changes too.
	CandidateCommit string `json:"candidate_commit,omitempty"`
	BaselineCommit  string `json:"baseline_commit,omitempty"`

	Limit  string `json:"limit"`
	Passed bool   `json:"passed"`
	Reason string `json:"reason"` // why it passed or did not
	Wins   int    `json:"wins"`
	Draws  int    `json:"draws"`
	Losses int    `json:"losses"`
	Pairs  Pairs  `json:"pairs"`
	Estimate
	// Chance is how often an equal engine leads by as much. Worse says that the candidate
	// is shown to be the weaker. MorePairs is about how many more would tell, or else 0.
	Chance    float64 `json:"chance"`
	Worse     bool    `json:"worse"`
	MorePairs int     `json:"more_pairs"`
	SPRT      *Trial  `json:"sprt,omitempty"`
	Bench     *Bench  `json:"bench,omitempty"`
	Speed     *Speed  `json:"speed,omitempty"`

	CandidateForfeits Forfeits `json:"candidate_forfeits"`
	BaselineForfeits  Forfeits `json:"baseline_forfeits"`
}

// Speed says how the sides were given equal time.
type Speed struct {
	// Ratio is the candidate's speed over the baseline's, or 1 if they are within noise.
	Ratio          float64 `json:"ratio"`
	CandidateNodes int64   `json:"candidate_nodes"`
	BaselineNodes  int64   `json:"baseline_nodes"`
}

// SpeedText puts a candidate's speed over its baseline's into words.
func SpeedText(ratio float64) string {
	switch {
	case ratio < 1:
		return fmt.Sprintf("the candidate is %.1f times slower", 1/ratio)
	case ratio > 1:
		return fmt.Sprintf("the candidate is %.1f times faster", ratio)
	}
	return "the two are equally fast, within noise"
}

// Bench holds the node counts of the sides' own benchmarks, with 0 for one that has none.
type Bench struct {
	Candidate int64 `json:"candidate"`
	Baseline  int64 `json:"baseline"`
	// OtherOptions says that the sides differ in something that a benchmark is not given.
	OtherOptions bool `json:"other_options"`
}

// Alike reports whether the sides seem to search the same nodes, and so to differ only in speed.
func (b Bench) Alike() bool { return b.Candidate == b.Baseline && !b.OtherOptions }

func (b Bench) String() string {
	count := func(nodes int64) string {
		if nodes == 0 {
			return "none"
		}
		return fmt.Sprint(nodes)
	}
	switch {
	case b.Alike():
		return count(b.Candidate) + " for both: they search alike, and only a clock can tell them apart"
	case b.Candidate == b.Baseline:
		return count(b.Candidate) + " for both, which leaves out their options"
	}
	return count(b.Candidate) + " against " + count(b.Baseline)
}

// Forfeits counts the games that an engine lost by failing.
type Forfeits struct {
	IllegalMoves int `json:"illegal_moves"`
	Crashes      int `json:"crashes"`
	Timeouts     int `json:"timeouts"`
}

// Total returns the number of games forfeited.
func (f Forfeits) Total() int { return f.IllegalMoves + f.Crashes + f.Timeouts }

// ReadMatch parses a result file.
func ReadMatch(data []byte) (Match, error) {
	var m Match
	if err := json.Unmarshal(data, &m); err != nil {
		return m, fmt.Errorf("reading a match result: %w", err)
	}
	if m.Version != Version {
		return m, fmt.Errorf("the match result has format %d, and this Kingmaker reads format %d", m.Version, Version)
	}
	return m, nil
}

// Add counts a pair, given the candidate's half-points (0, 1 or 2) in its two
// games, and judges the match as it then stands.
func (m *Match) Add(first, second int, test SPRT) {
	for _, halves := range []int{first, second} {
		*[]*int{&m.Losses, &m.Draws, &m.Wins}[halves]++
	}
	m.Pairs[first+second]++
	m.Estimate, m.Chance = m.Pairs.Estimate(), m.Pairs.Chance()
	if test.On() {
		trial := test.Try(m.Pairs)
		m.SPRT = &trial
	}
	m.Passed, m.Worse, m.MorePairs = false, false, 0
	if m.SPRT != nil {
		m.judgeTrial()
	} else {
		m.judge()
	}
}

// Decided reports whether an SPRT has ended the match.
func (m *Match) Decided() bool { return m.SPRT != nil && m.SPRT.Decision != Undecided }

// judgeTrial passes only what the SPRT accepts. A second way to pass, once the
// pairs have run out, would add its risk to the test's.
func (m *Match) judgeTrial() {
	if m.Decided() {
		m.Passed = m.SPRT.Decision == Accepted
		m.Reason = fmt.Sprintf("the SPRT %s the change after %d pairs", m.SPRT.Decision, m.Pairs.Total())
		return
	}
	m.MorePairs = m.SPRT.toTell(m.Pairs)
	m.Reason = fmt.Sprintf("the SPRT has not decided, and needs about %s", morePairs(m.MorePairs))
}

func (m *Match) judge() {
	p := m.Pairs
	switch {
	case p.Passes():
		m.Passed, m.Reason = true, "an equal engine leads by as much "+howOften(m.Chance)
	case p.mirrored().Passes():
		m.Worse, m.Reason = true, "it is worse: an equal engine trails by as much "+howOften(p.mirrored().Chance())
	case p.lead() > 0:
		m.MorePairs = p.toTell()
		m.Reason = fmt.Sprintf("an equal engine leads by as much %s; if the lead holds, about %s would show it", howOften(m.Chance), morePairs(m.MorePairs))
	case p.lead() < 0:
		m.MorePairs = p.toTell()
		m.Reason = fmt.Sprintf("it trails, which may be chance; at this score, about %s would show it to be worse", morePairs(m.MorePairs))
	case m.EloError != nil:
		m.MorePairs = roughly(3 * float64(p.Total()))
		m.Reason = fmt.Sprintf("the score is level; about %s would show a difference of %.1f Elo", morePairs(m.MorePairs), *m.EloError/2)
	case p.unlevel() > 0:
		m.MorePairs = roughly(float64(minPairs*p.Total()) / float64(p.unlevel()))
		m.Reason = fmt.Sprintf("the score is level; even a large gain would take about %s to show", morePairs(m.MorePairs))
	default:
		m.Reason = "every pair was level, so nothing tells the two apart"
	}
}

func howOften(chance float64) string {
	if chance < 0.001 {
		return "under 0.1% of the time"
	}
	return fmt.Sprintf("%.1f%% of the time", 100*chance)
}

func morePairs(n int) string {
	if n == 1 {
		return "1 more pair"
	}
	return fmt.Sprintf("%d more pairs", n)
}

// EloText returns the Elo difference with its error, or "" if there is none.
func (e Estimate) EloText() string {
	switch {
	case e.Elo == nil:
		return ""
	case e.EloError == nil:
		return fmt.Sprintf("%+.1f", *e.Elo)
	}
	return fmt.Sprintf("%+.1f ± %.1f", *e.Elo, *e.EloError)
}

// Standing returns the state of the match in a few words.
func (m *Match) Standing() string {
	parts := []string{fmt.Sprintf("+%d =%d -%d", m.Wins, m.Draws, m.Losses)}
	if text := m.EloText(); text != "" {
		parts = append(parts, "Elo "+text)
	}
	if m.SPRT != nil {
		parts = append(parts, fmt.Sprintf("LLR %.2f (%.2f, %.2f)", m.SPRT.LLR, m.SPRT.Lower, m.SPRT.Upper))
	} else if m.Lower95 != nil {
		parts = append(parts, fmt.Sprintf("LOWER95 %.3f", *m.Lower95))
	}
	return strings.Join(parts, ", ")
}
