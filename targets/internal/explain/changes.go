package explain

// This file compares two builds of a stage.

import (
	"github.com/kingmaker/kingmaker/manifest"
)

// RootChanges lists what differs between two builds. For an input that a stage
// made, it gives what differed there, so that an edit to eval.c is named as such.
func (t *Tracer) RootChanges(before, after *manifest.Manifest) []manifest.Change {
	roots, listed := []manifest.Change{}, map[manifest.Change]bool{}
	// differ holds the pairs of builds that have been compared, since one pair may stand behind thousands of inputs.
	differ := map[[2]*manifest.Manifest]bool{}
	var compare func(before, after *manifest.Manifest) bool
	compare = func(before, after *manifest.Manifest) bool {
		pair := [2]*manifest.Manifest{before, after}
		if answer, known := differ[pair]; known {
			return answer
		}
		changes := manifest.Changes(before, after)
		differ[pair] = len(changes) > 0
		oldMakers, newMakers := t.makersOf(before), t.makersOf(after)
		for _, change := range changes {
			old, now := oldMakers[product{change.Stage, change.Old}], newMakers[product{change.Stage, change.New}]
			explained := old != nil && now != nil && compare(old, now)
			if !explained && !listed[change] {
				listed[change] = true
				roots = append(roots, change)
			}
		}
		return len(changes) > 0
	}
	compare(before, after)
	return roots
}

// Differences is RootChanges in words.
func (t *Tracer) Differences(before, after *manifest.Manifest) []string {
	return Distinct(t.RootChanges(before, after), manifest.Change.String)
}

// Distinct puts changes into words, and leaves out what has been said already.
func Distinct(changes []manifest.Change, inWords func(manifest.Change) string) (texts []string) {
	said := map[string]bool{}
	for _, change := range changes {
		if text := inWords(change); !said[text] {
			said[text] = true
			texts = append(texts, text)
		}
	}
	return texts
}

// A product is some content that a stage made.
type product struct{ stage, content string }

// makersOf returns the builds that made m's inputs, as far as they are on record.
func (t *Tracer) makersOf(m *manifest.Manifest) map[product]*manifest.Manifest {
	makers := map[product]*manifest.Manifest{}
	for _, in := range m.Inputs {
		if in.Stage == "" {
			continue
		}
		if builds := t.history(in.Stage).byKey[in.Key]; len(builds) > 0 {
			makers[product{in.Stage, in.Content().String()}] = builds[0].Manifest
		}
	}
	return makers
}
