package engineconfig

// This file resolves EVALFILE, by which OpenBench and most Makefiles name the network to build in.

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/engine/build"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

const evalFile = "EVALFILE"

// evalFiles lists the values that the table of a built engine gives it.
func (e Engine) evalFiles() (values []string) {
	for _, setting := range slices.Concat(runner.Assignments(e.Env), e.Build, e.Flags) {
		if value, ok := strings.CutPrefix(setting, evalFile+"="); ok && e.Path == "" {
			values = append(values, value)
		}
	}
	return values
}

// placeNet puts the net that EVALFILE stands for into the build's tree, where the build finds it by its whole path.
func (s *supply) placeNet(p *build.Params) {
	p.Build, p.Env = slices.Clone(p.Build), maps.Clone(p.Env)
	place := func(value string) string {
		in, ok := s.net(value)
		if !ok {
			return value
		}
		in.Name = path.Join(".evalfile", s.baseName(in))
		s.add(in)
		return in.Name
	}
	// Only the setting that wins counts.
	for _, words := range [][]string{p.Flags, p.Build} {
		for i, word := range slices.Backward(words) {
			if value, ok := strings.CutPrefix(word, evalFile+"="); ok {
				words[i] = evalFile + "=" + place(value)
				return
			}
		}
	}
	if value, set := p.Env[evalFile]; set {
		p.Env[evalFile] = place(value)
	}
}

// net finds what a value stands for, unless the build can reach that as it is: by an absolute path, or in its tree.
func (s *supply) net(value string) (artifacts.Input, bool) {
	p := s.d.Plan
	_, _, isTarget := s.d.TargetOf(value)
	placed := slices.ContainsFunc(s.inputs, func(in artifacts.Input) bool { return in.Name == path.Clean(value) })
	inTree := path.Join(s.e.Dir, value)
	switch {
	case s.use.Net != "" && (s.e.isNet(value) || !placed):
		return s.one(s.use.Net), true
	case value == "" || placed || filepath.IsAbs(value):
		return artifacts.Input{}, false
	case s.e.Dir != "" && filepath.IsLocal(value) && (p.IsFile(inTree) || s.d.Maker(inTree).Stage != ""):
		if s.use.Revision == "" || s.e.tree(p.Workspace).HasFile(context.Background(), s.use.Revision, value) {
			return artifacts.Input{}, false
		}
		return s.one(plan.AsPath(inTree)), true // No revision has a net that git ignores.
	case isTarget:
		return s.one(value), true
	}
	for _, file := range []string{p.Relative(value), inTree} {
		if p.IsFile(file) || s.d.Maker(file).Stage != "" {
			return s.one(plan.AsPath(file)), true
		}
	}
	return artifacts.Input{}, false
}
