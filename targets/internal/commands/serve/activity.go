package serve

// This file says what is being built, whether a page or a terminal asked for it.

import (
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/activity"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
)

type activityView struct {
	Jobs   []job      `json:"jobs"`
	Stages []progress `json:"stages"`
}

type progress struct {
	*activity.Stage
	// Text gives the amount done, the rate and the time left, as far as they are known.
	Text string `json:"text"`
	// Elsewhere names the process, if it is not this server.
	Elsewhere string `json:"elsewhere,omitempty"`
}

func (s *server) activity(*http.Request) (activityView, error) {
	view := activityView{Jobs: s.jobs.snapshot(), Stages: []progress{}}
	for _, run := range s.newCall().Workspace.Runs() {
		for _, stage := range run.Stages {
			p := progress{Stage: stage, Text: paceText(stage, time.Now())}
			if run.Process != os.Getpid() {
				p.Elsewhere = fmt.Sprintf("%s, process %d", run.Command, run.Process)
			}
			view.Stages = append(view.Stages, p)
		}
	}
	return view, nil
}

func paceText(stage *activity.Stage, now time.Time) string {
	if stage.Done == 0 {
		return "for " + terminal.Duration(max(0, now.Sub(stage.Since)))
	}
	return terminal.Pace(stage.Unit, stage.Done, stage.Total, stage.Rate(now))
}
