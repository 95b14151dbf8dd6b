// Results that came from the clock, a lost connection or a broken rule, and not from the board.

package pgn

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

var (
	// forfeitPhrases are how cutechess, fastchess, xboard, Arena and the chess servers say so, in a tag or a closing comment.
	forfeitPhrases = []string{
		"forfeit", "on time", "out of time", "timeout", "time out", "timed out", "disconnect", "connection stall", "stalled connection",
		"lost connection", "illegal move", "illegal-move", "left the game", "game abandoned", "exited unexpectedly", "false draw claim", "false win claim",
	}
	// forfeitWords mean that only in a tag, which holds no prose. The PGN standard lists most of them.
	forfeitWords = []string{"abandon", "infraction", "unterminated", "death", "emergency", "crash", "cheat", "outoftime"}
)

// SaysForfeit reports whether the tag tells of a forfeit.
func (t Tag) SaysForfeit() bool {
	if name := string(t.Name); name != "Termination" && name != "TerminationDetails" {
		return false
	}
	// Chess.com starts with the winner's name, which may be anything.
	_, how, named := bytes.Cut(t.Raw, []byte(" won "))
	if !named {
		how = t.Raw
	}
	return holdsPhrase(how, forfeitPhrases) || holdsPhrase(how, forfeitWords) || bytes.EqualFold(how, []byte("time"))
}

// holdsPhrase looks for one of the phrases at the start of a word, in any case and across line breaks.
func holdsPhrase(text []byte, phrases []string) bool {
	const longest = 96
	var buffer [longest]byte
	plain := buffer[:0]
	for _, c := range text[max(len(text)-longest, 0):] {
		switch {
		case isLetter(c):
			plain = append(plain, c|0x20)
		case !isSpace(c) && c < utf8.RuneSelf: // What is not ASCII may be a no-break space.
			plain = append(plain, c)
		case at(plain, len(plain)-1) != ' ':
			plain = append(plain, ' ')
		}
	}
	for i, c := range plain {
		if isLetter(c) && !isLetter(at(plain, i-1)) && slices.ContainsFunc(phrases, func(p string) bool { return p[0] == c && hasPrefix(plain[i:], p) }) {
			return true
		}
	}
	return false
}

// closingComment returns the comment that stands last in a game's text, but for the result, or nil.
func closingComment(game []byte) []byte {
	const longestResult = len(" 1/2-1/2") + 4
	tail := max(len(game)-longestResult, 0)
	end := bytes.LastIndexByte(game[tail:], '}')
	if end < 0 {
		return nil
	}
	if _, isResult := ParseResult(bytes.TrimSpace(game[tail+end+1:])); !isResult && tail+end+1 < len(game) {
		return nil
	}
	return game[bytes.LastIndexByte(game[:tail+end], '{')+1 : tail+end]
}

// settleForfeit lets a mate or stalemate stand, whatever happened to the clock on the last move.
func (r *Reader) settleForfeit() {
	g := &r.game
	said := g.Forfeit || holdsPhrase(closingComment(g.Text), forfeitPhrases)
	g.Forfeit = said && g.Fault == nil && g.End.HasMoves()
}
