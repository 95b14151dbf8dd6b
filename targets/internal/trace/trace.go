// Package trace leads from a row of a text dataset back to the game and ply that it came from.
package trace

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/data/study"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/manifest"
)

// An Origin is where a row came from. Its file and line are those of the game,
// or of the row itself in a file that Kingmaker did not make.
type Origin struct {
	Row string `json:"row"`
	gameset.Place
	// Ply is nil when the source does not tell.
	Ply *int `json:"ply"`
	// Via lists the rows of other datasets that lie between. Each is the first with the same text or position.
	Via []Step `json:"via,omitempty"`

	// games is the build that read the game, if there is one.
	games *manifest.Link
}

// A Step is a line of a file.
type Step struct {
	File string `json:"file"`
	Line int64  `json:"line"`
}

// A Tracer traces rows. It keeps what it opens, and is not safe for concurrent use.
type Tracer struct {
	Workspace *artifacts.Workspace
	Chain     *manifest.Chain

	datasets map[string]*dataset
	sets     map[*manifest.Link]*games
}

// A dataset is an output that is as its manifest says.
type dataset struct {
	link     *manifest.Link
	output   manifest.Output
	file     string
	header   []string
	replayer *artifacts.Replayer
}

// Line traces a line, counted from 1, of the output at an absolute path.
func (t *Tracer) Line(ctx context.Context, file string, number int64) (*Origin, error) {
	d, err := t.open(ctx, file)
	if err != nil {
		return nil, err
	}
	var row []byte
	var last int64
	err = eachLine(ctx, file, func(n int64, line []byte) bool {
		last = n
		if n == number {
			row = bytes.Clone(line)
		}
		return n < number
	})
	switch {
	case err != nil:
		return nil, err
	case last < number:
		return nil, fmt.Errorf("%s has only %d lines", d.output.Path, last)
	case len(bytes.TrimSpace(row)) == 0:
		return nil, fmt.Errorf("line %d of %s is empty", number, d.output.Path)
	case number == 1 && slices.Contains(d.header, study.FEN):
		return nil, fmt.Errorf("line 1 of %s is its header; the first row is line 2", d.output.Path)
	}
	return t.row(ctx, d, number, row)
}

func (t *Tracer) open(ctx context.Context, file string) (*dataset, error) {
	if d := t.datasets[file]; d != nil {
		return d, nil
	}
	if fspath.IsFolder(file) {
		return nil, fmt.Errorf("%s is a folder; name a file in it", fspath.Label(t.Workspace.Root, file))
	}
	sum, err := digest.OfFile(ctx, file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s does not exist; build it first", file)
	} else if err != nil {
		return nil, err
	}
	link, err := t.Chain.Follow(file)
	if err != nil {
		return nil, err
	}
	d := &dataset{link: link, file: file}
	d.output, _ = link.OutputAt(file)
	if d.output.Digest != sum {
		return nil, fmt.Errorf("%s was modified, so its lines are not those that %s wrote; build it again", file, link.Stage)
	}
	err = eachLine(ctx, file, func(_ int64, line []byte) bool {
		d.header = cells(line)
		return false
	})
	if t.datasets == nil {
		t.datasets, t.sets = map[string]*dataset{}, map[*manifest.Link]*games{}
	}
	if err == nil {
		t.datasets[file] = d
	}
	return d, err
}

func cells(line []byte) []string {
	fields, _ := csv.NewReader(bytes.NewReader(line)).Read() // What is no CSV has no cells.
	return fields
}

// cell returns a row's value in the named column, or "".
func (d *dataset) cell(row []byte, column string) string {
	if at, values := slices.Index(d.header, column), cells(row); at >= 0 && at < len(values) {
		return values[at]
	}
	return ""
}

func (t *Tracer) row(ctx context.Context, d *dataset, number int64, row []byte) (origin *Origin, err error) {
	id, idErr := gameset.ParseID(d.cell(row, study.GameID))
	ply, plyErr := strconv.Atoi(d.cell(row, study.Ply))
	switch reader := gamesReader(d.link); {
	case reader != nil && idErr == nil && plyErr == nil:
		origin, err = t.byID(reader, id, ply)
	case reader == d.link:
		origin, err = t.byShard(ctx, d, number, row)
	default:
		origin, err = t.byText(ctx, d, row)
	}
	if errors.Is(err, artifacts.ErrNotStored) {
		return nil, fmt.Errorf("%w; to trace %s, run `kingmaker clean %s` and build it again", err, d.output.Path, d.link.Stage)
	} else if err != nil {
		return nil, err
	}
	origin.Row = string(row)
	return origin, nil
}

// byText looks for the row among the stage's inputs, as a shuffle or a change of format has only moved it.
func (t *Tracer) byText(ctx context.Context, d *dataset, row []byte) (*Origin, error) {
	var files []string
	for _, in := range d.link.Inputs {
		if file := d.link.Abs(in.Path); !in.Embedded && in.Path != "" && in.Role != "program" {
			if sum, err := digest.OfFile(ctx, file); err != nil || sum != in.Digest {
				continue
			}
			if filepath.Base(file) == filepath.Base(d.file) { // A tool names each output after its input.
				files = slices.Insert(files, 0, file)
			} else {
				files = append(files, file)
			}
		}
	}
	for _, file := range files {
		origin, err := findRow(ctx, file, row)
		if errors.Is(err, errBinary) || err == nil && origin == nil {
			continue
		} else if err != nil {
			return nil, err
		}
		origin.File = fspath.Label(t.Workspace.Root, file)
		source, err := t.open(ctx, file)
		if err != nil {
			return origin, ctx.Err() // It is the user's own file, where the trail ends.
		}
		step := Step{origin.File, int64(origin.Line)}
		origin, err = t.row(ctx, source, step.Line, []byte(origin.Row))
		if err == nil {
			origin.Via = append([]Step{step}, origin.Via...)
		}
		return origin, err
	}
	return nil, fmt.Errorf("%w: no unchanged text input of %s holds that row or its position", ErrNoTrail, d.link.Stage)
}

// ErrNoTrail means that a row was not copied from a game or from another text.
var ErrNoTrail = errors.New("the row cannot be traced")

// findRow returns the first line of a file that a row could have been made from, or nil.
// Where tags stand above lists of FENs, they give the players and the ply.
func findRow(ctx context.Context, file string, row []byte) (*Origin, error) {
	origin, matches, ply, found := &Origin{}, sameRow(row), -1, false
	tags := map[string]*string{"White": &origin.White, "Black": &origin.Black, "Event": &origin.Event, "Date": &origin.Date, "Result": &origin.Result}
	err := eachLine(ctx, file, func(number int64, line []byte) bool {
		if name, value, isTag := tagOf(line); isTag {
			if ply != 0 {
				origin.Place = gameset.Place{}
			}
			ply = 0
			if tags[name] != nil {
				*tags[name] = value
			}
		} else if len(line) > 0 && ply >= 0 {
			ply++
		}
		found = matches(line)
		if found {
			origin.File, origin.Line, origin.Row = file, int(number), string(line)
			if played := ply - 1; played >= 0 && fenOf(line) != nil {
				origin.Ply = &played
			}
		}
		return !found
	})
	if !found {
		return nil, err
	}
	return origin, err
}
