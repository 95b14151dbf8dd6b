package explain

// This file follows a build's recorded inputs back to the builds that made them.

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/lineage"
	"github.com/kingmaker/kingmaker/manifest"
)

// A Tracer finds origins and changes. It reads each stage's history once.
type Tracer struct {
	Workspace *artifacts.Workspace
	// InPlace has the manifests of the present outputs, by stage. They stand in where the store is gone.
	InPlace map[string]*manifest.Manifest
	// Whole keeps the inputs and parameters of the builds that are in place, too.
	Whole bool

	histories map[string]history
}

// A history is a stage's builds. Each list has the latest first.
type history struct {
	builds []artifacts.PastBuild
	byKey  map[manifest.Digest][]artifacts.PastBuild
}

// Origin lists what a build came from, which need not be the latest build of each stage.
func (t *Tracer) Origin(m *manifest.Manifest) (o lineage.Origin) {
	t.follow(m, &o, map[visit]bool{})
	for i, b := range o.Builds {
		if b.Manifest.Engine != nil {
			o.Builds[i].Title = titleIn(m, b.Manifest.Stage)
		}
	}
	return o
}

// titleIn names the parts that an engine's build has in a stage.
func titleIn(m *manifest.Manifest, engine string) string {
	var roles []string
	for _, in := range m.Inputs {
		if in.Stage == engine && !slices.Contains(roles, in.Role) {
			roles = append(roles, in.Role)
		}
	}
	title := cmp.Or(strings.Join(roles, " and "), "engine")
	return strings.ToUpper(title[:1]) + title[1:]
}

// A visit is a build, or a file that no stage made.
type visit struct {
	name string
	sum  manifest.Digest
}

func (t *Tracer) follow(m *manifest.Manifest, o *lineage.Origin, seen map[visit]bool) {
	first := func(name string, sum manifest.Digest) bool {
		defer func() { seen[visit{name, sum}] = true }()
		return !seen[visit{name, sum}]
	}
	for _, in := range m.Inputs {
		switch {
		case in.Stage != "":
			if in.Role == "pgn" && first(in.Path, in.Digest) {
				o.Games = append(o.Games, in)
			}
			if !first(in.Stage, in.Key) {
				continue
			}
			if maker := t.maker(m, in); maker != nil {
				t.follow(maker, o, seen)
				o.Builds = append(o.Builds, t.build(maker))
			} else if !slices.Contains(o.Lost, in.Stage) {
				o.Lost = append(o.Lost, in.Stage)
			}
		case m.Engine != nil || !first(in.Path, in.Digest):
		case in.Role == "pgn":
			o.Games = append(o.Games, in)
		default:
			o.Files = append(o.Files, in)
		}
	}
}

// build leaves out the bulk of a manifest that is in place, which every later stage would otherwise repeat.
func (t *Tracer) build(m *manifest.Manifest) lineage.Build {
	if !sameBuild(m, t.InPlace[m.Stage]) {
		return lineage.Build{Manifest: m, Replaced: true}
	}
	if t.Whole {
		return lineage.Build{Manifest: m}
	}
	brief := *m
	brief.Inputs, brief.Params, brief.Code.Parts, brief.Observed = nil, nil, nil, nil
	return lineage.Build{Manifest: &brief}
}

func sameBuild(a, b *manifest.Manifest) bool {
	return b != nil && a.Key == b.Key && (a.Engine == nil || b.Engine == nil || a.Engine.Commit == b.Engine.Commit && a.Engine.Dirty == b.Engine.Dirty)
}

// maker goes by the recorded key, since two commits may give one program. Of several builds with
// that key, which differ at most in their commit, it takes the one that was in place when m began.
func (t *Tracer) maker(m *manifest.Manifest, in manifest.Input) (found *manifest.Manifest) {
	for _, build := range t.history(in.Stage).byKey[in.Key] {
		if lineage.Made(build.Manifest, in) {
			found = build.Manifest
			if !build.Time.After(m.Started) {
				break
			}
		}
	}
	if placed := t.InPlace[in.Stage]; found == nil && placed != nil && placed.Key == in.Key && lineage.Made(placed, in) {
		return placed
	}
	return found
}

// Placed returns when a build's outputs were last put in place, or the zero time if the store does not know.
func (t *Tracer) Placed(m *manifest.Manifest) time.Time {
	if builds := t.history(m.Stage).builds; len(builds) > 0 && builds[0].Manifest.Key == m.Key {
		return builds[0].Time
	}
	return time.Time{}
}

func (t *Tracer) history(stage string) history {
	if t.histories == nil {
		t.histories = map[string]history{}
	}
	h, read := t.histories[stage]
	if !read {
		h = history{t.Workspace.History(stage), map[manifest.Digest][]artifacts.PastBuild{}}
		for _, build := range h.builds {
			h.byKey[build.Manifest.Key] = append(h.byKey[build.Manifest.Key], build)
		}
		t.histories[stage] = h
	}
	return h
}
