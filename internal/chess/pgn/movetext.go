// Movetext: moves, numbers, comments, variations and the closing token.

package pgn

import (
	"bytes"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// longestStray bounds the text that is read twice, as movetext and then as text between games.
const longestStray = 4096

// readMovetext reads to the end of the game. After a fault or a null move it
// plays no more moves, but still has to find that end.
func (r *Reader) readMovetext() {
	text := r.text
	stray := -1 // where text that is no movetext began a paragraph
	for {
		if r.playing() && !r.general {
			r.readPlainMoves()
		}
		r.pos = skipSpace(text, r.pos)
		if r.pos == len(text) || r.startsNextGame() {
			break
		}
		if r.readAside() {
			continue
		}
		begin := r.pos
		word := r.readWord()
		if len(word) == 0 {
			continue
		}
		if result, ok := ParseResult(word); ok {
			r.game.Result = result
			return
		}
		if isDoubleForfeit(word) && r.closesGame(begin) {
			return
		}
		if r.playing() && !r.playWord(word) && startsParagraph(text, begin) && !bytes.ContainsAny(word, "12345678") {
			stray = begin
		}
	}
	if stray >= 0 && r.pos-stray < longestStray {
		// With no closing token to come, that was text between games.
		r.pos, r.game.Fault = stray, nil
	}
}

func (r *Reader) playing() bool { return r.game.Fault == nil && !r.game.NullMove }

// startsNextGame recognises the end of a game that has no closing token.
func (r *Reader) startsNextGame() bool {
	text, i := r.text, r.pos
	if text[i] == '1' {
		return r.numbersRestart()
	}
	return startsTag(text, i)
}

// numbersRestart recognises move 1 of the next game, as in a book with an opening on each line.
func (r *Reader) numbersRestart() bool {
	text, i, g := r.text, r.pos, &r.game
	begun := len(g.Moves) > 0 || len(g.Header) == 0 && g.Fault != nil
	if !begun || isDigit(at(text, i+1)) || at(text, i+2) == '.' || !startsLine(text, i) || !startsMovetext(text, i) {
		return false
	}
	if len(g.Moves) >= 2 && (len(g.Header) == 0 || startsParagraph(text, i)) {
		return true
	}
	// Some give Black's first move the number 1 and a single dot.
	for i++; at(text, i) == '.' || i < len(text) && isSpace(text[i]); {
		i++
	}
	return (len(g.Moves) >= 2 || g.Start == chess.Start()) && startsMovetext(text, i)
}

// closesGame reports whether the 0-0 that starts at begin, and has just been read, is the result.
func (r *Reader) closesGame(begin int) bool {
	text, d := r.text, &r.doubts
	if d.decided || at(text, trimmedEnd(text, begin)-1) == '.' {
		return false
	}
	next := skipSpace(text, r.pos)
	for at(text, next) == '{' {
		next, _ = commentEnd(text, next)
		next = skipSpace(text, next)
	}
	if next < len(text) && !startsTag(text, next) && (!hasPrefix(text[next:], "1.") || !startsLine(text, next)) {
		return false
	}
	_, err := r.game.End.Resolve(castlingShort)
	return d.forfeit || err != nil
}

func startsTag(text []byte, i int) bool {
	_, end := parseTag(text, i)
	return end > i
}

// readAside passes a comment, variation or mark, and reports whether there was one.
func (r *Reader) readAside() bool {
	text, i := r.text, r.pos
	switch c := text[i]; {
	case c == '{':
		if comment, ok := r.readComment(); ok && r.playing() {
			r.noteScore(comment, len(r.game.Moves))
		}
	case c == '(':
		r.skipVariation()
	case c == ';' || c == '%' && startsLine(text, i):
		r.pos = lineEnd(text, i)
	case c == '$':
		r.pos = skipDigits(text, i+1)
	case c == '[':
		// A command that has lost its braces, such as [#] or [%clk 0:01:00].
		for r.pos++; r.pos < len(text) && !isLineEnd(text[r.pos]) && text[r.pos-1] != ']'; {
			r.pos++
		}
	case c == ')' || c == '}':
		// Annotators leave one too many. Any moves that it lets out are still checked.
		r.pos++
	default:
		return false
	}
	return true
}

func (r *Reader) readComment() (comment []byte, closed bool) {
	begin := r.pos
	r.pos, closed = commentEnd(r.text, begin)
	if !closed {
		r.reject(begin, "unclosed comment")
		return nil, false
	}
	return r.text[begin+1 : r.pos-1], true
}

// commentEnd returns where the comment that opens at i ends: after its brace,
// or, if it is not closed, at the next header or the end of the text.
func commentEnd(text []byte, i int) (end int, closed bool) {
	end = closingBrace(text, i+1)
	if at(text, end) != '}' {
		return end, false
	}
	if find(text, '{', i+1, end) < end {
		end = max(end, balancingBrace(text, i))
	}
	return end + 1, true
}

// balancingBrace returns the brace that closes the one at i if comments nest,
// or i if none does nearby. PGN has no nested comments, but people write them.
func balancingBrace(text []byte, i int) int {
	const mostBraces = 16
	for end, depth, braces := i, 0, 0; end < len(text) && braces < mostBraces; end++ {
		switch c := text[end]; {
		case c == '{':
			depth, braces = depth+1, braces+1
		case c == '}':
			depth--
			if depth == 0 {
				return end
			}
		case c == '[' && startsHeader(text, end):
			return i
		}
	}
	return i
}

// closingBrace finds a closing brace or a header, whichever is first. It searches in steps
// so that many unclosed comments do not each cost a pass over the whole text.
func closingBrace(text []byte, i int) int {
	for i < len(text) {
		limit := min(i+1024, len(text))
		i = findHeader(text, i, find(text, '}', i, limit))
		if i < limit {
			break
		}
	}
	return i
}

// skipVariation passes a variation and all within it, without checking its moves.
func (r *Reader) skipVariation() {
	text, begin, depth := r.text, r.pos, 0
	for r.pos < len(text) && (text[r.pos] != '[' || !startsTag(text, r.pos)) {
		switch c := text[r.pos]; {
		case c == '{':
			r.readComment()
			continue
		case c == ';' || c == '%' && isLineEnd(text[r.pos-1]):
			r.pos = lineEnd(text, r.pos)
			continue
		case c == '(':
			depth++
			if depth == maxNesting+1 {
				r.reject(r.pos, "variations are nested more than %d deep", maxNesting)
			}
		case c == ')':
			depth--
			if depth == 0 {
				r.pos++
				return
			}
		}
		r.pos++
	}
	r.reject(begin, "unclosed variation")
}

var endsWord = func() (set [256]bool) {
	for c := range byte(128) {
		set[c] = isSpace(c) || strings.IndexByte("{}()[;$*,", c) >= 0
	}
	return set
}()

// wordEnd also stops at a no-break space or byte order mark.
func wordEnd(text []byte, i int) int {
	for i < len(text) && !endsWord[text[i]] && (text[i] < 0xc2 || !hasPrefix(text[i:], "\u00a0") && !hasPrefix(text[i:], bom)) {
		i++
	}
	return i
}

// readWord passes a word and returns it. For a move number it returns nothing.
func (r *Reader) readWord() []byte {
	text, begin := r.text, r.pos
	after := skipDigits(text, begin)
	for _, mark := range [...]string{".", "…", "\u00a0"} {
		if hasPrefix(text[after:], mark) && !hasPrefix(text[begin:], "0.5-0.5") {
			r.pos = after + len(mark)
			return nil
		}
	}
	if after > begin && (isLetter(at(text, after)) || endsWord[at(text, after)]) {
		r.pos = after
		return nil
	}
	r.pos = max(wordEnd(text, begin), begin+1)
	return text[begin:r.pos]
}

// playWord plays a move or passes an annotation, and reports whether the word was either.
func (r *Reader) playWord(word []byte) (readable bool) {
	g := &r.game
	notation, readable := parseWord(word)
	err := chess.ErrNotAMove
	switch {
	case readable && len(g.Moves) == MaxPlies:
		r.reject(r.pos, "more than %d plies", MaxPlies)
		return true
	case readable:
		lettered := word[0] == 'P'
		if lettered && r.doubts.firstLettered == nil {
			r.doubts.firstLettered, r.doubts.letteredAt = word, r.pos
		}
		var move chess.Move
		move, err = g.End.Resolve(notation)
		if err == nil {
			g.End.Play(move)
			if lettered {
				r.doubts.lettered++
			}
			g.Moves = append(g.Moves, move)
			return true
		}
	case isNullMove(word):
		g.NullMove = true
		return true
	case isAnnotation(word):
		return true
	}
	r.reject(r.pos, "%v %d%s %s", err, g.End.FullmoveNumber(), [...]string{".", "..."}[g.End.Turn()], excerpt(word))
	return readable
}

var figurines = strings.NewReplacer("♔", "K", "♕", "Q", "♖", "R", "♗", "B", "♘", "N", "♙", "",
	"♚", "K", "♛", "Q", "♜", "R", "♝", "B", "♞", "N", "♟", "", "×", "x", "–", "-")

// parseWord reads a move, with whatever marks are stuck to it.
func parseWord(word []byte) (chess.Notation, bool) {
	if notation, ok := chess.ParseNotation(word); ok || len(word) > 32 {
		return notation, ok
	}
	plain := strings.TrimRightFunc(figurines.Replace(string(word)), func(c rune) bool { return c > 'z' || !isLetter(byte(c)) && !isDigit(byte(c)) })
	return chess.ParseNotation(strings.TrimSuffix(strings.TrimSuffix(plain, "e.p"), "ep"))
}

func isNullMove(word []byte) bool {
	switch string(bytes.TrimRight(word, "+#!?")) {
	case "--", "Z0", "@@@@", "null":
		return true
	}
	return false
}

// isAnnotation accepts symbols such as +/- and ±, and the few that are letters.
func isAnnotation(word []byte) bool {
	switch string(bytes.TrimRight(word, "+#!?.")) {
	case "e.p", "ep", "N", "TN", "D", "RR", "mate":
		return true
	}
	for _, c := range word {
		if isLetter(c) || isDigit(c) {
			return false
		}
	}
	return true
}
