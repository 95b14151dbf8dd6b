// Engine scores in comments.

package pgn

import (
	"bytes"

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
func (s Scores) Any() bool {
	for _, score := range s {
		if score.Searched() {
			return true
		}
	}
	return false
}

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
	if last < 0 || g.Scores.OfMove(last).Searched() {
		return
	}
	score, side := parseComment(comment)
	if score.Kind == NoScore {
		return
	}
	if r.Side == WhiteSide || r.Side == MoverSide {
		side = r.Side
	}
	mover := g.Start.Turn() ^ chess.Color(last&1)
	if side == MoverSide && mover == chess.Black {
		score.Value = -score.Value
	}
	if score.Kind == Mate {
		score.Value = matePlies(score, mover)
	}
	for len(g.Scores) <= last {
		g.Scores = append(g.Scores, Score{})
	}
	g.Scores[last] = score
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

// parseComment returns a comment's score as written, and whose view its writer takes.
func parseComment(comment []byte) (Score, ScoreSide) {
	comment = comment[skipSpace(comment, 0):]
	if score := parseEngineComment(comment); score.Kind != NoScore {
		return score, MoverSide
	}
	if _, command, ok := bytes.Cut(comment, []byte("[%eval")); ok {
		return parseEvalCommand(command[skipSpace(command, 0):]), WhiteSide
	}
	if (hasPrefix(comment, "book") || hasPrefix(comment, "Book")) && !isLetter(at(comment, skipSpace(comment, 4))) {
		return Score{Kind: Book}, WhiteSide
	}
	return parseFields(comment), WhiteSide
}

// parseEngineComment reads "+0.31/14", which Arena may lead with a line in parentheses.
func parseEngineComment(comment []byte) Score {
	if at(comment, 0) == '(' {
		_, comment, _ = bytes.Cut(comment, []byte(")"))
		comment = comment[skipSpace(comment, 0):]
	}
	// Without a decimal point this could be a person's "1/2".
	score, decimal, end := parseNumber(comment, true)
	if (decimal || score.Kind == Mate) && at(comment, end) == '/' && isDigit(at(comment, end+1)) {
		return score
	}
	return Score{}
}

// parseEvalCommand reads what follows "[%eval".
func parseEvalCommand(text []byte) Score {
	n, decimal, end := parseNumber(text, false)
	if n.Kind != Centipawns || decimal || at(text, end) != ',' {
		n.After = n.Kind != NoScore
		return n
	}
	// A whole number with a depth is ChessBase's: centipawns, and mates counted down from the largest int16.
	const mateInZero, longestMate = 32767, 1000
	n.Value /= 100
	if size := max(n.Value, -n.Value); size > mateInZero-longestMate && size <= mateInZero {
		return Score{Kind: Mate, Value: n.Value / size * max(mateInZero-size, 1)}
	}
	return n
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
		if decimal = (c == '.' || c == ',' && decimalComma) && isDigit(at(text, i+1)); decimal {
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
