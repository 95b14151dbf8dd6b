// Package activity is what a run tells other processes of the stages that it is computing.
package activity

import (
	"math"
	"slices"
	"time"
)

// Version is that of the format.
const Version = 1

// A Run is one process's build.
type Run struct {
	Version int       `json:"version"`
	Command string    `json:"command"`
	Process int       `json:"process"`
	Began   time.Time `json:"began"`
	// Stages are computing, or waiting for another run.
	Stages []*Stage `json:"stages"`
}

// A Stage is the progress of one stage.
type Stage struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
	Notice string `json:"notice,omitempty"`
	// Total is 0 if it is unknown.
	Unit  string `json:"unit"`
	Done  int64  `json:"done"`
	Total int64  `json:"total"`
	// From is how much was done at the time Since, from which a rate is measured.
	From  int64     `json:"from"`
	Since time.Time `json:"since"`
	// Standing is a few words, such as the score of a match.
	Standing string   `json:"standing,omitempty"`
	Curves   []*Curve `json:"curves,omitempty"`
}

// A Curve is a figure as it has gone so far.
type Curve struct {
	Name string `json:"name"`
	// Points each hold a count of Unit and the value then. They are evenly spread, and end with the latest.
	Unit   string       `json:"unit"`
	Points [][2]float64 `json:"points"`
	// read counts the readings, of which one in every 1<<halvings is kept.
	read, halvings int
}

// These keep the file small however long the run.
const mostCurves, mostPoints = 12, 128

// Stage returns the stage of that name, which it adds if need be.
func (r *Run) Stage(name string) *Stage {
	for _, s := range r.Stages {
		if s.Name == name {
			return s
		}
	}
	s := &Stage{Name: name, Since: time.Now()}
	r.Stages = append(r.Stages, s)
	return s
}

// Finish forgets a stage.
func (r *Run) Finish(name string) {
	r.Stages = slices.DeleteFunc(r.Stages, func(s *Stage) bool { return s.Name == name })
}

// Start ends any wait.
func (s *Stage) Start(reason string) { *s = Stage{Name: s.Name, Reason: reason, Since: time.Now()} }

// settling is how long stored work may take to be counted. It comes in a rush, and says nothing of the rate.
const settling = 300 * time.Millisecond

// Advance records progress. Another unit, or a step back, begins a new measurement.
func (s *Stage) Advance(unit string, done, total int64) {
	if unit != s.Unit || done < s.Done {
		s.Since = time.Now()
	}
	if time.Since(s.Since) < settling {
		s.From = done
	}
	s.Unit, s.Done, s.Total = unit, done, total
}

// Read adds a point to a curve, unless it is not finite or there are too many curves.
func (s *Stage) Read(name string, value float64, after int, unit string) {
	at := slices.IndexFunc(s.Curves, func(c *Curve) bool { return c.Name == name })
	if math.IsNaN(value) || math.IsInf(value, 0) || at < 0 && len(s.Curves) == mostCurves {
		return
	} else if at < 0 {
		at, s.Curves = len(s.Curves), append(s.Curves, &Curve{Name: name, Unit: unit})
	}
	c := s.Curves[at]
	// The latest point makes way unless it is one to keep.
	if c.read > 0 && (c.read-1)%(1<<c.halvings) != 0 {
		c.Points = c.Points[:len(c.Points)-1]
	}
	if len(c.Points) == mostPoints {
		for i := range mostPoints / 2 {
			c.Points[i] = c.Points[2*i]
		}
		c.Points, c.halvings = c.Points[:mostPoints/2], c.halvings+1
	}
	c.Points, c.read = append(c.Points, [2]float64{float64(after), value}), c.read+1
}

// Rate returns the units done in a second, or 0 until that is known.
func (s *Stage) Rate(now time.Time) float64 {
	elapsed := now.Sub(s.Since) - settling
	if s.Done <= s.From || elapsed <= 0 {
		return 0
	}
	return float64(s.Done-s.From) / elapsed.Seconds()
}
