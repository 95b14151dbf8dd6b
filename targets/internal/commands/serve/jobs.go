package serve

// This file runs the commands that pages ask for.

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/proc"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

// passedFlags are those of serve itself that go with every command.
var passedFlags = [...]string{"directory", "jobs", "pgn", "seed", "executor", "set"}

// words returns a command line. Its own flags come after serve's, and so win.
func (s *server) words(target string, rest ...string) []string {
	words := []string{target}
	for _, name := range passedFlags {
		for _, value := range s.origin.Flags[name] {
			words = append(words, "--"+name, value)
		}
	}
	return append(words, rest...)
}

func (s *server) execute(ctx context.Context, words []string, stdout, stderr io.Writer) error {
	return s.dispatch(ctx, &call.Call{Registry: s.origin.Registry, GoStages: s.origin.GoStages, Out: stdout, Stdout: stdout, Stderr: stderr}, words)
}

// executeBuild runs a build. Its error gives the cause with each stage that failed, which the log has only among much else.
func (s *server) executeBuild(ctx context.Context, words []string, log io.Writer) error {
	var text bytes.Buffer
	err := s.execute(ctx, append(slices.Clip(words), "--json"), &text, log)
	var report call.BuildReport
	_ = json.Unmarshal(text.Bytes(), &report) // A call that is refused prints none.
	var causes []error
	for _, stage := range report.Stages {
		if stage.Error != "" {
			causes = append(causes, fmt.Errorf("%s: %s", stage.Name, stage.Error))
		}
	}
	return cmp.Or(errors.Join(causes...), err)
}

// The states of a job.
const (
	running  = "running"
	stopping = "stopping"
	stopped  = "stopped"
	failed   = "failed"
	done     = "done"
)

// A job is a command that goes on after its request.
type job struct {
	ID      int    `json:"id"`
	Target  string `json:"target"`
	Command string `json:"command"`
	State   string `json:"state"`
	Error   string `json:"error,omitempty"`
	// Engines is how many search each position of a book, if its page has asked for a search.
	Engines int `json:"engines,omitempty"`
	// Log is the end of what a terminal would have shown.
	Log  string `json:"log"`
	Took string `json:"took,omitempty"`

	// afterwards, which may be nil, runs before the job counts as ended.
	afterwards   func(failed bool)
	log          *proc.Tail
	stop         context.CancelFunc
	over         chan struct{}
	began, ended time.Time
}

func (j *job) active() bool { return j.ended.IsZero() }

type jobs struct {
	mutex sync.Mutex
	// list has those that are active and the latest few others, the oldest first.
	list    []*job
	count   int
	running sync.WaitGroup
}

const mostJobs = 8

// start returns the job that is running the same command already, if there is one, as after a double click.
func (s *server) start(ctx context.Context, asked job, words []string) job {
	all := &s.jobs
	all.mutex.Lock()
	defer all.mutex.Unlock()
	command := call.CommandLine(words...)
	if i := slices.IndexFunc(all.list, func(j *job) bool { return j.State == running && j.Command == command }); i >= 0 {
		return *all.list[i]
	} else if s.ctx.Err() != nil {
		return job{Target: asked.Target, Command: command, State: stopped}
	}
	if i := slices.IndexFunc(all.list, func(j *job) bool { return !j.active() }); i >= 0 && len(all.list) >= mostJobs {
		all.list = slices.Delete(all.list, i, i+1)
	}
	all.count++
	ctx, stop := context.WithCancel(ctx)
	j := &asked
	j.ID, j.Command, j.State = all.count, command, running
	j.log, j.stop, j.over, j.began = &proc.Tail{}, stop, make(chan struct{}), time.Now()
	all.list = append(all.list, j)
	all.running.Go(func() {
		defer close(j.over)
		defer stop()
		err := s.executeBuild(ctx, words, io.MultiWriter(j.log, s.origin.Stderr))
		if j.afterwards != nil {
			j.afterwards(err != nil && ctx.Err() == nil)
		}
		s.surveys.forget()
		all.mutex.Lock()
		defer all.mutex.Unlock()
		j.ended, j.Took = time.Now(), terminal.Duration(time.Since(j.began))
		switch {
		case err == nil:
			j.State = done
		case ctx.Err() != nil:
			j.State = stopped
		default:
			j.State, j.Error = failed, err.Error()
		}
	})
	return *j
}

// wait returns once all have ended. Taking the lock lets a start that is under way finish first.
func (all *jobs) wait() {
	all.snapshot()
	all.running.Wait()
}

func (all *jobs) snapshot() []job {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	list := make([]job, len(all.list))
	for i, j := range all.list {
		list[i] = *j
		list[i].Log = j.log.String()
	}
	return list
}

type buildOrder struct {
	Target string `json:"target"`
}

// build takes only the name of something that can be built, and so neither a flag nor a command such as clean.
func (s *server) build(_ *http.Request, o buildOrder) (job, error) {
	s.surveys.forget()
	// A stage of the graph is brought up to date with the flags that it was built with.
	if survey, err := s.survey(); err == nil {
		if stage, _ := survey.Stage(o.Target); len(stage.Words) > 0 {
			return s.start(s.ctx, job{Target: o.Target}, s.words(stage.Words[0], stage.Words[1:]...)), nil
		}
	}
	p, err := s.newCall().Plan(o.Target)
	if err == nil && !slices.Contains(p.TargetNames(), o.Target) {
		err = fmt.Errorf("%s is neither a target of this workspace nor a stage of its graph", o.Target)
	}
	if err != nil {
		return job{Target: o.Target, State: failed, Error: err.Error()}, nil
	}
	return s.start(s.ctx, job{Target: o.Target}, s.words(o.Target)), nil
}

type stopOrder struct {
	ID int `json:"id"`
}

func (s *server) stop(_ *http.Request, o stopOrder) (struct{}, error) {
	s.jobs.mutex.Lock()
	defer s.jobs.mutex.Unlock()
	i := slices.IndexFunc(s.jobs.list, func(j *job) bool { return j.ID == o.ID })
	if i < 0 {
		return struct{}{}, fmt.Errorf("there is no build %d", o.ID)
	}
	if j := s.jobs.list[i]; j.active() {
		j.State = stopping
		j.stop()
	}
	return struct{}{}, nil
}
