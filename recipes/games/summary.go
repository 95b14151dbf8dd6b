// What the stage has to say: summary.json, counts, warnings and the verdict.

package games

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/data/filekind"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

const summaryVersion = 1

// A tally accounts for games: Read is the sum of the rest.
type tally struct {
	Read       int64 `json:"read"`
	Rejected   int64 `json:"rejected"`
	Filtered   int64 `json:"filtered"`
	Duplicates int64 `json:"duplicates"`
	Kept       int64 `json:"kept"`
}

type summary struct {
	Version int `json:"version"`
	tally
	// From here to NullMoves, all is about the kept games.
	Plies      int64 `json:"plies"`
	Checkmates int64 `json:"checkmates"`
	Results    struct {
		White int64 `json:"1-0"`
		Draw  int64 `json:"1/2-1/2"`
		Black int64 `json:"0-1"`
		None  int64 `json:"*"`
	} `json:"results"`
	Unlabelled   int64            `json:"unlabelled"`
	Forfeits     int64            `json:"forfeits"`
	Scored       int64            `json:"scored"`
	NullMoves    int64            `json:"null_moves"`
	SkippedLines int64            `json:"skipped_lines"`
	FilteredBy   map[string]int64 `json:"filtered_by"`
	Files        []*fileSummary   `json:"files"`
}

type fileSummary struct {
	Name string `json:"file"`
	tally
	signs  signs
	unread unread
}

// file returns the entry of the file being read, which is new if a file starts.
func (s *summary) file(name string) *fileSummary {
	if len(s.Files) == 0 || s.Files[len(s.Files)-1].Name != name {
		s.Files = append(s.Files, &fileSummary{Name: name})
	}
	return s.Files[len(s.Files)-1]
}

func (s *summary) add(file *fileSummary, more tally) {
	for _, t := range []*tally{&s.tally, &file.tally} {
		t.Read += more.Rejected + more.Filtered + more.Duplicates + more.Kept
		t.Rejected += more.Rejected
		t.Filtered += more.Filtered
		t.Duplicates += more.Duplicates
		t.Kept += more.Kept
	}
}

// report gives the counts and warnings, or the reason why the games will not do.
func (a *assembly) report(files []recipe.File) error {
	s := &a.summary
	for i, count := range []recipe.Count{
		{Name: "read", N: s.Read}, {Name: "rejected", N: s.Rejected}, {Name: "filtered", N: s.Filtered},
		{Name: "duplicates", N: s.Duplicates}, {Name: "kept", N: s.Kept}, {Name: "plies", N: s.Plies},
		{Name: "checkmates", N: s.Checkmates},
		{Name: "unlabelled", N: s.Unlabelled}, {Name: "forfeits", N: s.Forfeits},
		{Name: "null_moves", N: s.NullMoves}, {Name: "skipped_lines", N: s.SkippedLines},
	} {
		if alwaysShown := i < 7; alwaysShown || count.N > 0 {
			a.job.Count(count.Name, count.N)
		}
	}
	examples := "\n  " + strings.Join(a.examples, "\n  ")
	wrongKind := s.wrongKind(files)
	switch {
	case s.Read == s.Rejected && wrongKind != "":
		return fmt.Errorf("no game can be read: %s", wrongKind)
	case s.Read == 0:
		return fmt.Errorf("no game can be read: found no PGN in %s", nameSome(files))
	case s.Read == s.Rejected:
		return fmt.Errorf("no game can be read: %d found, %d rejected, starting with%s", s.Read, s.Rejected, examples)
	case wrongKind != "":
		a.job.Warn("%s", wrongKind)
		examples += "\n" + wrongKind
	}
	switch {
	case len(a.absentTags) > 0:
		return fmt.Errorf("the filter asks for the tag %s, which none of the %d games has", a.absentTags[0], s.Read)
	case s.Rejected > 10 && float64(s.Rejected)/float64(s.Read) > a.params.MaxRejected:
		return fmt.Errorf("%d of %d games are rejected, which is more than max_rejected (%v) allows; raise it to go on without them. The first are%s",
			s.Rejected, s.Read, a.params.MaxRejected, examples)
	case s.Rejected > 0:
		a.job.Warn("rejected.tsv lists %d of %d games, starting with %s", s.Rejected, s.Read, a.examples[0])
	}
	a.warnIfThin()
	a.warnAboutFiles()
	return nil
}

// wrongKind says what the first file is that gave no game and is not PGN.
func (s *summary) wrongKind(files []recipe.File) string {
	const mostOpened = 10
	opened := 0
	for _, f := range s.Files {
		if f.Read > f.Rejected {
			continue
		}
		i := slices.IndexFunc(files, func(file recipe.File) bool { return strings.HasPrefix(f.Name+"/", file.Name()+"/") })
		opened++
		if i < 0 || opened > mostOpened {
			break
		} else if kind := filekind.Explain(files[i], filekind.PGN); kind != "" {
			return kind
		}
	}
	return ""
}

func nameSome(files []recipe.File) string {
	switch len(files) {
	case 0:
		return "the input, which names no file"
	case 1:
		return files[0].Name()
	}
	return fmt.Sprintf("%s or the %d other files", files[0].Name(), len(files)-1)
}

func (a *assembly) warnIfThin() {
	s := &a.summary
	if 20*s.Kept >= s.Read {
		return
	}
	var reasons []string
	for _, term := range slices.Sorted(maps.Keys(s.FilteredBy)) {
		reasons = append(reasons, fmt.Sprintf("the filter %s dropped %d", term, s.FilteredBy[term]))
	}
	if s.Duplicates > 0 {
		reasons = append(reasons, fmt.Sprintf("dedupe dropped %d", s.Duplicates))
	}
	if s.Rejected > 0 {
		reasons = append(reasons, fmt.Sprintf("%d are rejected", s.Rejected))
	}
	a.job.Warn("%d of %d games are kept: %s", s.Kept, s.Read, strings.Join(reasons, ", "))
}

// warnAboutFiles names the first file with each kind of trouble.
func (a *assembly) warnAboutFiles() {
	files := a.summary.Files
	if i := slices.IndexFunc(files, func(f *fileSummary) bool { return f.Read == 0 }); i >= 0 {
		a.job.Warn("found no game in %s", files[i].Name)
	}
	if i := slices.IndexFunc(files, func(f *fileSummary) bool { return 4*f.unread.Games > f.Kept+f.Duplicates }); i >= 0 {
		f := files[i]
		a.job.Warn("the comments of %d games in %s look like scores, as {%s} does, but are in no form that is read, so those games have none",
			f.unread.Games, f.Name, f.unread.Example)
	}
}
