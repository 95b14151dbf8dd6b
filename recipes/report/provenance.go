// Where each file came from, by the digests in its own manifest and not by what was built last.

package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/kingmaker/kingmaker/internal/lineage"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// buildID names a build's entry on the page. Builds with one key may still be of two commits.
func buildID(m *manifest.Manifest) string {
	id := fmt.Sprint(m.Stage, m.Key)
	if m.Engine != nil {
		id = fmt.Sprint(id, m.Engine.Commit, m.Engine.Dirty)
	}
	return "build-" + digest.OfString(id).String()[:12]
}

// Replaced lists the builds that files in place came from, and that are no longer in place themselves.
func (p *page) Replaced() (earlier []*stage) {
	listed := map[string]bool{}
	for _, s := range p.Built {
		for _, b := range s.Lineage.Builds {
			if id := buildID(b.Manifest); b.Replaced && !listed[id] {
				listed[id] = true
				earlier = append(earlier, &stage{Stage: Stage{Name: b.Manifest.Stage, Manifest: b.Manifest}, ID: id})
			}
		}
	}
	return earlier
}

// Since says when the model that this one is compared with was built, and what has changed. It may be nil.
func (v *studyView) Since() *lineage.Previous { return v.last.Lineage.Previous }

// sources names the games that the results came from. The games in place count only if nothing has been made from any.
func sources(w *workspace) string {
	var names []string
	named, sets := map[string]bool{}, map[manifest.Digest]bool{}
	for _, ofResults := range []bool{true, false} {
		for _, s := range w.built() {
			if len(s.Lineage.Games) == 0 || (s.kind() != "games") != ofResults {
				continue
			}
			set := digest.NewWriter()
			for _, file := range s.Lineage.Games {
				name := cmp.Or(file.Stage, path.Base(file.Path))
				if file.Embedded {
					name = "the bundled sample of Squire's self-play"
				}
				_, _ = set.Write(file.Digest[:])
				if !named[name] {
					named[name] = true
					names = append(names, name)
				}
			}
			sets[set.Sum()] = true
		}
		if len(names) > 0 {
			break
		}
	}
	if len(names) > 3 {
		names = append(names[:2], fmt.Sprintf("%d more files", len(names)-2))
	}
	if len(sets) > 1 {
		return list(names) + "; Provenance says which made what"
	}
	return list(names)
}

// parameters are those with a value, and how many have none.
type parameters struct {
	Given map[string]manifest.Value
	Empty int
}

func givenParameters(all map[string]manifest.Value) parameters {
	p := parameters{Given: map[string]manifest.Value{}}
	for name, value := range all {
		if slices.Contains([]manifest.Value{`""`, "[]", "{}", "null"}, value) {
			p.Empty++
		} else {
			p.Given[name] = value
		}
	}
	return p
}
