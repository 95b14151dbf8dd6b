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
	Limit     string `json:"limit"`
	Passed    bool   `json:"passed"`
	Reason    string `json:"reason"` // why it passed or did not
	Wins      int    `json:"wins"`
	Draws     int    `json:"draws"`
	Losses    int    `json:"losses"`
	Pairs     Pairs  `json:"pairs"`
	Estimate
	SPRT *Trial `json:"sprt,omitempty"`

	CandidateForfeits Forfeits `json:"candidate_forfeits"`
	BaselineForfeits  Forfeits `json:"baseline_forfeits"`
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
	m.Estimate = m.Pairs.Estimate()
	if test.On() {
		trial := test.Try(m.Pairs)
		m.SPRT = &trial
	}
	m.Passed, m.Reason = m.verdict()
}

// Decided reports whether an SPRT has ended the match.
func (m *Match) Decided() bool { return m.SPRT != nil && m.SPRT.Decision != Undecided }

func (m *Match) verdict() (passed bool, reason string) {
	passed = m.Pairs.Passes()
	switch {
	case m.Decided():
		return m.SPRT.Decision == Accepted, fmt.Sprintf("the SPRT %s the change after %d pairs", m.SPRT.Decision, m.Pairs.Total())
	case m.Lower95 != nil && passed:
		return true, fmt.Sprintf("LOWER95 is %.4f, at least 0.5", *m.Lower95)
	case m.Lower95 != nil:
		return false, fmt.Sprintf("LOWER95 is %.4f, below 0.5", *m.Lower95)
	case passed:
		return true, fmt.Sprintf("a clean sweep of %d pairs", m.Pairs.Total())
	case m.Score > 0.5:
		return false, fmt.Sprintf("a clean sweep needs at least %d pairs", minSweep)
	case m.Score < 0.5:
		return false, "every pair was lost"
	default:
		return false, "every pair was level, so nothing tells the two apart"
	}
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
