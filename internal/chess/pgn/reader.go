// Finding the games in a text, and what their tags say about the board.

package pgn

import (
	"bytes"
	"fmt"
	"iter"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/epd"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

// A Reader parses the games of a text that is in memory. The zero value is
// ready for Reset.
//
// Nothing carries over from one game to the next, so the games are the same
// wherever between them the text was cut.
type Reader struct {
	// Side says whose view the score comments take.
	Side ScoreSide
	// Turned takes the scores from the other side than their shape suggests, unless Side says which or each game shows it.
	Turned bool
	// Chess960 takes every FEN's KQkq for the outermost rooks, as a Variant tag would.
	Chess960 bool
	// SkippedLines counts the lines since Reset that held text outside any game.
	SkippedLines int

	text  []byte
	pos   int // the next byte to read
	begin int // where the current game starts
	line  int // the number of the line at begin
	game  Game
	run   run

	doubts doubts
	// general turns the short cuts through moves off, and portable their assembly, so that tests can compare the ways.
	general, portable bool
}

// Reset starts on a text of whole games, whose first line has the given number.
func (r *Reader) Reset(text []byte, line int) {
	r.text, r.pos, r.begin, r.line, r.SkippedLines = text, 0, 0, line, 0
}

// Games yields the remaining games, rejected ones included.
func (r *Reader) Games() iter.Seq[*Game] {
	return func(yield func(*Game) bool) {
		for r.next() && yield(&r.game) {
		}
	}
}

var tooLong = fmt.Sprintf("the game is longer than %d MiB", MaxGameSize>>20)

func (r *Reader) next() bool {
	if !r.findGame() {
		return false
	}
	r.line += countLines(r.text[r.begin:r.pos])
	r.begin = r.pos
	g := &r.game
	g.Line, g.Fault, g.Moves, g.Scores = r.line, nil, g.Moves[:0], g.Scores[:0]
	g.Result, g.Chess960, g.NullMove, g.UnreadScore = chess.NoResult, false, false, nil
	g.Forfeit = false
	r.doubts = doubts{scores: r.doubts.scores[:0]}

	var empty bool
	g.Tags, r.pos, empty = readHeader(g.Tags[:0], r.text, r.pos)
	g.Header = r.text[r.begin:r.pos]
	result, tagged := r.applyTags()
	if !empty {
		r.readMovetext()
	}
	if tagged {
		g.Result = result
	}
	r.settleDoubts()
	if g.Fault != nil {
		g.Scores = g.Scores[:0] // They may have been read ahead of the moves.
	}
	for len(g.Scores) > 0 && len(g.Scores) < len(g.Moves) {
		g.Scores = append(g.Scores, Score{})
	}
	if r.pos-r.begin > MaxGameSize {
		g.Fault = &Fault{g.Line, tooLong}
	}
	g.Text = r.text[r.begin:trimmedEnd(r.text, r.pos)]
	r.settleForfeit()
	return true
}

// findGame moves to the start of the next game, and reports whether there is one.
func (r *Reader) findGame() bool {
	text := r.text
	for r.pos = skipSpace(text, r.pos); r.pos < len(text); r.pos = skipSpace(text, r.pos) {
		switch text[r.pos] {
		case ';', '%':
			r.pos = lineEnd(text, r.pos)
			continue
		case '{':
			end, closed := commentEnd(text, r.pos)
			if !closed {
				return true // It may have swallowed games, so it is rejected like one.
			}
			r.pos = end
			continue
		}
		if _, end := parseTag(text, r.pos); end > r.pos || startsMovetext(text, r.pos) {
			return true
		}
		r.SkippedLines++
		// Joining files can leave a game's first tag on the last line of other text.
		for r.pos++; r.pos < len(text) && !isLineEnd(text[r.pos]) && !hasPrefix(text[r.pos:], `[Event "`); {
			r.pos++
		}
	}
	return false
}

// startsMovetext tells a game with no tags from text between games. It starts
// with move 1, or with a move that the start position allows.
func startsMovetext(text []byte, i int) bool {
	numbered := text[i] == '1' && !isDigit(at(text, i+1))
	if numbered {
		for i++; at(text, i) == '.' || at(text, i) == ' '; {
			i++
		}
		i = skipSpace(text, i)
	}
	notation, ok := parseWord(text[i:wordEnd(text, i)])
	if ok && !numbered {
		start := chess.Start()
		_, err := start.Resolve(notation)
		return err == nil
	}
	return ok
}

// applyTags sets up the board, and returns the Result tag if there is a valid one.
func (r *Reader) applyTags() (result chess.Result, tagged bool) {
	g := &r.game
	var fen []byte
	for i := range g.Tags {
		switch tag := &g.Tags[i]; string(tag.Name) {
		case "Result":
			result, tagged = ParseResult(bytes.TrimSpace(tag.Raw))
			r.doubts.decided, r.doubts.forfeit = result != chess.NoResult, !tagged && isDoubleForfeit(bytes.TrimSpace(tag.Raw))
		case "FEN", "Fen", "fen":
			fen = bytes.TrimSpace(tag.Raw)
		case "Variant":
			r.applyVariant(tag.Raw)
		case "Termination", "TerminationDetails":
			g.Forfeit = g.Forfeit || tag.SaysForfeit()
		case rejectedTag:
			r.reject(r.begin, "%s", tag.Value())
		}
	}
	if len(g.Tags) > maxTags {
		r.reject(r.begin, "more than %d tags", maxTags)
	}
	g.Start = chess.Start()
	if len(fen) > 0 {
		r.applyFEN(fen)
	}
	g.End = g.Start
	return result, tagged || r.doubts.forfeit
}

func (r *Reader) applyFEN(fen []byte) {
	g := &r.game
	start, err := chess.ParseFEN(fen)
	if err != nil && bytes.IndexByte(fen, ';') >= 0 { // Books made from EPD keep the rest of its line.
		var record epd.Record
		record, err = epd.ParseChess960(string(fen))
		start = record.Position
	}
	if err != nil {
		r.reject(r.begin+bytes.Index(g.Header, fen), "bad FEN tag: %v", err)
		return
	}
	g.Start = start
	if castling := chess.JudgeCastling(&start, fen); castling != chess.StandardCastling {
		g.Chess960 = g.Chess960 || r.Chess960 || castling == chess.Chess960Castling
		r.doubts.castling = !g.Chess960
	}
}

func (r *Reader) applyVariant(raw []byte) {
	var buffer [32]byte
	name := buffer[:0]
	for _, c := range raw {
		if isLetter(c) || isDigit(c) {
			name = append(name, c|0x20)
		}
	}
	switch string(name) {
	case "", "standard", "normal", "chess", "classical", "orthodox", "standardchess", "fromposition",
		"regular", "regularchess", "normalchess", "classic", "classicalchess", "orthodoxchess", "std", "default", "none",
		"fromfen", "setup", "thematic", "odds", "oddschess", "bullet", "lightning", "blitz", "rapid", "untimed":
	case "chess960", "960", "frc", "fischerandom", "fischerrandom", "fischerrandomchess", "freestyle",
		"dfrc", "doublefischerandom", "doublefischerrandom", "doublefischerrandomchess", "doublechess960",
		"wildfr", "wild22", "fr", "fischer", "fischerchess", "fisherrandom", "fischerandomchess", "freestylechess", "chess9lx",
		"frc960", "chess960frc", "chess960fischerrandom", "fischerrandom960", "dfrc960", "chess960960":
		r.game.Chess960 = true
	default:
		r.reject(r.begin+bytes.Index(r.game.Header, raw), "unsupported variant %s", excerpt(raw))
	}
}

// ParseResult reads a result in any of the ways that it is written.
func ParseResult(text []byte) (chess.Result, bool) {
	switch string(text) {
	case "1-0", "1:0", "1–0":
		return chess.WhiteWins, true
	case "0-1", "0:1", "0–1":
		return chess.BlackWins, true
	case "1/2-1/2", "½-½", "\xbd-\xbd", "½–½", "½:½", "1/2–1/2", "1/2", "0.5-0.5":
		return chess.Draw, true
	case "*", "1/2-0", "0-1/2", "½-0", "0-½": // An arbiter's penalty says nothing of the board.
		return chess.NoResult, true
	}
	return chess.NoResult, false
}

// isDoubleForfeit accepts the one result that is also a way to write castling.
func isDoubleForfeit(text []byte) bool {
	return string(text) == "0-0" || string(text) == "0:0" || string(text) == "0–0"
}

const rejectedTag = "KingmakerRejected"

// AppendRejected appends, with no line feed, a game that a Reader rejects for that cause. It stands for one that could not be made into PGN.
func AppendRejected(dst []byte, cause string) []byte {
	dst = AppendTag(append(dst, "[Event \"?\"]\r"...), rejectedTag, cause)
	return append(dst[:len(dst)-1], "\r*"...)
}

// reject records the game's first fault, which shows at the given offset.
func (r *Reader) reject(offset int, format string, args ...any) {
	if r.game.Fault == nil {
		r.game.Fault = &Fault{r.line + countLines(r.text[r.begin:offset]), fmt.Sprintf(format, args...)}
	}
}

// excerpt makes a piece of the input fit for a message.
func excerpt(text []byte) string {
	const longest = 40
	if len(text) > longest {
		return excerpt(bytes.ToValidUTF8(text[:longest], nil)) + "..."
	}
	return strings.Map(func(c rune) rune {
		if c < ' ' || c >= 0x7f && c < 0xa0 || c == '"' {
			return '?'
		}
		return c
	}, unpack.String(text))
}
