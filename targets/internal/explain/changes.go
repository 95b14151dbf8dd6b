package explain

// This file compares two builds of a stage.

import (
	"slices"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/manifest"
)

// RootChanges lists what differs between two builds. For an input that a stage
// made, it gives what differed there, so that an edit to eval.c is named as such.
func RootChanges(w *artifacts.Workspace, before, after *manifest.Manifest) []manifest.Change {
	roots := []manifest.Change{}
	for _, change := range manifest.Changes(before, after) {
		var deeper []manifest.Change
		if old, now := makerOf(w, before, change.Stage, change.Old), makerOf(w, after, change.Stage, change.New); old != nil && now != nil {
			deeper = RootChanges(w, old, now)
		}
		if len(deeper) == 0 {
			deeper = []manifest.Change{change}
		}
		for _, root := range deeper {
			if !slices.Contains(roots, root) {
				roots = append(roots, root)
			}
		}
	}
	return roots
}

// Differences is RootChanges in words.
func Differences(w *artifacts.Workspace, before, after *manifest.Manifest) (texts []string) {
	for _, change := range RootChanges(w, before, after) {
		if text := change.String(); !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

// makerOf returns the build that made one of m's inputs, or nil.
func makerOf(w *artifacts.Workspace, m *manifest.Manifest, stage, content string) *manifest.Manifest {
	for _, in := range m.Inputs {
		if stage != "" && in.Stage == stage && in.Content().String() == content {
			for _, build := range w.History(stage) {
				if build.Manifest.Key == in.Key {
					return build.Manifest
				}
			}
		}
	}
	return nil
}
