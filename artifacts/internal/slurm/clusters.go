package slurm

// This file sends every command to the clusters that sbatch was told to use.

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
)

// Clusters are names as --clusters takes them. Among them, or for none, "" is this machine's own.
type Clusters []string

// Clusters returns those that sbatch will choose among.
func (s Settings) Clusters() Clusters {
	list := option(s.Args, cmp.Or(os.Getenv("SBATCH_CLUSTERS"), os.Getenv("SLURM_CLUSTERS")), "--clusters", "--cluster", "-M")
	return strings.FieldsFunc(list, func(c rune) bool { return c == ',' })
}

// With adds to a list the clusters that other stands for.
func (c Clusters) With(other Clusters) Clusters {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(c, other.each()))))
}

func (c Clusters) each() Clusters {
	if len(c) == 0 {
		return Clusters{""}
	}
	return c
}

// runOn names one cluster, which is all that scancel and scontrol take.
func runOn(ctx context.Context, cluster, name string, args ...string) (string, error) {
	if cluster != "" {
		args = append([]string{"--clusters=" + cluster}, args...)
	}
	return run(ctx, "", nil, name, args...)
}
