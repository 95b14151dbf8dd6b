package plan

// This file declares stages again as they were once asked for.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
	"github.com/kingmaker/kingmaker/manifest"
)

// A revealer puts back the secrets in kept settings, and notes the first that the present settings do not hold.
type revealer struct{ err error }

func (c *Config) newRevealer() *revealer {
	// A secret can be revealed once this process has hidden it.
	if file, err := settings.Parse(ConfigName, c.text); err == nil {
		file.Rewrite(nil, c.hideSecrets)
	}
	for _, o := range c.overrides {
		rewriteFlag(o.Key, o.Values, c.hideSecrets)
	}
	return &revealer{}
}

func (r *revealer) reveal(path, texts []string) []string {
	if err := secret.Check(texts...); err != nil && r.err == nil {
		r.err = fmt.Errorf("%s: %w", strings.Join(path, "."), err)
	}
	for i, text := range texts {
		texts[i] = secret.Reveal(text)
	}
	return texts
}

func (r *revealer) overrides(flags []manifest.Flag) []Override {
	var overrides []Override
	for _, f := range flags {
		where := "the command line"
		if f.Name != "" {
			where = "--" + f.Name
		}
		overrides = append(overrides, Override{Where: where, Key: f.Key, Values: rewriteFlag(f.Key, f.Values, r.reveal)})
	}
	return overrides
}

// WithFlags returns a blank plan of the present configuration with the flags of an earlier call. This call's own come after them.
func (p *Plan) WithFlags(flags []manifest.Flag) (*Plan, error) {
	r := p.Config.newRevealer()
	overrides := slices.Concat(r.overrides(flags), p.Config.overrides)
	if r.err != nil {
		return nil, r.err
	}
	return fromText(p.Workspace, p.Catalog, p.Config.text, overrides, p.goStages)
}

// Replay returns a blank plan of another workspace, with the tables and flags that a manifest kept, and then more.
// Only the values of secrets come from the present configuration.
func (p *Plan) Replay(w *artifacts.Workspace, config []string, flags []manifest.Flag, more []Override) (*Plan, error) {
	file, err := settings.Parse(ConfigName, []byte(strings.Join(config, "\n")))
	if err != nil {
		return nil, err
	}
	r := p.Config.newRevealer()
	text := strings.Join(file.Rewrite(nil, r.reveal).Lines(), "\n")
	overrides := slices.Concat(r.overrides(flags), more)
	if r.err != nil {
		return nil, r.err
	}
	return fromText(w, p.Catalog, []byte(text), overrides, p.goStages)
}

// Unconfigured returns the plan that the workspace would have without its kingmaker.toml.
func Unconfigured(w *artifacts.Workspace, catalog *Catalog, overrides []Override, goStages []GoStage) (*Plan, error) {
	return fromText(w, catalog, nil, overrides, goStages)
}

// fromText returns a blank plan whose kingmaker.toml is that text.
func fromText(w *artifacts.Workspace, catalog *Catalog, text []byte, overrides []Override, goStages []GoStage) (*Plan, error) {
	cfg, err := parseConfig(text, catalog, overrides)
	if err != nil {
		return nil, err
	}
	return New(w, catalog, cfg, goStages)
}

// A Judgement is the state of a stage under the flags that it was built with.
type Judgement struct {
	artifacts.Outcome
	// Target and Flags are the command that brings it up to date.
	Target string
	Flags  []manifest.Flag
	Needs  []string
	// Graph has the outcomes of all the stages that this one needs under those flags.
	Graph []artifacts.Outcome
}

// JudgeByFlags judges each of the builds that had flags by those flags, since a result is out of date only when its own
// inputs have changed. It leaves out one whose flags no longer fit the configuration.
func (p *Plan) JudgeByFlags(ctx context.Context, builds []*manifest.Manifest) (map[string]Judgement, error) {
	byFlags := map[string][]*manifest.Manifest{}
	for _, m := range builds {
		if m != nil && len(m.Flags) > 0 {
			flags := fmt.Sprintf("%q", m.Flags)
			byFlags[flags] = append(byFlags[flags], m)
		}
	}
	judged := map[string]Judgement{}
	for _, flags := range slices.Sorted(maps.Keys(byFlags)) {
		p.judgeAlike(ctx, byFlags[flags], judged)
	}
	return judged, ctx.Err()
}

// judgeAlike judges builds that had the same flags.
func (p *Plan) judgeAlike(ctx context.Context, builds []*manifest.Manifest, judged map[string]Judgement) {
	flagged, err := p.WithFlags(builds[0].Flags)
	if err != nil {
		return
	}
	for name, d := range p.Declared {
		if d.forbidden {
			flagged.Forbid(name, d.Err)
		}
	}
	for _, m := range builds {
		_, err := flagged.Need(cmp.Or(m.Target, m.Stage))
		if d := flagged.Declared[m.Stage]; err == nil && d != nil && d.Err == nil {
			flagged.Goals = append(flagged.Goals, Goal{Stage: m.Stage})
		}
	}
	graph, err := flagged.Graph()
	if err != nil {
		return
	}
	outcomes, _ := flagged.Status(ctx, graph) // The status without flags meets the same error.
	for _, m := range builds {
		if i := slices.IndexFunc(outcomes, func(o artifacts.Outcome) bool { return o.Name == m.Stage }); i >= 0 {
			stage := graph.Stages()[i]
			judged[m.Stage] = Judgement{Outcome: outcomes[i], Target: stage.Target, Flags: stage.Flags, Needs: stage.Needs(), Graph: outcomes}
		}
	}
}
