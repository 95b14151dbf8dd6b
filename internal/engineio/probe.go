// A watched trial of an engine: what it reads, and whether it forgets.

package engineio

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
)

// keepsState is the trait of an engine that needs a new process for each game.
const keepsState = "memory of earlier searches"

// A Trial says how to try an engine.
type Trial struct {
	Settings Settings
	// Dump and Eval say that the stage holds those dialogues in place of searching.
	Dump, Eval bool
	// NeverSearches says that it asks for no search, even of an engine with no quiescence score.
	NeverSearches bool
	// Limit, if set, is one that the stage is sure to search with.
	Limit Limit
	// Inexact, if set, is why the stage fails with an engine that has no quiescence score.
	Inexact error
	// NoEvalFile, if set, is why it fails with an engine that lacks that option.
	NoEvalFile error
	// Net, if set, is one that its scores must follow. TrustFiles is the user's trust_files, which skips that and the checks of its other files.
	Net        *KnownNet
	TrustFiles bool
}

// Probe returns the trial as the graph takes it.
func (t Trial) Probe(ignore, secret []string) *recipe.Probe {
	s := t.Settings
	question := fmt.Sprint(s.Fingerprint(), s.Dump.Setup, s.Dump.Request, s.Eval.Setup, s.Eval.Request, t.Dump, t.Eval, s.Unwatched, runner.SearchPaths())
	if t.NeverSearches {
		question += " never searches"
	}
	if t.checksFiles() {
		question += " checks files"
		if t.Net != nil {
			question += " and follows " + t.Net.Shape
		}
	}
	probe := &recipe.Probe{Question: question, Ignore: ignore, Secret: secret, Run: t.run}
	if t.Limit != (Limit{}) || t.Inexact != nil || t.NoEvalFile != nil {
		probe.Check, probe.Question = t.check, fmt.Sprint(question, " checks ", t.Limit.kind(), t.Inexact != nil, t.NoEvalFile != nil)
	}
	return probe
}

// check lets an engine pass that does not start, since its stage may not have to run it.
func (t Trial) check(ctx context.Context, files []recipe.File, scratch func() (string, error)) error {
	s := New(t.Settings, ownFiles(files), scratch)
	defer s.stop(quitGrace)
	if err := s.start(ctx); errors.Is(err, errNoOption) || errors.Is(err, errBadValue) {
		return err
	} else if err != nil {
		return nil
	}
	if _, has := s.protocol.about().option("EvalFile"); !has && t.NoEvalFile != nil {
		return fmt.Errorf("%s %w", t.Settings.Name, t.NoEvalFile)
	}
	if t.Limit != (Limit{}) {
		if err := s.NewGame(ctx, trialPosition(), t.Limit); err != nil {
			return err
		}
	}
	if t.Inexact == nil {
		return nil
	}
	approximates, err := s.Approximates(ctx)
	if approximates {
		return fmt.Errorf("%s %w", t.Settings.Name, t.Inexact)
	}
	return err
}

// ownFiles are an engine's, under whatever role.
type ownFiles []recipe.File

func (f ownFiles) Inputs(string) []recipe.File { return f }

func (t Trial) run(ctx context.Context, files []recipe.File, scratch func() (string, error)) (found recipe.Probed, _ error) {
	if err := t.checkFiles(ctx, files, scratch); err != nil {
		return found, err
	}
	s := New(t.Settings, ownFiles(files), scratch)
	s.onTrial = true
	found.Failed = s.start(ctx) != nil
	if !found.Failed {
		switch t.exercise(ctx, s) {
		case remembers:
			found.Traits = []string{keepsState}
		case varies:
			found.NotRepeatable = "an engine gives other answers to the same search each time"
		}
	}
	_ = s.Close()
	for _, running := range s.tried {
		found.Seen.Join(running.Seen())
	}
	if len(s.tried) > 0 {
		addFolders(&found.Seen, s.home.program(s.settings))
	}
	if found.Failed {
		found.Seen.Unseen = append(found.Seen.Unseen, "the engine "+t.Settings.Name+" does not start on this machine")
	}
	return found, ctx.Err()
}

// exercise asks what the stage will ask, so that the engine loads what it needs for that.
func (t Trial) exercise(ctx context.Context, s *Session) memory {
	searches := !t.Dump && !t.Eval
	if t.Eval {
		searches, _ = s.Approximates(ctx)
	}
	if t.Dump {
		_, _ = s.Dumps(ctx, []King{{Position: *trialPosition()}}) // The stage reports any trouble.
	}
	if t.NeverSearches && t.Eval {
		_, _ = s.Evals(ctx, []*chess.Position{trialPosition()}) // The stage reports any trouble.
	}
	if !searches || t.NeverSearches {
		return untested
	}
	found := s.testMemory(ctx)
	return found
}

// addFolders makes each folder that an option or argument names count by its files' names and sizes, unless the engine writes there.
func addFolders(seen *runner.Seen, p runner.Program) {
	for _, folder := range p.NamedFolders() {
		if seen.WroteIn(folder) {
			continue
		}
		// An engine tries thousands of tablebases' names, and the folder's entry vouches for them all.
		seen.Files = slices.DeleteFunc(seen.Files, func(f runner.File) bool {
			return f.Path == folder && f.By == runner.Names || filepath.Dir(f.Path) == folder && (f.By == runner.Size || f.By == runner.Absence)
		})
		seen.Add(runner.File{Path: folder, By: runner.Sizes})
	}
}

// A memory is how an engine's answer depends on what it was asked before.
type memory int

const (
	untested memory = iota
	forgets
	remembers
	// varies means that even new processes disagree.
	varies
)

// testMemory searches one position twice in each of two processes. An engine that fails to is left untested.
func (s *Session) testMemory(ctx context.Context) memory {
	if s.home.keepsState {
		return remembers
	}
	began := time.Now()
	for _, limit := range []Limit{{Depth: 4}, {Nodes: 2000}} {
		first, err := s.searchTwice(ctx, limit)
		if err != nil && (IsFault(err) || time.Since(began) > s.startTimeout()) {
			break
		} else if err != nil {
			continue
		}
		if s.settings.Threads() > 1 {
			return untested
		}
		second, err := s.searchTwice(ctx, limit)
		switch {
		case err != nil:
			return untested
		case first[0].Move != second[0].Move || first[0].Score != second[0].Score:
			return varies
		case sameSearch(first[0], first[1]) || sameSearch(second[0], second[1]): // The last report of nodes may come by the clock.
			return forgets
		case !sameSearch(first[0], second[0]):
			return varies
		}
		return remembers
	}
	return untested
}

func sameSearch(a, b Result) bool {
	return a.Move == b.Move && a.Score == b.Score && a.Nodes == b.Nodes
}

// searchTwice begins with a process that has searched nothing, and keeps it unless the user wants it restarted.
func (s *Session) searchTwice(ctx context.Context, limit Limit) (results [2]Result, err error) {
	if s.used {
		s.stop(quitGrace)
	}
	for i := 0; i < len(results) && err == nil; i++ {
		results[i], err = s.trySearch(ctx, limit, math.MaxInt64)
	}
	return results, err
}
