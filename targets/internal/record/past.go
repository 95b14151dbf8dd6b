package record

// This file lays out a workspace as it was when a result was made.
//
// The copy mirrors absolute paths below a scratch folder, so that a path such as ../engine keeps its
// meaning. It holds the engines' sources and links to the recorded inputs, and nothing else.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/engine"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/sourcetree"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

type past struct {
	// now is a plan of the workspace as it is.
	now *plan.Plan
	// scratch refuses any write that a link in an engine's repository would lead out of it.
	scratch *os.Root
	// overrides point the settings at the copies of folders that they name by absolute paths.
	overrides []plan.Override
	// inputs holds the paths of the recorded inputs. Globs are to match no others.
	inputs map[string]bool
	// missing says what the result cannot be built without, and lacking what it may do without.
	missing []error
	lacking []string
}

// real returns where a recorded path is on this machine.
func (p *past) real(name string) string { return p.now.Workspace.Abs(plan.CleanPath(name)) }

// inScratch returns where the copy of a recorded path goes, relative to the scratch folder.
func (p *past) inScratch(name string) string {
	real := p.real(name)
	return filepath.Join("past", real[len(filepath.VolumeName(real)):])
}

func (p *past) copyOf(name string) string { return filepath.Join(p.scratch.Name(), p.inScratch(name)) }

// clear makes room for a file of the copy.
func (p *past) clear(name string) error {
	return errors.Join(p.scratch.MkdirAll(filepath.Dir(p.inScratch(name)), 0o777), p.scratch.RemoveAll(p.inScratch(name)))
}

func (p *past) write(name string, data []byte, executable bool) error {
	if now, err := p.scratch.ReadFile(p.inScratch(name)); err == nil && bytes.Equal(now, data) {
		return nil
	}
	mode := os.FileMode(0o666)
	if executable {
		mode = 0o777
	}
	if err := p.clear(name); err != nil {
		return err
	}
	return p.scratch.WriteFile(p.inScratch(name), data, mode)
}

func (p *past) link(name string) error {
	if err := p.clear(name); err != nil {
		return err
	}
	return p.scratch.Symlink(p.real(name), p.inScratch(name))
}

// layOut makes the copy. Its error names every missing input at once.
func (p *past) layOut(ctx context.Context, r Rerun) error {
	if err := p.scratch.MkdirAll(p.inScratch("."), 0o777); err != nil {
		return err
	}
	for _, t := range r.Trees {
		if err := p.addTree(ctx, t); err != nil {
			p.missing = append(p.missing, fmt.Errorf("the sources of %s: %w", t.Engine, err))
		}
	}
	for _, m := range r.Stages {
		for _, in := range filesRead(m) {
			if err := p.addInput(ctx, m.Stage, in); err != nil {
				return err
			}
		}
	}
	return errors.Join(p.missing...)
}

// filesRead lists the files that a stage read and no stage made.
func filesRead(m *manifest.Manifest) []manifest.Input {
	files := slices.DeleteFunc(slices.Clone(m.Inputs), func(in manifest.Input) bool { return in.Stage != "" || in.Embedded || in.Path == "" })
	if m.Observed != nil {
		for _, seen := range m.Observed.Files {
			if seen.By == "" && seen.Digest != (manifest.Digest{}) {
				files = append(files, manifest.Input{File: manifest.File{Path: seen.Path, Digest: seen.Digest}, Observed: true})
			}
		}
	}
	return files
}

func (p *past) addInput(ctx context.Context, stage string, in manifest.Input) error {
	name := plan.CleanPath(in.Path)
	if p.inputs[name] {
		return nil
	}
	p.inputs[name] = true
	sum, err := digest.OfFile(ctx, p.real(name))
	movable := !filepath.IsAbs(name)
	if movable {
		if copied, err := digest.OfFile(ctx, p.copyOf(name)); err == nil && copied == in.Digest {
			return nil // It came with an engine's sources.
		}
	}
	switch {
	case err == nil && sum == in.Digest && movable:
		return p.link(name)
	case err == nil && sum == in.Digest:
		return nil
	case movable:
		if data := findFile(ctx, p.real(name), in.Digest); data != nil {
			return p.write(name, data, true) // It may be a script.
		}
	}
	problem := "is missing"
	if err == nil {
		problem = "has changed"
	}
	if movable {
		problem += ", and no commit holds it as it was"
	}
	// The system's programs, and what they were seen to read, may differ without the result differing.
	if in.Observed || in.Role == "program" {
		p.lacking = append(p.lacking, in.Path+" "+problem)
		if err == nil && movable {
			return p.link(name)
		}
		return ctx.Err()
	}
	p.missing = append(p.missing, fmt.Errorf("%s, an input of %s, %s; its digest was %s", in.Path, stage, problem, in.Digest))
	return ctx.Err()
}

// addNamed links the files that settings name and that are no stage's inputs, such as an engine's definition.
func (p *past) addNamed(texts []string) error {
	for _, name := range texts {
		if name == "" || filepath.IsAbs(plan.CleanPath(name)) {
			continue
		}
		if !fspath.IsFile(p.real(name)) || fspath.Taken(p.copyOf(name)) || p.now.Exists(name+manifest.Suffix) {
			continue
		}
		if err := p.link(name); err != nil {
			return err
		}
	}
	return nil
}

// repositoryOf finds a folder that has the tree's commit: where it was, or where the present configuration has that engine.
func (p *past) repositoryOf(ctx context.Context, t Tree) (sourcetree.Tree, error) {
	dirs := []string{t.Dir}
	if e, err := engineconfig.Find(p.now, t.Engine); err == nil && e.Dir != "" {
		dirs = append(dirs, e.Dir)
	}
	for _, dir := range append(dirs, ".") {
		tree := sourcetree.Tree{Dir: p.real(dir)}
		for !fspath.IsFolder(tree.Dir) && tree.Dir != filepath.Dir(tree.Dir) {
			tree.Dir = filepath.Dir(tree.Dir)
		}
		if tree.HasCommit(ctx, t.Head) {
			return tree, nil
		}
	}
	remedy := "fetch it"
	if !fspath.IsFolder(p.real(t.Dir)) {
		remedy = "clone the repository there"
	}
	if t.Repository != "" {
		remedy += ", from " + t.Repository
	}
	return sourcetree.Tree{}, fmt.Errorf("the commit %s is not in %s; %s", t.Head, path.Clean(strings.TrimSuffix(t.Dir+"/", t.Prefix)), remedy)
}

func (p *past) addTree(ctx context.Context, t Tree) error {
	if dir := plan.CleanPath(t.Dir); filepath.IsAbs(dir) {
		relative, err := filepath.Rel(p.copyOf("."), p.copyOf(dir))
		if err != nil {
			return err
		}
		p.overrides = append(p.overrides, plan.Override{Where: "the record", Key: engineconfig.Table.Section(t.Engine) + ".dir", Values: []string{relative}})
	}
	base, err := p.baseOf(ctx, t)
	if err != nil {
		return err
	}
	committed := map[string][]byte{}
	for _, file := range base {
		committed[file.Name] = file.Data
		// A checkout lacks submodules and large files.
		if err := p.write(path.Join(t.Dir, file.Name), file.Data, file.Executable); err != nil {
			return err
		}
	}
	for _, change := range t.Changes {
		if err := p.applyChange(ctx, path.Join(t.Dir, change.Name), committed[change.Name], change); err != nil {
			return err
		}
	}
	return p.scratch.MkdirAll(p.inScratch(t.Dir), 0o777)
}

// baseOf checks out the tree's commit in the copy, and returns the sources that its changes apply to.
func (p *past) baseOf(ctx context.Context, t Tree) ([]sourcetree.File, error) {
	copied := sourcetree.Tree{Dir: p.copyOf(t.Dir), Sources: t.Sources, Exclude: t.Exclude}
	if t.Bundled {
		return copied.Embedded(engine.Squire())
	}
	if t.Head == "" {
		return nil, nil
	}
	top := p.copyOf(t.Dir + strings.Repeat("/..", strings.Count(t.Prefix, "/")))
	if !fspath.IsFolder(filepath.Join(top, ".git")) { // Two engines may share a repository.
		repository, err := p.repositoryOf(ctx, t)
		if err != nil {
			return nil, err
		}
		if err := repository.CheckOutCopy(ctx, sourcetree.Checkout{Head: t.Head, Refs: t.Refs}, top); err != nil {
			return nil, err
		}
	}
	listing, err := copied.At(ctx, t.Head)
	return listing.Files, err
}

func (p *past) applyChange(ctx context.Context, name string, committed []byte, change Change) error {
	if change.Deleted {
		return p.clear(name)
	}
	data := Apply(committed, change.Edits)
	if data == nil || digest.Of(data) != change.Digest {
		data = findFile(ctx, p.real(name), change.Digest)
	}
	if data != nil {
		return p.write(name, data, change.Executable)
	}
	// Most files in an engine's folder play no part in its build.
	p.lacking = append(p.lacking, name+" was not committed, and has changed or is missing")
	return nil
}
