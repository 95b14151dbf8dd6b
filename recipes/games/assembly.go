// Joining the shards: duplicates, file names and line numbers.

package games

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/chess/pgn"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

type assembly struct {
	job      recipe.Job
	params   Params
	rejected recipe.Output
	seen     idSet

	set      gameset.Set
	sources  gameset.Sources
	summary  summary
	examples []string // the first few rejections
	// absentTags are those in the filter that no game has had so far.
	absentTags []string
}

func newAssembly(job recipe.Job, p Params, rejected recipe.Output) (*assembly, error) {
	filter, err := pgn.ParseFilter(p.Filter, p.RequireTags)
	a := &assembly{job: job, params: p, rejected: rejected, absentTags: filter.Tags()}
	a.set.Version, a.sources.Version, a.summary.Version = gameset.Version, gameset.Version, summaryVersion
	a.summary.FilteredBy = map[string]int64{}
	if err == nil && rejected != nil {
		_, err = fmt.Fprintln(rejected, "file\tline\tcause\tgame_line")
	}
	return a, err
}

// add takes in the next shard.
func (a *assembly) add(from origin, result recipe.Result) error {
	side, err := a.job.Load(result.Side)
	if err != nil {
		return err
	}
	ledger, err := gameset.ParseLedger(side)
	if err != nil {
		return err
	}
	shard, source := gameset.Shard{Blob: stored(result.Out)}, gameset.Source{Games: stored(result.Out), Ledger: stored(result.Side)}
	game := 0
	for i, part := range from.Parts {
		file := a.summary.file(from.files[part.File].Name() + part.Inner)
		said, err := a.addNotes(file, part.Line, &ledger.Notes)
		if err != nil {
			return err
		}
		if i == 0 {
			source.File, source.Line = file.Name, part.Line
		} else if said.Games > 0 {
			source.Later = append(source.Later, gameset.Part{Game: game, File: file.Name, Line: part.Line - said.Line})
		}
		var kept int64
		for end := min(game+said.Games, ledger.Len()); game < end; game++ {
			if entry := ledger.At(game); a.params.Dedupe && !a.seen.add(entry.ID) {
				shard.Duplicates.Add(game)
			} else {
				kept++
				a.count(entry)
			}
		}
		shard.Games += kept
		a.summary.add(file, tally{Duplicates: int64(said.Games) - kept, Kept: kept})
	}
	if shard.Games > 0 {
		a.job.Kept().Refer(result.Out)
		a.job.Kept().Refer(result.Side)
		a.set.Shards = append(a.set.Shards, shard)
		a.set.Games, a.set.Plies = a.summary.Kept, a.summary.Plies
		a.sources.Shards = append(a.sources.Shards, source)
	}
	return nil
}

// stored lets go of a blob's bytes.
func stored(blob recipe.Blob) recipe.Blob { return recipe.Blob{Digest: blob.Digest, Size: blob.Size} }

func (a *assembly) count(entry gameset.Entry) {
	s := &a.summary
	s.Plies += int64(entry.Plies)
	*[...]*int64{
		chess.NoResult: &s.Results.None, chess.WhiteWins: &s.Results.White,
		chess.BlackWins: &s.Results.Black, chess.Draw: &s.Results.Draw,
	}[entry.Result]++
	s.Checkmates += oneIf(entry.Checkmate)
	s.Unlabelled += oneIf(!entry.Labelled)
	s.Forfeits += oneIf(entry.Forfeit)
	s.Scored += oneIf(entry.Scored)
	s.NullMoves += oneIf(entry.NullMove)
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

func (a *assembly) addRejection(file *fileSummary, line int, row string) error {
	r, err := parseRejection(row)
	if err != nil {
		return fmt.Errorf("reading a shard's rejections: %w", err)
	}
	if len(a.examples) < 5 {
		a.examples = append(a.examples, fmt.Sprintf("%s:%d: %s", file.Name, line+r.line, r.cause))
	}
	a.summary.add(file, tally{Rejected: 1})
	if a.rejected == nil {
		return nil
	}
	a.rejected.AddRows(1)
	_, err = fmt.Fprintf(a.rejected, "%s\t%d\t%s\t%d\n", textCell(file.Name), line+r.line, r.cause, line+r.gameLine)
	return err
}

// textCell returns text in a form that a spreadsheet shows as it is. A leading apostrophe
// keeps it from being taken for a formula, or for a quoted cell that may hold one.
func textCell(text string) string {
	text = withinCell.Replace(text)
	if strings.IndexAny(strings.TrimSpace(text), `=+-@"`) == 0 {
		return "'" + text
	}
	return text
}

// addNotes takes one part's notes from the start of rest. line is where the part begins in its file.
func (a *assembly) addNotes(file *fileSummary, line int, rest *[]byte) (said notes, _ error) {
	next := func() (row []byte) {
		row, *rest, _ = bytes.Cut(*rest, []byte{'\n'})
		return row
	}
	if err := json.Unmarshal(next(), &said); err != nil {
		return said, fmt.Errorf("reading a shard's notes: %w", err)
	}
	for range said.Rejected {
		if err := a.addRejection(file, line-said.Line, string(next())); err != nil {
			return said, err
		}
	}
	for _, filtered := range said.Filtered {
		a.summary.FilteredBy[filtered.Name] += filtered.N
		a.summary.add(file, tally{Filtered: filtered.N})
	}
	a.summary.SkippedLines += said.SkippedLines
	file.unread.add(said.Unread)
	file.signs.add(said.Signs)
	a.absentTags = slices.DeleteFunc(a.absentTags, func(tag string) bool { return !slices.Contains(said.AbsentTags, tag) })
	return said, nil
}

// An idSet holds game ids in 11 to 21 bytes each. It is many small hash tables,
// so that growing one never needs room for a second copy of all.
type idSet [256]struct {
	slots []gameset.ID
	used  int
}

// add reports whether the id is new.
func (s *idSet) add(id gameset.ID) bool {
	id = cmp.Or(id, 1) // Zero marks a free slot.
	table := &s[id>>56]
	if 4*table.used >= 3*len(table.slots) {
		old := table.slots
		table.slots = make([]gameset.ID, max(2*len(old), 16))
		for _, kept := range old {
			if kept != 0 {
				*slotFor(table.slots, kept) = kept
			}
		}
	}
	slot := slotFor(table.slots, id)
	if *slot == id {
		return false
	}
	*slot = id
	table.used++
	return true
}

func slotFor(slots []gameset.ID, id gameset.ID) *gameset.ID {
	for i := id; ; i++ {
		if slot := &slots[i&gameset.ID(len(slots)-1)]; *slot == id || *slot == 0 {
			return slot
		}
	}
}
