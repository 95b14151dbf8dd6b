// Parsing one shard of text.

package games

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/chess/pgn"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

// shardArgs are the parameters that act on each game alone.
type shardArgs struct {
	Filter       string
	RequireTags  bool
	MinPlies     int
	ScoreSide    pgn.ScoreSide
	Chess960     bool `json:",omitempty"`
	Bundled      bool
	KeepForfeits bool `json:",omitempty"`
	// Readings has an entry for each part whose scores are not read as usual.
	Readings map[int]reading `json:",omitempty"`
}

// notes are what each part of a shard has to say beyond the ledger. They are stored as a line
// of JSON, and then a line for each rejection, as a shard may hold very many.
type notes struct {
	Filtered     []recipe.Count `json:",omitempty"`
	SkippedLines int64          `json:",omitempty"`
	Signs        signs          `json:",omitzero"`
	Unread       unread         `json:",omitzero"`
	// AbsentTags are those in the filter that no game of the part has.
	AbsentTags []string `json:",omitempty"`
	// Line is where the part begins. Games counts those that it added to the ledger, and Rejected the lines that follow.
	Line, Games, Rejected int `json:",omitempty"`
}

// A rejection's lines count from 0 at the start of its shard.
type rejection struct {
	line, gameLine int
	cause          string
}

var withinCell = strings.NewReplacer("\t", " ", "\n", " ", "\r", " ")

func (r rejection) append(dst []byte) []byte {
	return fmt.Appendf(dst, "%d %d %s\n", r.line, r.gameLine, withinCell.Replace(r.cause))
}

func parseRejection(row string) (r rejection, err error) {
	line, rest, _ := strings.Cut(row, " ")
	gameLine, cause, _ := strings.Cut(rest, " ")
	r.line, err = strconv.Atoi(line)
	if err == nil {
		r.gameLine, err = strconv.Atoi(gameLine)
	}
	r.cause = strings.TrimSuffix(cause, "\n")
	return r, err
}

// unread counts the games whose comments look like scores and are in no known form.
type unread struct {
	Games   int64
	Example string
}

func (u *unread) note(g *pgn.Game) {
	if g.UnreadScore != nil {
		u.add(unread{1, unpack.String(g.UnreadScore)})
	}
}

func (u *unread) add(more unread) {
	u.Games, u.Example = u.Games+more.Games, cmp.Or(u.Example, more.Example)
}

// roomFor returns an empty buffer that should hold the games of so much text, which
// shrink by at least a third. Pages that are never written cost nothing; growing would.
func roomFor(buffer []byte, text int) []byte {
	if cap(buffer) < text*2/3 {
		return make([]byte, 0, 2*text)
	}
	return buffer
}

func parseShard(_ context.Context, s *recipe.Shard, args shardArgs) error {
	filter, err := pgn.ParseFilter(args.Filter, args.RequireTags)
	if err != nil {
		return err
	}
	p := parser{
		reader: pgn.Reader{Side: args.ScoreSide, Chess960: args.Chess960}, writer: gameset.NewWriter(roomFor(s.Out, len(s.Inputs[0])), s.Side),
		filter: filter, minPlies: args.MinPlies, tooShort: fmt.Sprintf("min_plies=%d", args.MinPlies),
	}
	var said []byte
	p.writer.KeepForfeits = args.KeepForfeits
	line, part := 0, 0
	for text := range textsOf(s.Inputs[0], args.Bundled) {
		if said, err = p.parse(said, text, line, args.Readings[part]); err != nil {
			return err
		}
		part++
		if args.Bundled {
			line += bytes.Count(text, []byte{'\n'}) + 1
		}
	}
	s.Out, s.Side, s.Compress = p.writer.Shard, p.writer.Finish(said), gameset.Compress
	return nil
}

type parser struct {
	reader   pgn.Reader
	writer   *gameset.Writer
	filter   pgn.Filter
	minPlies int
	tooShort string
}

// parse writes the games of one part, and appends its notes to dst.
func (p *parser) parse(dst, text []byte, line int, scores reading) ([]byte, error) {
	p.reader.Reset(text, line)
	p.reader.Turned = scores == turned
	said := notes{Line: line, AbsentTags: p.filter.Tags()}
	var rejections []byte
	for g := range p.reader.Games() {
		said.AbsentTags = p.filter.Lacking(g.Tags, said.AbsentTags)
		if scores == ignored {
			g.Scores = g.Scores[:0]
		}
		switch failed := p.filter.Failed(g.Tags); {
		case g.Fault != nil:
			rejections = rejection{g.Fault.Line, g.Line, g.Fault.Cause}.append(rejections)
			said.Rejected++
		case failed != "":
			said.Filtered = recipe.AddCount(said.Filtered, failed, 1)
		case len(g.Moves) < p.minPlies:
			said.Filtered = recipe.AddCount(said.Filtered, p.tooShort, 1)
		default:
			p.writer.Add(g)
			said.Signs.addGame(g)
			said.Unread.note(g)
			said.Games++
		}
	}
	said.SkippedLines = int64(p.reader.SkippedLines)
	encoded, err := json.Marshal(said)
	return append(append(append(dst, encoded...), '\n'), rejections...), err
}
