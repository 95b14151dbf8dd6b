package experiment

// This file defines the first part of a record, which is all that a table of results needs.

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// Version is that of the records that this release writes.
const Version = 1

// Folder is where a workspace keeps its records.
const Folder = "experiments"

// A Summary says what was tried and how it went.
type Summary struct {
	Version int `json:"version"`
	// ID follows from the stage's name, key and outputs. Several files may have one ID, such as those of two branches.
	ID     string    `json:"id"`
	Target string    `json:"target"`
	Date   time.Time `json:"date"`
	Note   string    `json:"note"`
	Headline
	Engines []Engine `json:"engines"`
	// Settings holds the keys that were not at their defaults. Those of the target's own table have no prefix.
	Settings map[string]string `json:"settings"`
	// Files lists the records with this ID. It is not stored.
	Files []string `json:"files,omitempty"`
}

// An Engine took part in a result.
type Engine struct {
	// Name is that of its table or its program.
	Name string `json:"name"`
	// Role is its part in the target, such as "candidate". It is empty for one that only made the target's data.
	Role string `json:"role,omitempty"`
	// Variant says what it was given beyond its own sources and table: a tune, a net or options.
	Variant string `json:"variant,omitempty"`
	// Commit is the last that changed its sources. It is empty for an engine that is not built from git.
	Commit    string    `json:"commit"`
	Subject   string    `json:"subject,omitempty"`
	Committed time.Time `json:"committed,omitzero"`
	// Changes is the fingerprint of what its sources had beyond that commit, and is empty if they had nothing.
	Changes string `json:"changes,omitempty"`
	// Dir, Sources and Exclude say which files were its sources, so that a commit which holds the changes can be found.
	Dir     string   `json:"dir,omitempty"`
	Sources []string `json:"sources,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
}

// Revision returns the short commit, with a plus sign if there were uncommitted changes.
func (e Engine) Revision() string {
	const short = 7
	revision := e.Commit[:min(len(e.Commit), short)]
	if e.Changes != "" {
		revision += "+"
	}
	return revision
}

// Label names the engine and its commit.
func (e Engine) Label() string {
	label := e.Name
	if e.Commit != "" {
		label += "@"
	}
	label += e.Revision()
	if e.Variant != "" {
		label += " with " + e.Variant
	}
	return label
}

// Description says what the engine's sources were, in words.
func (e Engine) Description() string {
	switch {
	case e.Changes != "" && e.Commit != "":
		return "uncommitted, after " + e.Subject
	case e.Changes != "":
		return "uncommitted"
	}
	return e.Subject
}

// Kind returns the target without its instance.
func (s Summary) Kind() string {
	kind, _, _ := strings.Cut(s.Target, ":")
	return kind
}

// Of reports whether the result is of a target, of one of its instances, or of an instance of that sweep.
func (s Summary) Of(target string) bool {
	rest, found := strings.CutPrefix(s.Target, target)
	return found && (rest == "" || rest[0] == ':' || rest[0] == '-')
}

// Match returns the two sides of a result that compares two engines.
func (s Summary) Match() (candidate, baseline Engine, ok bool) {
	if len(s.Engines) != 2 || s.Engines[0].Role != "candidate" || s.Engines[1].Role != "baseline" {
		return Engine{}, Engine{}, false
	}
	return s.Engines[0], s.Engines[1], true
}

// merge returns one summary for each ID, newest first, with the date of its first record and the notes of all.
func merge(summaries []Summary) []Summary {
	slices.SortStableFunc(summaries, func(a, b Summary) int { return a.Date.Compare(b.Date) })
	merged, places := []Summary{}, map[string]int{}
	for _, s := range summaries {
		place, seen := places[s.ID]
		if !seen {
			places[s.ID] = len(merged)
			merged = append(merged, s)
			continue
		}
		first := &merged[place]
		first.Files = append(first.Files, s.Files...)
		if first.Note == "" || s.Note == "" {
			first.Note = cmp.Or(first.Note, s.Note)
		} else if !first.HasNote(s.Note) {
			first.Note += noteSeparator + s.Note
		}
	}
	slices.Reverse(merged)
	return merged
}

const noteSeparator = "; "

// HasNote reports whether one of the result's records has that note.
func (s Summary) HasNote(note string) bool {
	return strings.Contains(noteSeparator+s.Note+noteSeparator, noteSeparator+note+noteSeparator)
}

// Differences returns, for each result, its settings as KEY=VALUE, without those that all results of its kind share.
func Differences(results []Summary) [][]string {
	type setting struct{ kind, key, value string }
	rows, rowsWith := map[string]int{}, map[setting]int{}
	for _, s := range results {
		rows[s.Kind()]++
		for key, value := range s.Settings {
			rowsWith[setting{s.Kind(), key, value}]++
		}
	}
	differences := make([][]string, len(results))
	for i, s := range results {
		for _, key := range slices.Sorted(maps.Keys(s.Settings)) {
			if rowsWith[setting{s.Kind(), key, s.Settings[key]}] < rows[s.Kind()] {
				differences[i] = append(differences[i], key+"="+s.Settings[key])
			}
		}
	}
	return differences
}
