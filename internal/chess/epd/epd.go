// Package epd reads and writes lines of Extended Position Description: a FEN of
// four or six fields, then operations such as `bm Qg6; id "WAC.001";`, or
// FenGen's `;score:512;outcome:1.0`.
package epd

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// A Record is one line whose position can occur.
type Record struct {
	Position   chess.Position
	Operations []Operation
	// Text is the line as written, in UTF-8 and without the space around it.
	Text string
}

// An Operation is an opcode and its operands, without their quotes.
type Operation struct {
	Code     string
	Operands []string
}

// Parse reads one line. The operations hmvc and fmvn set the position's counters.
func Parse(line string) (Record, error) {
	r := Record{Text: strings.TrimFunc(line, isSpace)}
	end := fenEnd(r.Text)
	var err error
	if r.Position, err = chess.ParseFEN(r.Text[:end]); err != nil {
		return r, err
	}
	if r.Operations, err = parseOperations(r.Text[end:]); err != nil {
		return r, err
	}
	setup := r.Position.Setup()
	clock, hasClock := r.integer("hmvc")
	if hasClock {
		setup.HalfmoveClock = clock
	}
	number, hasNumber := r.integer("fmvn")
	if hasNumber {
		setup.FullmoveNumber = number
	}
	if hasClock || hasNumber {
		r.Position, err = setup.Position()
	}
	return r, err
}

// isSpace includes a stray NUL or Ctrl-Z, and a byte order mark.
func isSpace(c rune) bool { return c <= ' ' || c == '\ufeff' }

// fenEnd returns where the FEN ends: after four fields and up to two more that are numbers.
func fenEnd(line string) (end int) {
	for field := range 6 {
		rest := strings.TrimLeftFunc(line[end:], isSpace)
		size := wordSize(rest)
		if field >= 4 && strings.Trim(rest[:size], "0123456789") != "" || size == 0 {
			break
		}
		end = len(line) - len(rest) + size
	}
	return end
}

func wordSize(text string) int {
	if i := strings.IndexFunc(text, func(c rune) bool { return isSpace(c) || c == ';' }); i >= 0 {
		return i
	}
	return len(text)
}

func parseOperations(text string) (operations []Operation, err error) {
	open := false // whether the last operation takes further operands
	for text = strings.TrimLeftFunc(text, isSpace); text != ""; text = strings.TrimLeftFunc(text, isSpace) {
		var word string
		switch size := wordSize(text); {
		case size == 0:
			text, open = text[1:], false
			continue
		case text[0] == '"':
			if word, text, err = cutQuoted(text[1:]); err != nil {
				return nil, err
			}
		default:
			word, text = text[:size], text[size:]
		}
		if open {
			last := &operations[len(operations)-1]
			last.Operands = append(last.Operands, word)
		} else if code, value, _ := strings.Cut(word, ":"); value != "" {
			operations = append(operations, Operation{code, []string{value}})
		} else {
			operations = append(operations, Operation{Code: code})
		}
		open = true
	}
	return operations, nil
}

var unescaper = strings.NewReplacer(`\\`, `\`, `\"`, `"`)

// cutQuoted splits text after the quote that closes a string. A quote within a
// word, or after a backslash, closes it only if no better one follows.
func cutQuoted(text string) (value, rest string, err error) {
	end, escaped := -1, false
	for i := range len(text) {
		if text[i] == '"' {
			if end = i; !escaped && wordSize(text[i+1:min(i+2, len(text))]) == 0 {
				break
			}
		}
		escaped = text[i] == '\\' && !escaped
	}
	if end < 0 {
		return "", "", errors.New("a quoted string is not closed")
	}
	return unescaper.Replace(text[:end]), text[end+1:], nil
}

// Operands returns the operands of the first operation with that code, and whether there is one.
func (r *Record) Operands(code string) ([]string, bool) {
	i := slices.IndexFunc(r.Operations, func(o Operation) bool { return o.Code == code })
	if i < 0 {
		return nil, false
	}
	return r.Operations[i].Operands, true
}

// Get returns an operation's operands joined by spaces, or "".
func (r *Record) Get(code string) string {
	operands, _ := r.Operands(code)
	return strings.Join(operands, " ")
}

func (r *Record) integer(code string) (int, bool) {
	if _, ok := r.Operands(code); !ok {
		return 0, false
	}
	n, err := strconv.Atoi(r.Get(code))
	return n, err == nil
}

// Moves returns the moves that an operation such as bm or am lists, or none if it is absent.
func (r *Record) Moves(code string) (moves []chess.Move, err error) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(r.Get(code), ",", " ")) {
		move, err := chess.ParseMove(&r.Position, word)
		if err != nil {
			return nil, fmt.Errorf("%s: %w %.20q", code, err, word)
		}
		moves = append(moves, move)
	}
	return moves, nil
}

// Other programs know no escapes, and many split a line at every semicolon.
var withinString = strings.NewReplacer(`"`, "'", `\`, "/", ";", ",", "\n", " ", "\r", " ", "\t", " ")

// WithComment returns the line with a comment added as the first of c0 to c9
// that is free, or as c10 and so on if none is.
func (r *Record) WithComment(comment string) string {
	code := "c0"
	for n := 1; ; n++ {
		if _, taken := r.Operands(code); !taken {
			break
		}
		code = "c" + strconv.Itoa(n)
	}
	line := r.Text
	if len(r.Operations) > 0 && !strings.HasSuffix(line, ";") {
		line += ";"
	}
	return fmt.Sprintf(`%s %s "%s";`, line, code, withinString.Replace(comment))
}
