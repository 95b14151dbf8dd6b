package commands

// This file puts a tuner's patch into the user's sources. Nothing else writes there.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/suggest"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/internal/tuning/patch"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// Apply is the command apply.
var Apply = call.Command{
	Name: "apply", Args: "TARGET", Run: runApply,
	Summary: "Put a tune's values into the engine's sources, once they have passed the gate or with --force",
	Example: "kingmaker apply tune",
}

// A patchedFile is a source as it is about to be.
type patchedFile struct {
	Path  string `json:"path"`
	Lines int    `json:"lines"`

	target, text, temporary string
}

// runApply builds nothing: the patch that it applies is the one that the user has read and gated.
func runApply(ctx context.Context, c *call.Call) error {
	p, err := c.NewPlan()
	if err != nil {
		return err
	}
	patchFile, dir, err := findPatch(p, c.Args[0])
	if err != nil {
		return call.Usage(err)
	}
	what, stage, _ := p.Tuning(c.Args[0])
	text, err := os.ReadFile(c.Workspace.Abs(patchFile))
	if errors.Is(err, fs.ErrNotExist) && what.Gated && stage == c.Args[0] {
		return fmt.Errorf("there is no %s, which `%s` writes only once it has proven a gain", patchFile, c.Spell(stage))
	} else if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no %s yet; run `%s` first", patchFile, c.Spell(stage))
	} else if err != nil {
		return err
	}
	changes, err := patch.Parse(string(text))
	if err != nil {
		return fmt.Errorf("%s: %w", patchFile, err)
	}
	files, err := patchAll(c.Workspace, dir, changes)
	if errors.Is(err, patch.ErrApplied) {
		return fmt.Errorf("%s is already applied", patchFile)
	} else if err != nil {
		return fmt.Errorf("%w\nnothing was written; undo that change, or run `%s` again", err, c.Spell(stage))
	}
	if len(files) > 0 && !c.On("force") {
		if err := checkEarned(ctx, c, c.Args[0]); err != nil {
			return fmt.Errorf("%w\nnothing was written; --force applies the patch all the same", err)
		}
	}
	if err := replaceAll(files); err != nil {
		return err
	}
	return c.Emit(struct {
		Patch string        `json:"patch"`
		Files []patchedFile `json:"files"`
	}{patchFile, files}, func() {
		if len(files) == 0 {
			c.Printf("%s changes nothing.\n", patchFile)
		}
		for _, f := range files {
			c.Printf("patched %s: %d of its lines\n", terminal.Clean(f.Path), f.Lines)
		}
	})
}

// findPatch returns the path of a target's patch, and the folder in which it applies.
func findPatch(p *plan.Plan, word string) (file, dir string, _ error) {
	what, stage, ok := p.Tuning(word)
	if !ok {
		tuners := slices.DeleteFunc(p.TargetNames(), func(name string) bool {
			_, _, ok := p.Tuning(name)
			return !ok
		})
		return "", "", fmt.Errorf("%s makes no patch; apply takes %s%s", word, strings.Join(tuners, " or "), suggest.Hint(word, tuners))
	}
	d, err := p.Need(stage)
	if err != nil {
		return "", "", err
	}
	e, err := engineconfig.FindTunable(p, &what)
	if err != nil {
		return "", "", err
	}
	outputOf := func(name string) string { return d.PathOf(artifacts.Input{Stage: stage, Output: name}) }
	dir, _ = e.PatchPlace(p, what.Choice)
	switch {
	case outputOf(params.PatchOutput) == "":
		return "", "", fmt.Errorf("%s tunes options, which stand in no file that Kingmaker knows of; their values go to %s, "+
			"for the engine's defaults or its options table", word, outputOf(params.ValuesOutput))
	case dir == "":
		return "", "", errors.New("the Squire that was tuned is the one inside Kingmaker; `kingmaker init` gives you a copy of its sources to change")
	}
	return outputOf(params.PatchOutput), dir, nil
}

// patchAll gives ErrApplied only if every file has its changes, so that an interrupted apply can be finished.
func patchAll(w *artifacts.Workspace, dir string, changes []patch.File) ([]patchedFile, error) {
	files := []patchedFile{}
	for _, change := range changes {
		f := patchedFile{Path: path.Join(dir, change.Name), Lines: change.Lines()}
		var old []byte
		var err error
		f.target, err = filepath.EvalSymlinks(w.Abs(f.Path))
		if err == nil {
			old, err = os.ReadFile(f.target)
		}
		if err != nil {
			return nil, err
		}
		change.Name = f.Path
		f.text, err = change.Apply(string(old))
		if err == nil {
			files = append(files, f)
		} else if !errors.Is(err, patch.ErrApplied) {
			return nil, err
		}
	}
	if len(files) == 0 && len(changes) > 0 {
		return nil, patch.ErrApplied
	}
	return files, nil
}

// replaceAll writes every file aside before it renames any.
func replaceAll(files []patchedFile) error {
	defer func() {
		for _, f := range files {
			_ = os.Remove(f.temporary) // It is gone if all went well.
		}
	}()
	for i, f := range files {
		info, err := os.Stat(f.target)
		if err != nil {
			return err
		}
		aside, err := os.CreateTemp(filepath.Dir(f.target), ".kingmaker-apply-*")
		if err != nil {
			return err
		}
		files[i].temporary = aside.Name()
		_, err = aside.WriteString(f.text)
		if err = errors.Join(err, aside.Chmod(info.Mode().Perm()), aside.Sync(), aside.Close()); err != nil {
			return err
		}
	}
	for _, f := range files {
		if err := os.Rename(f.temporary, f.target); err != nil {
			return err
		}
	}
	return nil
}
