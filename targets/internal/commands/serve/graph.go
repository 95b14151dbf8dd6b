package serve

// This file gives the state of every stage.

import (
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/experiment"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/declare"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// surveyPause is the least time between two looks at the workspace, however many tabs ask. With none open, there are no looks.
const surveyPause = 300 * time.Millisecond

// surveys holds the latest look.
type surveys struct {
	mutex  sync.Mutex
	latest *declare.Survey
	err    error
	until  time.Time
}

func (c *surveys) forget() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.until = time.Time{}
}

func (s *server) survey() (*declare.Survey, error) {
	c := &s.surveys
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if began := time.Now(); began.After(c.until) {
		var p *plan.Plan
		p, c.err = s.newCall().NewPlan()
		if c.err == nil {
			c.latest, c.err = declare.TakeSurvey(s.ctx, p, s.runningStages()...)
		}
		// Where looking is slow, it still leaves most of a core to builds.
		c.until = time.Now().Add(max(surveyPause, time.Since(began)))
	}
	return c.latest, c.err
}

// runningStages names what is being built, by a page or a terminal.
func (s *server) runningStages() []string {
	var names []string
	for _, run := range s.newCall().Workspace.Runs() {
		for _, stage := range run.Stages {
			names = append(names, stage.Name)
		}
	}
	for _, j := range s.jobs.snapshot() {
		if j.active() {
			names = append(names, j.Target)
		}
	}
	return names
}

type graphView struct {
	Workspace string `json:"workspace"`
	// Problem says why there is no graph, as when the configuration is half edited.
	Problem string   `json:"problem,omitempty"`
	Stages  []vertex `json:"stages"`
	Targets []string `json:"targets"`
	// Flags are those that follow a target in its command.
	Flags string `json:"flags"`
}

type vertex struct {
	Name   string   `json:"name"`
	State  string   `json:"state"`
	Reason string   `json:"reason"`
	Causes []string `json:"causes"`
	Error  string   `json:"error,omitempty"`
	Needs  []string `json:"needs"`
	// Command is empty for a stage that cannot be built from here.
	Command string `json:"command,omitempty"`
	// Cost is the seconds that bringing it up to date is likely to take, and Time says that, or what it took.
	Cost float64 `json:"cost"`
	Time string  `json:"time,omitempty"`
	// Build changes whenever its files are from another build.
	Build string `json:"build,omitempty"`
	// Result is the figure and verdict of the files in place, if the target has them.
	Result *experiment.Headline `json:"result,omitempty"`
	// Applied marks a tune whose patch is in the engine's sources.
	Applied bool `json:"applied,omitempty"`
}

func (s *server) graph(*http.Request) (graphView, error) {
	view := graphView{Workspace: filepath.Base(s.folders[0]), Stages: []vertex{}, Targets: []string{}}
	view.Flags = call.CommandLine(s.words("all")...)[len("kingmaker all"):]
	survey, err := s.survey()
	if err != nil {
		view.Problem = err.Error()
		return view, nil
	}
	for _, stage := range survey.Stages {
		view.Stages = append(view.Stages, s.vertex(stage))
	}
	// One that cannot be declared without its flags still gets a card while it runs.
	for _, name := range s.runningStages() {
		if name != plan.AllTarget && !slices.ContainsFunc(view.Stages, func(v vertex) bool { return v.Name == name }) {
			view.Stages = append(view.Stages, vertex{Name: name, State: running, Causes: []string{}, Needs: []string{}})
		}
	}
	view.Targets = slices.Sorted(slices.Values(survey.TargetNames()))
	return view, nil
}

func (s *server) vertex(stage declare.SurveyedStage) vertex {
	v := vertex{
		Name: stage.Name, State: stage.State, Reason: stage.Reason, Error: stage.Error, Cost: stage.Cost, Applied: stage.Applied,
		Causes: append([]string{}, stage.Lineage.Causes...), Needs: append([]string{}, stage.Needs...),
	}
	if stage.Cost > 0 {
		v.Time = "its last build took " + call.Seconds(stage.Cost)
	}
	if len(stage.Words) > 0 {
		v.Command = call.CommandLine(s.words(stage.Words[0], stage.Words[1:]...)...)
	}
	if m := stage.Manifest; m != nil {
		v.Build = m.Key.String() + " " + m.Started.String()
		v.Result = s.headline(m)
		if v.Time == "" {
			v.Time = "took " + call.Seconds(m.Seconds)
		}
	}
	return v
}

// headline is nil for a stage that is no result, or whose file cannot be read.
func (s *server) headline(m *manifest.Manifest) *experiment.Headline {
	c := s.newCall()
	t, _ := c.Registry.Target(m.Stage)
	if t == nil || t.Headline == nil || m.Target != "" && m.Target != m.Stage {
		return nil
	}
	headline, err := t.Headline(c, artifacts.Outcome{Name: m.Stage, Manifest: m, Findings: m.Findings})
	if err != nil {
		return nil
	}
	return &headline
}
