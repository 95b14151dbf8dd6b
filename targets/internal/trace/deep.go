package trace

// This file checks a sample of a dataset's rows against the text of their games.

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/data/study"
	"github.com/kingmaker/kingmaker/internal/sample"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
	"github.com/kingmaker/kingmaker/manifest"
)

// A Check is the result of replaying a sample of one dataset's rows.
type Check struct {
	Path   string `json:"path"`
	Agreed int    `json:"agreed"`
	// Skipped counts the rows that could not be replayed, and Why gives the first reason.
	Skipped int    `json:"skipped"`
	Why     string `json:"why_skipped,omitempty"`
	// Wrong describes each row that is not the position of its game.
	Wrong []string `json:"wrong,omitempty"`
}

// Rows are sampled in a few runs, because tracing one costs as much as tracing its neighbours too.
const sampleRuns, runRows, runStride = 4, 10, 23

// A sampled row waits for the text of its game.
type sampled struct {
	*Origin
	line int64
}

// Check replays a sample of an output's rows with notnil/chess. It returns nil if the rows hold no positions.
func (t *Tracer) Check(ctx context.Context, link *manifest.Link, out manifest.Output) (*Check, error) {
	d, err := t.open(ctx, link.Abs(out.Path))
	if errors.Is(err, errBinary) || errors.Is(err, bufio.ErrTooLong) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	rows, err := d.sample(ctx)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	check, byFile := &Check{Path: out.Path}, map[string][]sampled{}
	for _, line := range slices.Sorted(maps.Keys(rows)) {
		origin, err := t.row(ctx, d, line, rows[line])
		switch {
		case errors.Is(err, ErrNoTrail) || errors.Is(err, artifacts.ErrNotStored):
			check.skip(err.Error())
		case err != nil:
			return nil, err
		case origin.games == nil:
			check.skip("it comes from " + origin.File + ", which holds no moves")
		default:
			byFile[origin.File] = append(byFile[origin.File], sampled{origin, line})
		}
	}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		games, err := gameTexts(byFile[file])
		for _, row := range byFile[file] {
			if err != nil {
				check.skip(err.Error())
			} else {
				check.add(row, games[row.Line], replacesPositions(link))
			}
		}
	}
	return check, ctx.Err()
}

func (c *Check) skip(why string) {
	c.Skipped++
	if c.Why == "" {
		c.Why = why
	}
}

func (c *Check) add(row sampled, game string, replaced bool) {
	want, err := replay(game, *row.Ply)
	switch {
	case err != nil:
		c.skip(fmt.Sprintf("notnil/chess cannot follow %s:%d: %v", row.File, row.Line, err))
	case shows([]byte(row.Row), want):
		c.Agreed++
	case replaced:
		c.skip("the position was replaced by the end of an exchange")
	default:
		c.Wrong = append(c.Wrong, fmt.Sprintf("line %d is not ply %d of %s:%d, which is %s", row.line, *row.Ply, row.File, row.Line, want))
	}
}

// replacesPositions reports whether a stage in the chain may write positions that its games never reached.
func replacesPositions(l *manifest.Link) bool {
	leaf := l.Params[l.Section+".quiet_leaf"]
	return leaf == "true" || leaf != "false" && l.Params[l.Section+".preset"] == `"leorik"` || slices.ContainsFunc(l.Makers, func(maker *manifest.Link) bool {
		return maker != nil && maker.Engine == nil && replacesPositions(maker)
	})
}

// sample returns some rows that hold a position, by line. They follow from the file's content.
func (d *dataset) sample(ctx context.Context) (map[int64][]byte, error) {
	random := rand.New(rand.NewPCG(binary.LittleEndian.Uint64(d.output.Digest[:]), 0))
	perRun := int64(runRows)
	if gamesReader(d.link) != d.link && !slices.Contains(d.header, study.GameID) {
		perRun = 1 // Each one takes a search through the inputs.
	}
	wanted := map[int64]bool{}
	for range sampleRuns {
		first := random.Int64N(d.output.Rows)
		for i := range perRun {
			wanted[1+(first+i*runStride)%d.output.Rows] = true
		}
	}
	rows, last := map[int64][]byte{}, slices.Max(slices.Collect(maps.Keys(wanted)))
	return rows, eachLine(ctx, d.file, func(number int64, line []byte) bool {
		if wanted[number] {
			if _, hasPosition := planesOf(line); hasPosition {
				rows[number] = bytes.Clone(line)
			}
		}
		return number < last
	})
}

// gameTexts reads, in one pass over their one file, the text from each row's game onwards, by its first line.
func gameTexts(rows []sampled) (map[int]string, error) {
	games, name := rows[0].games, rows[0].File
	for _, in := range games.Inputs {
		inner, within := strings.CutPrefix(name, in.Name)
		if !within || inner != "" && inner[0] != '/' {
			continue
		}
		var source unpack.Source = unpack.Path(games.Abs(in.Path))
		if in.Embedded {
			source = sample.Source{}
		}
		for member, err := range unpack.Members(source) {
			if err != nil {
				return nil, err
			} else if member.Inner == inner {
				return readGames(unpack.Text(member), rows)
			}
		}
	}
	return nil, fmt.Errorf("%s is no longer among the inputs of %s", name, games.Stage)
}

// mostText is how much is kept from the start of a game, which is more than the longest with comments.
const mostText = 256 << 10

func readGames(text io.Reader, rows []sampled) (map[int]string, error) {
	open, games, last := map[int]*strings.Builder{}, map[int]string{}, 0
	for _, row := range rows {
		games[row.Line], last = "", max(last, row.Line)
	}
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, longestLine)
	for number := 1; (number <= last || len(open) > 0) && lines.Scan(); number++ {
		if _, starts := games[number]; starts {
			open[number] = new(strings.Builder)
		}
		for start, game := range open {
			game.Write(lines.Bytes())
			game.WriteByte('\n')
			games[start] = game.String()
			if game.Len() > mostText {
				delete(open, start)
			}
		}
	}
	return games, lines.Err()
}
