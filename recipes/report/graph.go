// The graph of stages, drawn a row for each as version control draws a history.
// Unlike boxes in layers, that fits a phone whatever the number of stages.

package report

import (
	"math"
	"slices"
)

const laneWidth = 14

type graph struct {
	Width   int
	Rows    []graphRow
	Seconds float64
}

// A graphRow holds the x of the lanes around one stage's dot.
type graphRow struct {
	*stage
	Dot     int
	Through []int // lanes that go on below the row, and came from above it
	From    []int // lanes that lead into the dot
	Onward  bool  // a later stage needs this one
	Time    float64
}

func drawGraph(stages []*stage) graph {
	var g graph
	longest := 0.0
	lastUse := map[string]int{}
	for i, s := range stages {
		for _, name := range s.Needs {
			lastUse[name] = i
		}
		if s.Manifest != nil {
			longest, g.Seconds = max(longest, s.Manifest.Seconds), g.Seconds+s.Manifest.Seconds
		}
	}
	var lanes []string // the stage whose line runs in each, or ""
	x := func(lane int) int { return lane*laneWidth + laneWidth/2 }
	for i, s := range stages {
		row, own := graphRow{stage: s, Onward: lastUse[s.Name] > i}, -1
		for lane, name := range lanes {
			if slices.Contains(s.Needs, name) {
				row.From = append(row.From, x(lane))
			}
			if name != "" && lastUse[name] > i {
				row.Through = append(row.Through, x(lane))
			} else {
				lanes[lane] = ""
				if own < 0 || name != "" && !slices.Contains(row.From, x(own)) {
					own = lane // A line that ends here is the best one to continue.
				}
			}
		}
		if own < 0 {
			own, lanes = len(lanes), append(lanes, "")
		}
		row.Dot = x(own)
		if row.Onward {
			lanes[own] = s.Name
		}
		if s.Manifest != nil {
			row.Time = math.Round(100 * share(s.Manifest.Seconds, longest))
		}
		g.Rows = append(g.Rows, row)
	}
	g.Width = len(lanes) * laneWidth
	return g
}
