package artifacts

// This file finds the variables that compiled programs mention. A program's file is searched once, and the answer kept.

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts/internal/input"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
)

// Mentioned returns the names of our variables that the files of compiled programs mention.
func (r *Resolver) Mentioned(ctx context.Context, programs []string) []string {
	return r.node.mentioned(r.node.openPrograms(ctx, programs))
}

// openPrograms leaves out those that cannot be read, which only running them can show to matter.
func (n *node) openPrograms(ctx context.Context, programs []string) (files input.Files) {
	for _, program := range programs {
		if opened, err := n.openFile(ctx, Input{Path: program}); err == nil {
			files = append(files, opened)
		}
	}
	return files
}

func (n *node) mentioned(programs input.Files) (names []string) {
	candidates, memos := runner.Mentionable(), n.session.mentions.Memos("")
	for _, program := range programs {
		memo, question := memos.Open("mentioned variables", nil), fmt.Sprint(program.Digest(), candidates)
		answer, known := memo.Get(question)
		if !known {
			data, err := program.ReadAll()
			if err != nil {
				continue // Running it meets the same error.
			}
			answer = strings.Join(runner.Mentioned(data, candidates), " ")
			memo.Put(question, answer)
		}
		names = append(names, strings.Fields(answer)...)
	}
	_ = memos.Save() // Forgetting is always allowed.
	slices.Sort(names)
	return slices.Compact(names)
}

// addMentioned makes an input of each variable that an engine's binary mentions, or a program behind it.
func (n *node) addMentioned(ctx context.Context, probe probe, binary *input.File) error {
	for _, name := range n.mentioned(append(n.openPrograms(ctx, probe.Programs), binary)) {
		if slices.Contains(probe.Variables, name) {
			continue
		}
		value := runner.Recorded(name, os.Getenv(name), n.stage.secret()...)
		in := Input{Name: recipe.VariableMark + name, Path: recipe.VariableMark + name, Data: append([]byte{}, value...)}
		if err := n.addObservedInput(ctx, probe.role, in); err != nil {
			return err
		}
	}
	return nil
}
