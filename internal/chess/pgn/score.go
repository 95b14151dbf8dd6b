// Engine scores in comments.

package pgn

import (
	"bytes"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// A ScoreKind says what a move's comments hold.
type ScoreKind uint8

// The kinds of score.
const (
	NoScore ScoreKind = iota
	Book              // the move was played without a search
	Centipawns
	Mate
)

// A Score is what the comments of one move say.
type Score struct {
	// Value is from White's side: centipawns, or plies to mate, which is never 0.
	Value int32
	Kind  ScoreKind
	// After is set if the position after the move was searched, not the one before.
	After bool
}

// Searched reports whether Value means anything.
func (s Score) Searched() bool { return s.Kind >= Centipawns }

// Scores are a game's scores, one a move, or none at all.
type Scores []Score

// OfMove returns the score in the comments of move i, counted from 0.
func (s Scores) OfMove(i int) Score {
	if uint(i) < uint(len(s)) {
		return s[i]
	}
	return Score{}
}

// OfPosition returns the score of the position after so many plies, whichever move's comment holds it.
func (s Scores) OfPosition(ply int) Score {
	next, previous := s.OfMove(ply), s.OfMove(ply-1)
	switch {
	case next.Searched() && !next.After:
		return next
	case previous.After:
		return previous
	case next.Kind == Book:
		return next
	}
	return Score{}
}

// Any reports whether any move has a searched score.
func (s Scores) Any() bool { return slices.ContainsFunc(s, Score.Searched) }

func (s Scores) has(kind ScoreKind) bool {
	return slices.ContainsFunc(s, func(score Score) bool { return score.Kind == kind })
}

// A form is what the shape of a comment says of its score.
type form uint8

const (
	byMover    form = 1 << iota // its writers take the mover's view, and not White's
	eitherSide                  // but some take the other, and the game has to show which
	maybeProse                  // a person might write it, as in 7.5/9
	maybeTime                   // it is a number alone, with no sign
)

// A ScoreSide says whose view scores take. Any value but these two, such as
// "auto", follows the custom of the program that writes each shape of comment.
type ScoreSide string

// The sides that can be imposed.
const (
	WhiteSide ScoreSide = "white"
	MoverSide ScoreSide = "mover"
)

// noteScore gives the last of so many moves the first score that its comments hold.
func (r *Reader) noteScore(comment []byte, moves int) {
	g := &r.game
	last := moves - 1
	if last < 0 {
		if _, profile, ok := bytes.Cut(comment, []byte("[%evp")); ok {
			r.doubts.profile = profile
		}
		return
	}
	if g.Scores.OfMove(last).Searched() {
		return
	}
	comment = comment[skipSpace(comment, 0):]
	score, form := parseComment(comment)
	if d := &r.doubts; score.Kind == Centipawns && form&maybeProse == 0 {
		d.understood = true
	} else if !d.understood && score.Kind != Book && !isOtherCommand(comment, score) {
		d.comments++
		if score.Kind == NoScore && looksLikeScore(comment) {
			d.noteUnread(comment)
		}
	}
	if score.Kind == NoScore {
		return
	}
	if d := &r.doubts; form > byMover {
		d.scores = append(d.scores, doubtfulScore{last, form, comment})
		d.chessGUI = d.chessGUI || bytes.Contains(comment, []byte("[%emt 00:"))
	}
	mover := g.Start.Turn() ^ chess.Color(last&1)
	numeric := score.Kind == Centipawns && max(score.Value, -score.Value) >= chess.LeastMateScore
	if numeric {
		score.Kind, score.Value = Mate, int32(chess.MatePlies(int(score.Value)))
	}
	movers := (form&byMover != 0) != (r.Turned && form&eitherSide == 0)
	if mover == chess.Black && (r.Side == MoverSide || movers && r.Side != WhiteSide) {
		score.Value = -score.Value
	}
	if score.Kind == Mate && !numeric {
		score.Value = matePlies(score, mover)
	}
	for len(g.Scores) <= last {
		g.Scores = append(g.Scores, Score{})
	}
	g.Scores[last] = score
}

// isOtherCommand accepts a command such as [%clk 0:01:00], unless it seems to hold a score that was not read.
func isOtherCommand(comment []byte, score Score) bool {
	return hasPrefix(comment, "[%") && (score.Kind != NoScore || hasPrefix(comment, "[%clk") || !looksLikeScore(comment))
}

// matePlies converts a mate that is counted in moves after the move was played.
// A mate in 0 has no sign, but is always the mover's.
func matePlies(score Score, mover chess.Color) int32 {
	moverSign := 1 - 2*int32(mover)
	switch {
	case score.Value == 0:
		return moverSign
	case !score.After:
		return score.Value
	case score.Value*moverSign > 0:
		return 2 * score.Value
	}
	return 2*score.Value + moverSign
}

// parseComment returns a comment's score as written.
func parseComment(comment []byte) (Score, form) {
	if hasPrefix(comment, "[%eval ") { // Lichess's two usual comments need no search.
		return parseEvalCommand(comment[skipSpace(comment, len("[%eval ")):])
	}
	if hasPrefix(comment, "[%clk ") && bytes.IndexByte(comment, ']') >= len(comment)-2 {
		return Score{}, 0
	}
	if score, form := parseEngineComment(comment); score.Kind != NoScore {
		return score, form | byMover
	}
	if _, command, ok := bytes.Cut(comment, []byte("[%eval")); ok {
		return parseEvalCommand(command[skipSpace(command, 0):])
	}
	if hasPrefix(comment, "[% ") {
		return parseScidCommand(comment[skipSpace(comment, len("[% ")):]), 0
	}
	if (hasPrefix(comment, "book") || hasPrefix(comment, "Book")) && !isLetter(at(comment, skipSpace(comment, 4))) {
		return Score{Kind: Book}, 0
	}
	return parseFields(comment), 0
}

// parseEngineComment reads a score that leads its comment: "+0.31/14", which Arena may put after
// a line in parentheses, c-chess-cli's "31/14 40ms", and OpenBench's "+0.31 14/22 583" or "+0.31".
func parseEngineComment(comment []byte) (Score, form) {
	if at(comment, 0) == '(' {
		_, comment, _ = bytes.Cut(comment, []byte(")"))
		comment = comment[skipSpace(comment, 0):]
	}
	score, decimal, end := parseNumber(comment, true)
	if score.Kind == NoScore {
		return Score{}, 0
	}
	signed, whole := !isDigit(comment[0]), !decimal && score.Kind != Mate
	if at(comment, end) == '/' && isDigit(at(comment, end+1)) {
		if score == (Score{Kind: Centipawns}) && decimal && isBookDepth(comment[end+1:]) {
			return Score{Kind: Book}, 0
		}
		// A tournament's score has no sign, and one decimal at most.
		if !whole && (signed || isDigit(comment[end-2])) {
			return score, 0
		}
		if whole {
			score.Value /= 100
		}
		if figures, timed := onlyFigures(comment[end+1:]); timed {
			return score, 0
		} else if figures {
			return score, maybeProse
		}
		return Score{}, 0
	}
	if whole || !isSpace(at(comment, end)) {
		return Score{}, 0
	}
	depth := skipSpace(comment, end)
	slash := skipDigits(comment, depth)
	if slash > depth && at(comment, slash) == '/' && isDigit(at(comment, slash+1)) {
		if figures, _ := onlyFigures(comment[slash+1:]); figures {
			return score, 0
		}
	}
	switch figures, _ := onlyFigures(comment[end:]); {
	case !figures:
		return Score{}, 0
	case signed:
		return score, maybeProse | eitherSide
	}
	return score, maybeProse | eitherSide | maybeTime
}

// isBookDepth reads what follows "0.00/". Interfaces write that score for a move
// that was not searched, with a depth of 0 or, as in CCRL's games, of 1 and no time.
func isBookDepth(text []byte) bool {
	if at(text, 0) != '1' {
		return at(text, 0) == '0' && !isDigit(at(text, 1))
	}
	time, _, _ := bytes.Cut(text[1:], []byte(","))
	word := string(bytes.TrimSpace(time))
	return isSpace(at(text, 1)) && (word == "0s" || word == "0")
}

// onlyFigures reports whether text holds nothing but numbers as far as any comma, and whether one is a time such as 40ms.
func onlyFigures(text []byte) (figures, timed bool) {
	for i := 0; i < len(text) && text[i] != ','; i++ {
		switch c, afterDigit := text[i], isDigit(at(text, i-1)); {
		case isDigit(c) || isSpace(c) || c == '.' || c == ':':
		case c == 's' && afterDigit:
			timed = true
		case c == 'm' && afterDigit && at(text, i+1) == 's':
			i, timed = i+1, true
		default:
			return false, false
		}
	}
	return true, timed
}

// parseEvalCommand reads what follows "[%eval".
func parseEvalCommand(text []byte) (Score, form) {
	n, decimal, end := parseNumber(text, false)
	if n.Kind != Centipawns || decimal || at(text, end) != ',' {
		n.After = n.Kind != NoScore
		return n, 0
	}
	if rest := text[end:]; n.Value == 0 && (hasPrefix(rest, ",0]") || hasPrefix(rest, ",1]") && tookNoTime(rest)) {
		return Score{Kind: Book}, 0
	}
	// A whole number with a depth is ChessBase's or ChessGUI's: centipawns, and mates counted down from the largest int16.
	const mateInZero, longestMate = 32767, 700
	n.Value /= 100
	if size := max(n.Value, -n.Value); size > mateInZero-longestMate && size <= mateInZero {
		return Score{Kind: Mate, Value: n.Value / size * max(mateInZero-size, 1)}, eitherSide
	}
	return n, eitherSide
}

// parseScidCommand reads what follows "[% " in the games of Scid's engine tournaments: White's pawns, or moves to mate.
func parseScidCommand(text []byte) Score {
	score, decimal, end := parseNumber(text, false)
	switch {
	case at(text, end) != ']' || score.Kind == Centipawns && !decimal:
		return Score{}
	case score.Kind == Mate:
		score.Value *= 2
	}
	return score
}

func tookNoTime(commands []byte) bool {
	_, time, ok := bytes.Cut(commands, []byte("[%emt"))
	return ok && at(bytes.TrimLeft(time, "0:. \r\n"), 0) == ']'
}

// parseFields reads TCEC's list of name=value.
func parseFields(comment []byte) Score {
	value, ok := field(comment, "wv=")
	if !ok {
		value, _ = field(comment, "ev=")
	}
	score, _, _ := parseNumber(value, false)
	// Early seasons wrote book moves as a score of zero from a search of no nodes.
	if score == (Score{Kind: Centipawns}) {
		nodes, _ := field(comment, "n=")
		depth, _ := field(comment, "d=")
		if hasPrefix(nodes, "0,") && hasPrefix(depth, "1,") {
			return Score{Kind: Book}
		}
	}
	return score
}

// field returns what follows a name, which includes its equals sign.
func field(comment []byte, name string) ([]byte, bool) {
	for i := find(comment, '=', 0, len(comment)); i < len(comment); i = find(comment, '=', i+1, len(comment)) {
		if begin := i + 1 - len(name); begin >= 0 && hasPrefix(comment[begin:], name) && !isLetter(at(comment, begin-1)) {
			return comment[i+1:], true
		}
	}
	return nil, false
}

// parseNumber reads pawns, such as -0.29, or a mate, such as -M4 or #-4. It
// works on the digits, since 0.29 has no exact binary form.
func parseNumber(text []byte, decimalComma bool) (n Score, decimal bool, end int) {
	const largest = 9_999_999
	n.Kind = Centipawns
	i, sign := 0, int32(1)
	for ; i < 2; i++ {
		if c := at(text, i); c == '-' {
			sign = -1
		} else if c == 'M' || c == '#' {
			n.Kind = Mate
		} else if c != '+' {
			break
		}
	}
	if !isDigit(at(text, i)) {
		return Score{}, false, 0
	}
	for ; isDigit(at(text, i)); i++ {
		n.Value = min(n.Value*10+int32(text[i]-'0'), largest)
	}
	if n.Kind == Centipawns {
		c := at(text, i)
		thousandths := int32(0)
		decimal = (c == '.' || c == ',' && decimalComma) && isDigit(at(text, i+1))
		if decimal {
			i++
			for weight := int32(100); isDigit(at(text, i)); i, weight = i+1, weight/10 {
				thousandths += weight * int32(text[i]-'0')
			}
		}
		n.Value = n.Value*100 + (thousandths+5)/10
	}
	n.Value *= sign
	return n, decimal, i
}
