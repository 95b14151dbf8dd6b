// What a reader must know before trusting a result, said where the result is shown.

package report

import (
	"slices"
	"strings"
)

// A mark says what is amiss with a stage.
type mark struct {
	Stage, State, Reason string
	Outdated, Applied    bool
	// Causes are the first few, each as a chain from the stage.
	Causes     []string
	MoreCauses int
	// Command is empty for a stage that was built from flags alone.
	Command  string
	Warnings []string
}

const mostCauses = 3

func (s *stage) outdated() bool {
	return !slices.Contains([]string{"fresh", "built", "frozen"}, s.State) && !s.Applied
}

// Mark is all zero for a fresh stage with no warning.
func (s *stage) Mark() (m mark) {
	if s.Manifest != nil {
		m.Warnings = s.Manifest.Warnings
	}
	m.Applied = s.Applied
	if s.State == "fresh" || s.Applied {
		return m
	}
	m.Stage, m.State, m.Reason, m.Outdated, m.Command = s.Name, s.State, s.Reason, s.outdated(), s.Lineage.Command
	if s.State == "failed" {
		return m // Its error matters more than why it ran.
	}
	for _, cause := range s.Lineage.Causes {
		if len(m.Causes) < mostCauses {
			m.Causes = append(m.Causes, strings.TrimPrefix(cause, s.Name+" ← "))
		} else {
			m.MoreCauses++
		}
	}
	return m
}

// Tone is the class of a verdict, which loses its colour once it is out of date.
func (m mark) Tone(current string) string {
	if m.Outdated {
		return "stale"
	}
	return current
}

// of makes a tile say so if its stage is out of date, or has been applied.
func (t tile) of(s *stage) tile {
	if s.Applied {
		t.Label += ", applied"
	}
	if s.outdated() {
		t.Label, t.Tone = t.Label+", but out of date", "stale"
	}
	return t
}

// Mark is that of the study's last stage.
func (v *studyView) Mark() mark { return v.last.Mark() }

// Absent lists the stages that would otherwise leave no trace among the results: those that failed, and those whose files were deleted.
func (p *page) Absent() (marks []mark) {
	for _, row := range p.Graph.Rows {
		if row.State == "failed" || row.Manifest == nil && row.outdated() && strings.HasSuffix(row.Reason, " is missing") {
			m := row.Mark()
			m.Warnings = nil
			marks = append(marks, m)
		}
	}
	return marks
}
