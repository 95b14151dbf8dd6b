package engineconfig

// This file finds the many engines of a tournament or a bisection.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/proc"
	"github.com/kingmaker/kingmaker/internal/sys/sourcetree"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// Players returns the engines that some words stand for, each once. A word may be a sweep, a range of revisions, or a net's checkpoints.
func Players(p *plan.Plan, words []string, most int) (names []string, _ error) {
	for _, word := range words {
		members, err := membersOf(p, word, most)
		if err != nil {
			return nil, err
		}
		for _, member := range members {
			if !slices.Contains(names, member) {
				names = append(names, member)
			}
		}
		if len(names) > most {
			return nil, fmt.Errorf("there are more than %d; take fewer", most)
		}
	}
	return names, nil
}

func membersOf(p *plan.Plan, word string, most int) (members []string, _ error) {
	name, revision := splitRevision(p, word)
	if from, to, isRange := strings.Cut(revision, ".."); isRange {
		commits, err := Revisions(p, name, from, cmp.Or(to, "HEAD"), most)
		for _, commit := range commits {
			members = append(members, name+"@"+ShortID(commit))
		}
		return members, err
	}
	if engines := p.Config.Sweep(Table, word); engines != nil {
		return engines, nil
	}
	if net, isFolder := strings.CutSuffix(word, "#"+CheckpointsOutput); isFolder && p.MakesNets(net) {
		return checkpointsOf(p, net)
	}
	return p.Members(word), nil
}

// ShortID returns the start of a commit's ID, by which its build goes.
func ShortID(commit sourcetree.Commit) string {
	const unambiguous = 10 // digits, even among a million objects
	return commit.ID[:unambiguous]
}

// Revisions returns an engine's commits from one revision to a later one, both included.
func Revisions(p *plan.Plan, engine, from, to string, most int) ([]sourcetree.Commit, error) {
	engine, err := OrOwn(p, engine)
	if err != nil {
		return nil, err
	}
	e, err := FindRevision(p, engine, from)
	if err != nil {
		return nil, err
	}
	return sourcetree.Tree{Dir: p.Workspace.Abs(e.Dir)}.Between(context.Background(), from, to, most)
}

// AddPlayers adds engines as the inputs "player1", "player2" and so on, under names that tell them apart.
func AddPlayers(d *plan.Declaration, uses []Use) []engineio.Settings {
	var players []engineio.Settings
	named := map[string]int{}
	for i, use := range uses {
		use.Role, use.onlyMoves = fmt.Sprint("player", i+1), true
		players = append(players, Add(d, use))
		named[players[i].Name]++
	}
	for i := range players {
		if named[players[i].Name] > 1 { // Two programs have one name in different folders.
			players[i].Name = d.Plan.Portable(uses[i].Name)
		}
	}
	return players
}

// lenientBuild holds the parameters of a build that may fail. They give it another key than the build that may not.
type lenientBuild struct {
	Build       any  `key:"build"`
	MayNotBuild bool `key:"may_not_build"`
}

// tolerateFailure makes a build whose compiler refuses the sources give an empty binary, which is stored like any other.
func tolerateFailure(d *plan.Declaration) {
	d.AfterResolve(func(stage *artifacts.Stage, _ *artifacts.Resolver) {
		build := stage.Recipe.Run
		stage.Recipe.Params = lenientBuild{stage.Recipe.Params, true}
		stage.Recipe.Run = func(ctx context.Context, job recipe.Job) error {
			failure := build(ctx, job)
			if _, exited := errors.AsType[*exec.ExitError](failure); !exited || ctx.Err() != nil || proc.KilledFromOutside(failure) {
				return failure
			}
			job.Warn("it does not build, and is passed over: %v", failure)
			_, err := job.Create("binary")
			return err
		}
	})
}
