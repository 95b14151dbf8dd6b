package manifest

// This file lists what a stage depends on. The key and the explanation of
// staleness both come from that one list, so they cannot disagree.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/compression"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
)

// A Kind is a sort of thing that a stage depends on.
type Kind string

// The kinds, in the order that explanations list them.
const (
	KindParam Kind = "parameter"
	KindInput Kind = "input"
	// KindObserved is what a user's program was seen to depend on.
	KindObserved Kind = "observed"
	KindCode     Kind = "code"
	// KindOutput is the list of outputs and how each is compressed.
	KindOutput Kind = "output"
)

type part struct {
	kind      Kind
	id, value string // what enters the key
	label     string // what a user calls it
	stage     string // what made an input
}

func (m *Manifest) parts() []part {
	parts := make([]part, 0, len(m.Params)+len(m.Inputs)+len(m.Code.Parts)+len(m.Declared)+2)
	for name, value := range m.Params {
		// Leaving out the table's name lets instances with equal settings share results.
		id := name
		if own, ok := strings.CutPrefix(name, m.Section+"."); ok {
			id = "." + own
		}
		parts = append(parts, part{KindParam, id, string(value), name, ""})
	}
	slices.SortFunc(parts, func(a, b part) int { return cmp.Compare(a.id, b.id) })

	seen := make(map[string]int, len(m.Inputs))
	for _, in := range m.Inputs {
		id := strconv.Quote(in.Role) + " " + strconv.Quote(in.Name)
		seen[id]++
		parts = append(parts, part{KindInput, id + " " + strconv.Itoa(seen[id]), in.Content().String(), in.Label(), in.Stage})
	}
	if sum, any := m.Observed.sum(); any {
		parts = append(parts, part{KindObserved, "", sum.String(), "what it was seen to read", ""})
	}
	parts = append(parts, part{KindCode, "", m.Code.Package, "the recipe", ""})
	for _, name := range slices.Sorted(maps.Keys(m.Code.Parts)) {
		parts = append(parts, part{KindCode, name, m.Code.Parts[name], name, ""})
	}
	for _, out := range m.Declared {
		parts = append(parts, part{KindOutput, out.Name, "file" + string(compression.ForName(out.Path)), cmp.Or(out.Path, out.Name), ""})
	}
	return parts
}

// A Declared is an output as it is known before the stage runs: a file, or a folder of them.
type Declared struct {
	Name   string `json:"name"`
	Path   string `json:"path,omitempty"`
	Folder bool   `json:"folder,omitempty"`
}

// ComputeKey returns the key that the manifest's parameters, inputs, code and declared outputs add up to.
func (m *Manifest) ComputeKey() Digest {
	sum := digest.NewWriter()
	var line []byte
	for _, p := range m.parts() {
		line = strconv.AppendQuote(append(append(line[:0], p.kind...), ' '), p.id)
		line = append(append(append(line, ' '), p.value...), '\n')
		_, _ = sum.Write(line)
	}
	return sum.Sum()
}

// A Change is one difference between what two runs depended on.
type Change struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
	// Old is empty for something added, and New for something removed.
	Old string `json:"old,omitempty"`
	New string `json:"new,omitempty"`
	// Stage is the stage that makes a changed input.
	Stage string `json:"stage,omitempty"`
}

// String says what changed in a user's words.
func (c Change) String() string {
	name := c.Name
	if c.Kind == KindCode {
		if name == "go" {
			return "Go version: " + c.Old + " -> " + c.New
		}
		name = "code of " + name
	}
	switch {
	// A token says nothing by itself, and what stands opposite may be the same secret from before it was hidden.
	case c.Kind == KindParam && secret.HasToken(c.Old) == secret.HasToken(c.New):
		return fmt.Sprintf("%s: %s -> %s", name, orUnset(c.Old), orUnset(c.New))
	case c.Old == "":
		return name + " added"
	case c.New == "":
		return name + " removed"
	}
	return name + " changed"
}

func orUnset(value string) string {
	if value == "" || value == "null" {
		return "unset"
	}
	return value
}

// Changes lists why two manifests have different keys. It is empty exactly when the keys are equal.
func Changes(before, after *Manifest) []Change {
	oldParts, newParts := before.parts(), after.parts()
	unmatched := make(map[[2]string]part, len(oldParts))
	for _, p := range oldParts {
		unmatched[[2]string{string(p.kind), p.id}] = p
	}
	var changes []Change
	for _, p := range newParts {
		id := [2]string{string(p.kind), p.id}
		if old := unmatched[id]; old.value != p.value {
			changes = append(changes, Change{p.kind, p.label, old.value, p.value, p.stage})
		}
		delete(unmatched, id)
	}
	for _, p := range oldParts {
		if _, gone := unmatched[[2]string{string(p.kind), p.id}]; gone {
			changes = append(changes, Change{Kind: p.kind, Name: p.label, Old: p.value})
		}
	}
	changes = detailObserved(changes, before.Observed, after.Observed)
	if len(changes) > 0 {
		return changes
	}
	if oldKey, newKey := before.ComputeKey(), after.ComputeKey(); oldKey != newKey {
		changes = append(changes, Change{Kind: KindInput, Name: "the order of its files", Old: oldKey.String(), New: newKey.String()})
	}
	return changes
}
