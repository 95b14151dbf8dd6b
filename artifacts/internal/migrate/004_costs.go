package migrate

// This file tells what the builds of earlier releases cost, which their manifests do not all say.

import (
	"path"
	"slices"

	"github.com/kingmaker/kingmaker/manifest"
)

// WithCosts returns the manifest with Training and EngineSeconds as the present release would have set them.
func WithCosts(old *manifest.Manifest) *manifest.Manifest {
	m := *old
	usedEngine := slices.ContainsFunc(m.Inputs, func(in manifest.Input) bool { return in.Role == "engine" })
	switch recipe := path.Base(m.Code.Package); {
	case recipe == "net", recipe == "netcommand", recipe == "command" && m.Seconds >= manifest.LongRunSeconds:
		m.Training = true
	case m.EngineSeconds > 0 || m.Observed != nil:
		// Commit 3151854 recorded neither.
	case slices.Contains([]string{"selfplay", "gate", "suite", "booksearch"}, recipe), recipe == "positions" && usedEngine:
		m.EngineSeconds = max(m.Seconds, 0.001)
	}
	return &m
}
