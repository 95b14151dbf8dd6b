package manifest

// This file holds what a user's program was seen to depend on.

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
)

// Observed is what the run of a user's program depended on beyond its inputs.
// Paths are relative to the workspace, or absolute, or begin with ~/.
type Observed struct {
	Files []ObservedFile `json:"files,omitempty"`
	// Absent lists the paths that it looked for in vain.
	Absent []string `json:"absent,omitempty"`
	// Variables are those that it was passed from the environment, with secrets hidden.
	Variables map[string]string `json:"variables,omitempty"`
	// CPU is set if one of the files tunes a build to the machine.
	CPU string `json:"cpu,omitempty"`
	// Ignore holds the globs that the user left out, and Off says that the user wanted no watching.
	Ignore []string `json:"ignore,omitempty"`
	Off    bool     `json:"off,omitempty"`
	// Unseen says what could not be watched. Files then holds whatever was named. It is in no key.
	Unseen []string `json:"unseen,omitempty"`
}

// An ObservedFile is a path that a program opened, ran, listed or looked at.
type ObservedFile struct {
	Path string `json:"path"`
	// By says what Digest is of, if not of the content: size, presence, link, names, modules, sizes, program, tree, location or rewritten.
	By string `json:"by,omitempty"`
	// Digest is zero if nothing was there.
	Digest Digest `json:"digest,omitzero"`
	// System marks one of the system's own files, which is in no key.
	System bool `json:"system,omitempty"`
}

// Unobserved returns the manifest as it would be if no program had been watched, with the key that it would have.
func (m *Manifest) Unobserved() *Manifest {
	plain := *m
	plain.Observed, plain.Inputs = nil, slices.DeleteFunc(slices.Clone(m.Inputs), func(in Input) bool { return in.Observed })
	plain.Key = plain.ComputeKey()
	return &plain
}

// An observedPart has an empty value for what is absent.
type observedPart struct{ kind, name, value string }

func (o *Observed) parts() (parts []observedPart) {
	if o == nil {
		return nil
	}
	parts = make([]observedPart, 0, len(o.Files)+len(o.Absent))
	for _, file := range o.Files {
		if p := (observedPart{kind: file.By, name: file.Path}); !file.System {
			if file.Digest != (Digest{}) {
				p.value = file.Digest.String()
			}
			parts = append(parts, p)
		}
	}
	for _, path := range o.Absent {
		parts = append(parts, observedPart{name: path})
	}
	for _, name := range slices.Sorted(maps.Keys(o.Variables)) {
		parts = append(parts, observedPart{settingPart, "$" + name, `"` + o.Variables[name] + `"`})
	}
	for _, glob := range o.Ignore {
		parts = append(parts, observedPart{settingPart, "ignore " + glob, "set"})
	}
	if o.CPU != "" {
		parts = append(parts, observedPart{settingPart, "cpu", o.CPU})
	}
	if o.Off {
		parts = append(parts, observedPart{settingPart, "observe", "false"})
	}
	return parts
}

const settingPart = "setting"

// sum lets hundreds of headers enter a key as one part.
func (o *Observed) sum() (_ Digest, any bool) {
	parts := o.parts()
	if len(parts) == 0 {
		return Digest{}, false
	}
	sum := digest.NewWriter()
	var line []byte
	for _, p := range parts {
		line = line[:0]
		for _, field := range [...]string{p.kind, p.name, p.value} {
			line = append(append(line, field...), 0)
		}
		_, _ = sum.Write(line)
	}
	return sum.Sum(), true
}

// id is the same for a file whether it is read, looked at or missed.
func (p observedPart) id() [2]string {
	if by := runner.By(p.kind); by == runner.Presence || by == runner.Size || by == runner.Link {
		return [2]string{"", p.name}
	}
	return [2]string{p.kind, p.name}
}

func (p observedPart) change(old, now string) Change {
	c := Change{Kind: KindObserved, Name: p.name, Old: old, New: now}
	switch runner.By(p.kind) {
	case settingPart:
		c.Kind = KindParam
	case runner.Names, runner.Modules, runner.Sizes:
		c.Name = "the list of files in " + p.name
	case runner.Location:
		c.Name = "the engine's file in " + p.name
	case runner.OnPath:
		c.Name = p.name + " on PATH"
	}
	return c
}

// detailObserved replaces the one change of all that was observed by the files that differ.
// A file that only one run looked at is an effect of some other change, if there is one.
func detailObserved(changes []Change, before, after *Observed) []Change {
	at := slices.IndexFunc(changes, func(c Change) bool { return c.Kind == KindObserved })
	if at < 0 {
		return changes
	}
	unmatched := map[[2]string]observedPart{}
	for _, p := range before.parts() {
		unmatched[p.id()] = p
	}
	var details []Change
	for _, p := range after.parts() {
		if old, both := unmatched[p.id()]; old.value != p.value && (both || p.kind == settingPart) {
			details = append(details, p.change(old.value, p.value))
		}
		delete(unmatched, p.id())
	}
	for _, p := range before.parts() {
		if _, gone := unmatched[p.id()]; gone && p.kind == settingPart {
			details = append(details, p.change(p.value, ""))
		}
	}
	if len(details) == 0 && len(changes) == 1 {
		return changes
	}
	return slices.Replace(changes, at, at+1, details...)
}

// inputs returns the files whose content is keyed.
func (o *Observed) inputs() (inputs []Input) {
	if o == nil {
		return nil
	}
	for _, file := range o.Files {
		if runner.By(file.By) == runner.Content && !file.System && file.Digest != (Digest{}) {
			file.Path = filepath.ToSlash(fspath.ExpandHome(file.Path))
			inputs = append(inputs, Input{File: File{Path: file.Path, Digest: file.Digest}, Observed: true})
		}
	}
	return inputs
}
