// Package talk runs chess engines and asks them for searches, static scores and
// dumps of evaluation terms, over UCI or xboard.
//
// A recipe holds Settings in its parameters and its tasks' arguments, gives its
// batch the settings' Role in Uses and Processes as Limit, and calls Open in its
// shard function. An engine starts only when an answer is not remembered.
package talk

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// The protocols. With neither, an engine that refuses `uci` is tried with xboard.
const (
	UCI    = "uci"
	Xboard = "xboard"
)

// When to start a new process, for engines that remember earlier searches.
const (
	RestartEachPosition = "position"
	RestartEachGame     = "game" // an independent search counts as a game
)

// Home stands for the engine's working folder in arguments, options, start-up
// lines and the environment, so that no absolute path enters a key.
const Home = "{home}"

// NamedDir is the folder under Home for files that the engine is given the path
// of. Any other file is one that it expects beside its binary.
const NamedDir = ".named"

// Settings say how to run one engine. Declarations fill them in.
type Settings struct {
	Name string `from:"name" json:"name"`
	// Role is the stage's input that holds the binary and then the engine's
	// files, each named by its path under Home.
	Role     string            `from:"role" json:"role"`
	Protocol string            `from:"protocol" json:"protocol,omitempty"`
	Args     []string          `from:"args" json:"args,omitempty"`
	Env      map[string]string `from:"env" json:"env,omitempty"`
	Options  map[string]string `from:"options" json:"options,omitempty"`
	Startup  []string          `from:"startup" json:"startup,omitempty"`
	Restart  string            `from:"restart" json:"restart,omitempty"`

	// Only a stage that dumps, or takes static scores, has these filled in.
	Dump Dialogue `from:"dump" json:"dump,omitzero"`
	Eval Dialogue `from:"eval" json:"eval,omitzero"`

	// The time-outs are in seconds. Zero stands for the default.
	Timeout       float64 `from:"timeout" hash:"-" json:"timeout,omitempty"`
	SearchTimeout float64 `from:"search_timeout" hash:"-" json:"search_timeout,omitempty"`
	MaxProcesses  int     `from:"max_processes" hash:"-" json:"max_processes,omitempty"`
}

// Processes is how many copies of the engine may run at once on jobs cores.
func (s Settings) Processes(jobs int) int {
	return cmp.Or(s.MaxProcesses, max(1, jobs/s.threads()))
}

// Unrepeatable says why the same search may give another answer, for
// Job.NotRepeatable. It is empty if there is no reason.
func (s Settings) Unrepeatable(limit Limit) string {
	switch {
	case limit.Timed():
		return s.Name + " searches for a time"
	case s.threads() > 1:
		return fmt.Sprintf("%s searches on %d threads", s.Name, s.threads())
	}
	return ""
}

func (s Settings) threads() int {
	threads, _ := strconv.Atoi(cmp.Or(s.option("Threads"), s.option("cores")))
	return max(1, threads)
}

// option ignores case, as UCI does.
func (s Settings) option(name string) string {
	for key, value := range s.Options {
		if strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

func (s Settings) replyTimeout() time.Duration  { return seconds(cmp.Or(s.Timeout, 30)) }
func (s Settings) searchTimeout() time.Duration { return seconds(cmp.Or(s.SearchTimeout, 600)) }

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
