package play

// This file writes games as cutechess does.

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/pgn"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

const lineWidth = 79

// Details are what a game keeps of each search, beyond its score and depth.
type Details struct {
	Nodes bool `key:"pgn_nodes" help:"Give each move's node count in the PGN."`
	Times bool `key:"pgn_times" help:"Give each move's time in the PGN, as a limit by time does anyway."`
}

// Note marks the job as not repeatable, if the details make it so.
func (d Details) Note(job recipe.Job) {
	if d.Times {
		job.NotRepeatable("its games hold the time of each move")
	}
}

// An ending gives an End its Termination tag and its closing words, in which
// WINNER and LOSER stand for colours.
type ending struct{ termination, words string }

var endings = map[End]ending{
	Checkmate:       {"", "WINNER mates"},
	Stalemate:       {"", "Draw by stalemate"},
	Repetition:      {"", "Draw by 3-fold repetition"},
	FiftyMoves:      {"", "Draw by fifty moves rule"},
	DeadPosition:    {"", "Draw by insufficient mating material"},
	Resignation:     {"", "LOSER resigns"},
	AdjudicatedWin:  {"adjudication", "WINNER wins by adjudication"},
	AdjudicatedDraw: {"adjudication", "Draw by adjudication"},
	TablebaseWin:    {"adjudication", "WINNER wins by adjudication: SyzygyTB"},
	TablebaseDraw:   {"adjudication", "Draw by adjudication: SyzygyTB"},
	IllegalMove:     {"illegal move", "LOSER makes an illegal move"},
	Crash:           {"abandoned", "LOSER disconnects"},
	Timeout:         {"time forfeit", "LOSER loses on time"},
}

// AppendPGN appends the game and a blank line. It holds no date, and times only
// if the searches were limited by time or those were asked for.
func (g *Game) AppendPGN(dst []byte, event, round string) []byte {
	position, _, _ := g.opening.replay() // Play has replayed it without error.
	text := wrapper{text: append(g.appendTags(dst, &position, event, round), '\n')}
	for ply, move := range g.moves {
		if position.Turn() == chess.White {
			text.add(strconv.Itoa(position.FullmoveNumber()) + ".")
		} else if ply == 0 {
			text.add(strconv.Itoa(position.FullmoveNumber()) + "...")
		}
		text.add(position.SAN(move))
		position.Play(move)
		if comment := g.comment(ply); comment != "" {
			text.add("{" + comment + "}")
		}
	}
	if len(g.moves) == 0 {
		text.add("{" + g.closingWords() + "}")
	}
	text.add(g.Result.String())
	return append(text.text, "\n\n"...)
}

func (g *Game) appendTags(dst []byte, start *chess.Position, event, round string) []byte {
	tag := func(name, value string) {
		if value != "" {
			dst = pgn.AppendTag(dst, name, value)
		}
	}
	tag("Event", event)
	tag("Site", "?")
	tag("Date", "????.??.??")
	tag("Round", round)
	tag("White", g.names[chess.White])
	tag("Black", g.names[chess.Black])
	tag("Result", g.Result.String())
	if start.NeedsChess960() {
		tag("Variant", "Chess960")
	}
	if fen := start.FEN(); fen != chess.StartFEN {
		tag("SetUp", "1")
		tag("FEN", fen)
	}
	if white, black := timeControl(g.players[chess.White].Limit), timeControl(g.players[chess.Black].Limit); white == black {
		tag("TimeControl", white)
	} else {
		tag("WhiteTimeControl", white)
		tag("BlackTimeControl", black)
	}
	tag("Termination", endings[g.End].termination)
	return dst
}

// timeControl returns a clock as it was written, unless PGN has no such form.
func timeControl(limit engineio.Limit) string {
	if strings.ContainsAny(limit.Clock, ":s") {
		return limit.TimeControl().String()
	}
	return limit.Clock
}

func (g *Game) comment(ply int) string {
	comment := "book"
	if searched := ply - len(g.opening.Moves); searched >= 0 {
		comment = describe(g.searches[searched], g.timed())
		if g.rules.Details.Nodes {
			comment = strings.TrimPrefix(fmt.Sprintf("%s, n=%d", comment, g.searches[searched].Nodes), ", ")
		}
	}
	if ply < len(g.moves)-1 {
		return comment
	}
	return strings.TrimPrefix(comment+", "+g.closingWords(), ", ")
}

func (g *Game) closingWords() string {
	winner, loser := "White", "Black"
	if g.Result == chess.BlackWins {
		winner, loser = loser, winner
	}
	return strings.NewReplacer("WINNER", winner, "LOSER", loser).Replace(endings[g.End].words)
}

// describe gives the mover's score in pawns or in plies to mate, the depth and perhaps the time.
func describe(search engineio.Result, timed bool) string {
	var text string
	switch score := search.Score; {
	case !score.Known:
	case score.Mate && score.Value > 0:
		text = fmt.Sprintf("+M%d/%d", 2*score.Value-1, search.Depth)
	case score.Mate:
		text = fmt.Sprintf("-M%d/%d", -2*score.Value, search.Depth)
	case score.Value == 0:
		text = fmt.Sprintf("0.00/%d", search.Depth)
	default:
		text = fmt.Sprintf("%+.2f/%d", float64(score.Value)/100, search.Depth)
	}
	if timed {
		text = strings.TrimSpace(fmt.Sprintf("%s %.3fs", text, search.Elapsed.Seconds()))
	}
	return text
}

// A wrapper fills lines with tokens, which it never breaks.
type wrapper struct {
	text   []byte
	column int
}

func (w *wrapper) add(token string) {
	switch {
	case w.column == 0:
	case w.column+1+len(token) > lineWidth:
		w.text, w.column = append(w.text, '\n'), 0
	default:
		w.text, w.column = append(w.text, ' '), w.column+1
	}
	w.text, w.column = append(w.text, token...), w.column+len(token)
}
