package plan

// This file holds the tables that belong to no target: [executor] and [cache].

import (
	"slices"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/settings"
)

type executorSettings struct {
	Kind  string          `key:"kind" default:"local" oneof:"local slurm" help:"Where shards run."`
	Slurm artifacts.Slurm `key:",inline"`
}

var executorTable = SingleTable[executorSettings]("executor")

// ApplyTo gives a workspace its executor, its shared cache and the size of its copies.
func (c *Config) ApplyTo(w *artifacts.Workspace) {
	w.Slurm = nil
	if s, _ := executorTable.Named(c, ""); s.Kind == "slurm" {
		w.Slurm = &s.Slurm
	}
	w.Secret = slices.Clone(c.Secret)
	for _, table := range c.values {
		w.Secret = append(w.Secret, settings.SecretNames(table)...)
	}
	w.Cache, _ = cacheTable.Named(c, "")
	store, _ := storeTable.Named(c, "")
	w.MaxCopy = new(store.maxCopy())
}

var cacheTable = SingleTable[artifacts.Cache]("cache")
