// This file reads scores and results as they are written in text.

package records

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// trimBlanks is bytes.TrimSpace for ASCII, and short enough to cost no call.
func trimBlanks(text []byte) []byte {
	for len(text) > 0 && text[0] <= ' ' {
		text = text[1:]
	}
	for len(text) > 0 && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	return text
}

// padding is what spreadsheets and editors leave around a cell.
const padding = " \t\r\n\"'\x1a\u00a0\ufeff"

func trimPadding(cell []byte) []byte {
	cell = trimBlanks(cell)
	isPlain := func(c byte) bool { return c < 0x80 && c != '"' && c != '\'' }
	if len(cell) == 0 || isPlain(cell[0]) && isPlain(cell[len(cell)-1]) {
		return cell
	}
	return bytes.Trim(cell, padding)
}

// parseInt16 is strconv.ParseInt without the cost of an error, which lines in other forms would pay each time.
func parseInt16(text []byte) (int16, bool) {
	n, sign := 0, 1
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		sign, text = ','-int(text[0]), text[1:] // The comma stands between the two signs in ASCII.
	}
	for _, c := range text {
		if c-'0' > 9 {
			return 0, false
		}
		n = min(10*n+int(c-'0'), 1<<16)
	}
	n *= sign
	return int16(n), len(text) > 0 && n == int(int16(n))
}

var exponent = regexp.MustCompile(`^[-+]?[\d.,]+[eE][-+]?\d+$`)

// parseScore reads centipawns, or a mate in moves such as #-3 or M3. It takes the 35.0
// of a data frame, but no more decimals: 1.00 may be pawns, and 1.000 a thousand.
func parseScore(text []byte, mover chess.Color) (int16, error) {
	if score, ok := parseInt16(text); ok {
		return score, nil
	}
	plain := bytes.Replace(bytes.TrimSuffix(text, []byte(".0")), []byte("−"), []byte("-"), 1)
	mark := bytes.IndexAny(plain, "#M")
	isMate := mark == 0 || mark == 1 && plain[0] < '0'
	if isMate {
		plain = append(plain[:mark], plain[mark+1:]...)
	}
	n, ok := parseInt16(plain)
	switch {
	case !ok && exponent.Match(text):
		return 0, fmt.Errorf("the score %.20q has an exponent, and so may have been rounded; save its column as whole numbers", text)
	case !ok:
		return 0, fmt.Errorf("the score %.20q is not a whole number from -32768 to 32767, or a mate such as #-3", text)
	case !isMate:
		return n, nil
	case plain[0] == '-':
		return MateInMoves(-int(n), chess.Black, mover), nil
	case n == 0 && plain[0] != '+':
		return MateIn(0, mover.Other()), nil
	}
	return MateInMoves(int(n), chess.White, mover), nil
}

func usualResult(text []byte) (Result, bool) {
	switch string(text) {
	case "1.0", "1", "1-0":
		return Win, true
	case "0.5", "1/2", "1/2-1/2":
		return Draw, true
	case "0.0", "0", "0-1":
		return Loss, true
	}
	return NoResult, false
}

// setResult reads a result in any form. A fraction must stand in brackets, since a bare one may be a score in pawns.
func (r *Record) setResult(text []byte) error {
	bare, bracketed := text, len(text) > 2 && text[0] == '[' && text[len(text)-1] == ']'
	if bracketed {
		bare = trimPadding(text[1 : len(text)-1])
	}
	var usual bool
	r.Result, usual = usualResult(bare)
	if usual {
		return nil
	}
	switch string(bare) {
	case "1–0":
		r.Result = Win
	case "1/2–1/2", "½-½", "½–½", "½", "0.5-0.5", "0.5–0.5":
		r.Result = Draw
	case "0–1":
		r.Result = Loss
	case "*": // The game was not finished.
		r.Skip = true
	default:
		if bytes.IndexByte(bare, ',') >= 0 {
			bare = bytes.Replace(bare, []byte(","), []byte("."), 1)
		}
		points, err := strconv.ParseFloat(string(bare), 32)
		// A number that ends in its point has been cut short.
		valid := err == nil && points >= 0 && points <= 1 && bare[len(bare)-1] != '.'
		r.setPoints(float32(points))
		if !valid || r.Result == Fraction && !bracketed {
			return fmt.Errorf("the result %.20q is not 1.0, 0.5 or 0.0, or a fraction in brackets such as [0.55]", text)
		}
	}
	return nil
}
