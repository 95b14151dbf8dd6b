package engineconfig

// This file lets a net stand for the workspace's engine with that net, and says which net an engine has.

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/net/nnue"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// CheckpointsOutput is the folder of a net's stage that holds an outside trainer's checkpoints.
const CheckpointsOutput = "checkpoints"

// netNamed returns the target or file of the net that a word names in place of an engine, or "". A user's program of that name comes first.
func netNamed(p *plan.Plan, word string) string {
	if extension := path.Ext(word); !p.MakesNets(word) && (extension == ".nnue" || extension == ".quantized_weights") {
		return plan.AsPath(word)
	}
	if _, err := findProgram(p, word, "."); err == nil {
		return ""
	}
	if !p.MakesNets(word) {
		d := &plan.Declaration{Plan: p, Stage: &artifacts.Stage{}}
		if strings.Contains(word, "/") && p.MakesNets(d.Maker(p.Relative(word)).Stage) {
			return plan.AsPath(word)
		}
		return ""
	}
	if a, instance := p.Catalog.Find(word); a != nil && (instance == "" || p.Config.Sets(a.Table, instance)) {
		_, part, _ := p.NetMaker(a, instance).MakesNet() // The target's declaration reports a bad shape.
		return plan.Qualified(word, part)
	}
	return word
}

// findWithNet returns the workspace's engine with a net, under the name that the user gave.
func findWithNet(p *plan.Plan, name, net string) (Engine, error) {
	if members := p.Members(name); members[0] != name {
		return Engine{}, plan.SweepError(name, members)
	}
	own, err := Own(p)
	if err == nil && netNamed(p, own) != "" && !p.Config.Sets(Table, own) {
		err = fmt.Errorf("the workspace's engine is %s, which is a net too", own)
	}
	if err != nil {
		return Engine{}, fmt.Errorf("the net %s needs an engine to play it: %w", name, err)
	}
	e, err := Find(p, own)
	e.label, e.net, e.netless = p.Portable(name), net, own
	return e, err
}

// checkpointsOf lists the checkpoints of a net that has been trained. How many there will be is not known before.
func checkpointsOf(p *plan.Plan, net string) (refs []string, _ error) {
	d, err := p.Need(net)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(d.Stage.Outputs, func(out artifacts.Output) bool { return out.Name == CheckpointsOutput })
	if i < 0 {
		return nil, fmt.Errorf("%s keeps no checkpoints; name its trainer's files in %s.checkpoints", net, d.Section())
	}
	built, err := manifest.Read(p.Workspace.Abs(d.Stage.Outputs[i].ManifestPath()))
	if err != nil {
		return nil, fmt.Errorf("the checkpoints of %s are not known yet; build %[1]s first", net)
	}
	for _, out := range built.Outputs {
		if strings.HasPrefix(out.Name, CheckpointsOutput+"/") {
			refs = append(refs, net+"#"+out.Name)
		}
	}
	return refs, nil
}

// shapeOf returns the shape of a net that Kingmaker made, and false for any other file.
func shapeOf(p *plan.Plan, in artifacts.Input) (nnue.Shape, bool) {
	maker := p.MakerOfNet(in)
	if maker == nil {
		return nnue.Shape{}, false
	}
	shape, _, err := maker.MakesNet()
	file := (&plan.Declaration{Plan: p}).PlaceOf(in)
	return shape, err == nil && (path.Base(file) == shape.FileName() || isCheckpoint(in))
}

func isCheckpoint(in artifacts.Input) bool {
	return strings.HasPrefix(in.Output, CheckpointsOutput+"/")
}

// knownNet returns the net that the engine's scores must follow, or nil unless it has just one, which Kingmaker made and can evaluate.
// The supply must be that of the running engine.
func (s *supply) knownNet(settings engineio.Settings) *engineio.KnownNet {
	p, inputs := s.d.Plan, slices.Clone(s.inputs)
	isOverridden := slices.ContainsFunc(slices.Collect(maps.Keys(settings.Options)), engineio.IsNetOption)
	if nets := s.e.nets(); s.e.embedsNet() && !isOverridden && (s.use.Net != "" || len(nets) == 1) {
		inputs = append(inputs, s.resolve(cmp.Or(s.use.Net, strings.Join(nets, "")))...)
	}
	inputs = slices.DeleteFunc(inputs, func(in artifacts.Input) bool {
		shape, made := shapeOf(p, in)
		return !made || shape.Family == nnue.Custom
	})
	if len(inputs) != 1 || len(s.e.tunings) > 0 {
		return nil
	}
	shape, _ := shapeOf(p, inputs[0])
	file := s.d.PlaceOf(inputs[0])
	load := func() (func(*chess.Position) int, error) {
		net, err := nnue.Read(shape, unpack.Path(p.Workspace.Abs(file)))
		return func(position *chess.Position) int {
			board := nnue.BoardOf(position)
			return net.Eval(&board)
		}, err
	}
	return &engineio.KnownNet{Name: file, Shape: fmt.Sprintf("%#v", shape), Load: load}
}

// NetsMustDiffer reports whether engines with different nets must score differently. A tuner may have changed a file of weights too little for that.
func NetsMustDiffer(p *plan.Plan, uses ...Use) bool {
	for _, use := range uses {
		name, _ := splitRevision(p, use.Name)
		if e, err := Find(p, name); err != nil || e.TrustFiles || len(e.tunings) > 0 || use.Tuned != "" {
			return false
		}
	}
	return true
}

// splitRevision splits NAME@REVISION, unless that is a path.
func splitRevision(p *plan.Plan, word string) (name, revision string) {
	name, revision, found := strings.Cut(word, "@")
	if !found || strings.ContainsAny(name, `/\`) || p.Exists(word) {
		return word, ""
	}
	return name, revision
}
