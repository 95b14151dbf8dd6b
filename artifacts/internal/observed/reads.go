package observed

// This file is the form in which shards, answers and stages keep what their engines opened.

import (
	"fmt"
	"path"
	"slices"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/manifest"
)

// Engines are those that one result uses, in the order of its files.
type Engines []*Engine

// Reads holds, for each of a result's Engines, what it had opened beyond its trial. It is nil if none had opened anything.
type Reads []manifest.Observed

// Reads returns what a result that is made now depends on.
func (engines Engines) Reads() Reads {
	reads, opened := make(Reads, len(engines)), false
	for i, e := range engines {
		reads[i] = e.record()
		opened = opened || len(reads[i].Files)+len(reads[i].Absent)+len(reads[i].Ignore)+len(reads[i].Unseen) > 0
	}
	if !opened {
		return nil
	}
	return reads
}

// Opened returns the state of each path that the engine has opened beyond its trial, by the path's last part.
func (e *Engine) Opened() map[string]digest.Digest {
	record, opened := e.record(), map[string]digest.Digest{}
	for _, name := range record.Absent {
		opened[path.Base(name)] = digest.Digest{}
	}
	for _, file := range record.Files {
		opened[path.Base(file.Path)] = file.Digest
	}
	return opened
}

// Add makes all later results depend on what a stored one did, since they may be made from it.
func (engines Engines) Add(reads Reads) {
	for i := range min(len(engines), len(reads)) {
		engines[i].add(reads[i])
	}
}

// Check reports whether a stored result still holds. If it does not, now is a digest of what
// its files have become, which tells the results for different contents of those files apart.
func (engines Engines) Check(reads Reads) (now digest.Digest, holds bool) {
	if len(reads) == 0 || len(reads) != len(engines) {
		return digest.Digest{}, len(reads) == 0
	}
	sum := digest.NewWriter()
	holds = true
	for i, e := range engines {
		present := e.checker.Recheck(e.ctx, &reads[i])
		holds = holds && Same(&reads[i], present)
		_, _ = fmt.Fprintf(sum, "%v %q %q\n", present.Files, present.Ignore, e.Locations)
	}
	return sum.Sum(), holds
}

// Observed returns what a stage's manifest says of its engines: all that they opened beyond their trials,
// and what the trials found that is no input.
func (engines Engines) Observed() *manifest.Observed {
	all := &manifest.Observed{}
	for _, e := range engines {
		late := e.record()
		all.Files = append(all.Files, late.Files...)
		for _, file := range e.Trial.Observed.Files {
			if file.System || runner.By(file.By) == runner.Rewritten {
				all.Files = append(all.Files, file)
			}
		}
		all.Absent, all.Ignore = union(all.Absent, late.Absent), union(all.Ignore, late.Ignore)
		all.Unseen = union(all.Unseen, slices.Concat(e.Trial.Observed.Unseen, late.Unseen))
	}
	slices.SortFunc(all.Files, compareFiles)
	all.Files = slices.Compact(all.Files)
	return all
}
