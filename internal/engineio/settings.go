// Package engineio runs chess engines and asks them for searches, static scores and
// dumps of evaluation terms, over UCI or xboard.
//
// A recipe holds Settings in its parameters and its tasks' arguments, gives its
// batch the settings' Role in Uses and Processes as Limit, and calls Open in its
// shard function. An engine starts only when an answer is not remembered.
package engineio

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/recipe"
)

// The protocols. With neither, an engine that refuses `uci` is tried with xboard.
const (
	UCI    = "uci"
	Xboard = "xboard"
)

// DialogueVersion is in the keys of all stored answers and games. Raise it only when
// a change to what engines are told, or to how their replies are read, makes those wrong.
const DialogueVersion = 0

// When to start a new process, for engines that remember earlier searches.
const (
	RestartEachPosition = "position"
	RestartEachGame     = "game" // an independent search counts as a game
)

// Home stands for the engine's working folder in arguments, options, start-up
// lines and the environment, so that no absolute path enters a key.
const Home = "{home}"

// NamedDir is the folder under Home for files that the engine is given the path
// of, which may therefore stay where they are. Any other file is one that it
// expects beside its binary.
const NamedDir = ".named"

// CopiedDir is NamedDir for files that the engine might write to, and so gets a copy of.
const CopiedDir = ".copied"

// BuiltDir holds the files that a build keeps with its binary, and that binary again. They go in Home itself.
const BuiltDir = ".built"

// Settings say how to run one engine. Declarations fill them in.
type Settings struct {
	Name string `hash:"label" json:"name"`
	// Role is the stage's input that holds the binary and then the engine's
	// files, each named by its path under Home.
	Role     string            `hash:"label" json:"role"`
	Protocol string            `json:"protocol,omitempty"`
	Args     []string          `json:"args,omitempty"`
	Env      map[string]string `json:"env,omitempty"`
	Options  map[string]string `json:"options,omitempty"`
	Startup  []string          `json:"startup,omitempty"`
	Restart  string            `json:"restart,omitempty"`
	// ScoreSide is "white", "mover", or "" to go by the protocol and a trial.
	ScoreSide string `json:"score_side,omitempty"`

	// ShortHistory sends a UCI engine only the moves since the last capture or pawn move, which are all that can repeat.
	// Many small engines take longer to read a whole game than to search it quickly.
	ShortHistory bool `json:"short_history,omitempty"`

	// Only a stage that dumps, or takes static scores, has these filled in.
	Dump Dialogue `json:"dump,omitzero"`
	Eval Dialogue `json:"eval,omitzero"`

	// The time-outs are in seconds. Zero stands for the default. They shape
	// only the outputs of a recipe that goes on after one has run out.
	Timeout       float64 `hash:"-timeouts" json:"timeout,omitempty"`
	SearchTimeout float64 `hash:"-timeouts" json:"search_timeout,omitempty"`
	MaxProcesses  int     `hash:"-" json:"max_processes,omitempty"`

	// Unwatched is the user's observe = false.
	Unwatched bool `hash:"-" json:"unwatched,omitempty"`

	// LogDir, if set, is a folder that gets the dialogue of each process.
	LogDir string `hash:"-" json:"log_dir,omitempty"`

	// MayScoreZero accepts an engine that scores every position 0, unless it complains of its network.
	MayScoreZero bool `hash:"-" json:"may_score_zero,omitempty"`

	// Forget stores no more answers. See Asking.
	Forget bool `hash:"-" json:"forget,omitempty"`
}

// mostRemembered bounds memory, as every remembered answer is held in it.
const mostRemembered = 1 << 20

// Asking returns the settings for a stage that may ask about so many positions.
// If they are too many to remember one by one, only whole shards are reused.
func (s Settings) Asking(positions int64) Settings {
	s.Forget = positions > mostRemembered
	return s
}

// Processes is how many copies of the engine may run at once on jobs cores.
func (s Settings) Processes(jobs int) int {
	return cmp.Or(s.MaxProcesses, max(1, jobs/s.Threads()))
}

// RunIn makes the engine one that the batch's shards run, on so many jobs and with that limit, which may be none.
func (s Settings) RunIn(batch *recipe.Batch, jobs int, limit Limit) {
	batch.Uses = append(batch.Uses, s.Role)
	batch.Limit = min(s.Processes(jobs), cmp.Or(batch.Limit, s.Processes(jobs)))
	batch.Cores = max(batch.Cores, s.Threads())
	batch.Timed = batch.Timed || limit.Timed()
}

// NoteUnrepeatable marks the job as not repeatable, if searches with the limit are not. It reports whether it did.
func (s Settings) NoteUnrepeatable(job recipe.Job, limit Limit) bool {
	reason := s.Unrepeatable(limit)
	if reason != "" {
		job.NotRepeatable(reason)
	}
	return reason != ""
}

// Unrepeatable says why the same search may give another answer, for
// Job.NotRepeatable. It is empty if there is no reason.
func (s Settings) Unrepeatable(limit Limit) string {
	switch {
	case limit.Timed():
		return s.Name + " searches for a time"
	case limit.SoftNodes > 0:
		return s.Name + " is stopped at a soft limit, and how far it has gone by then depends on timing"
	case s.Threads() > 1:
		return fmt.Sprintf("%s searches on %d threads", s.Name, s.Threads())
	}
	return ""
}

// Fingerprint holds the settings that can change the answer to a search. With
// the content of the Role's files, it is the engine's key.
func (s Settings) Fingerprint() string {
	return fmt.Sprintf("%q %q %q %q %q %q", s.Protocol, s.Args, s.Env, s.Options, s.Startup, s.Restart) + s.ScoreSide
}

// Threads is how many the engine searches with.
func (s Settings) Threads() int {
	threads, _ := strconv.Atoi(cmp.Or(s.option("Threads"), s.option("cores")))
	return max(1, threads)
}

// HasOption reports whether the settings give the option a value.
func (s Settings) HasOption(name string) bool { return s.option(name) != "" }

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
