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

	castling chess.Castling
}

// An Operation is an opcode and its operands, without their quotes.
type Operation struct {
	Code     string
	Operands []string
}

// Parse reads one line. The operations hmvc and fmvn set the position's counters, and those of moves
// are played. KQkq gives no right that standard chess lacks, unless the pieces stand as in Chess960.
func Parse(line string) (Record, error) { return parse(line, chess.Chess960Castling) }

// ParseChess960 is Parse for a line that is known to be of Chess960.
func ParseChess960(line string) (Record, error) { return parse(line, chess.StaleCastling) }

// parse keeps Chess960 rights if the evidence for them is at least enough.
func parse(line string, enough chess.Castling) (Record, error) {
	r := Record{Text: strings.TrimFunc(line, isSpace)}
	fen, rest := cutFEN(r.Text)
	var err error
	if r.Position, err = chess.ParseFEN(fen); err != nil {
		return r, err
	}
	r.castling = chess.JudgeCastling(&r.Position, fen)
	if r.castling < enough {
		r.Position.DropChess960Castling()
	}
	if r.Operations, err = parseOperations(rest); err != nil {
		return r, err
	}
	if err := r.applyCounters(); err != nil {
		return r, err
	}
	moves, _ := r.Operands("moves")
	for _, word := range moveWords(moves) {
		move, err := chess.ParseMove(&r.Position, word)
		if err != nil {
			return r, fmt.Errorf("moves: %w %.20q", err, word)
		}
		r.Position.Play(move)
	}
	return r, nil
}

func (r *Record) applyCounters() (err error) {
	if len(r.Operations) == 0 {
		return nil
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
	return err
}

// cutFEN also takes the words of UCI's command position.
func cutFEN(line string) (fen, rest string) {
	line = strings.TrimPrefix(strings.TrimPrefix(line, "position "), "fen ")
	if rest, ok := strings.CutPrefix(line, "startpos"); ok {
		return chess.StartFEN, rest
	}
	end := fenEnd(line)
	fen = line[:end]
	if strings.IndexByte(fen, "\u00a0"[0]) >= 0 || strings.IndexByte(fen, "\ufeff"[0]) >= 0 { // ParseFEN knows only ASCII's spaces.
		fen = strings.Join(strings.FieldsFunc(fen, isSpace), " ")
	}
	return fen, line[end:]
}

// isSpace includes a stray NUL or Ctrl-Z, a no-break space, and a byte order mark.
func isSpace(c rune) bool { return c <= ' ' || c == '\ufeff' || c == '\u00a0' }

// fenEnd returns where the FEN ends: after four fields and up to two more that are numbers.
func fenEnd(line string) (end int) {
	for field := range 6 {
		rest := strings.TrimLeftFunc(line[end:], isSpace)
		size := wordSize(rest)
		if field >= 4 && strings.ContainsFunc(rest[:size], func(c rune) bool { return c < '0' || c > '9' }) || size == 0 {
			break
		}
		end = len(line) - len(rest) + size
	}
	return end
}

func wordSize(text string) int {
	for i, c := range text {
		if isSpace(c) || c == ';' {
			return i
		}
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
			open = open && !lacksSemicolon(operations[len(operations)-1].Code, word, text)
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

// The opcodes whose operands are moves or numbers, and so cannot be mistaken for another opcode.
var plainOpcodes = strings.Fields("bm am dm pv pm sm moves ce acd acn acs hmvc fmvn")

// lacksSemicolon reports whether a word among the operands of code starts the next operation.
func lacksSemicolon(code, word, rest string) bool {
	quoteFollows := strings.HasPrefix(strings.TrimLeftFunc(rest, isSpace), `"`)
	isComment := len(word) == 2 && word[0] == 'c' && word[1]-'0' < 10 && quoteFollows // c4 is also a move.
	return isComment || slices.Contains(plainOpcodes, code) && (word == "id" || slices.Contains(plainOpcodes, word))
}

var unescaper = strings.NewReplacer(`\\`, `\`, `\"`, `"`)

// cutQuoted splits text after the quote that closes a string. A quote within a
// word, or after a backslash, closes it only if no better one follows.
func cutQuoted(text string) (value, rest string, err error) {
	end, escaped := -1, false
	for i := range len(text) {
		if text[i] == '"' {
			end = i
			if !escaped && wordSize(text[i+1:min(i+2, len(text))]) == 0 {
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
	operands, _ := r.Operands(code)
	for _, word := range moveWords(operands) {
		if _, isMate := mateDistance(word); isMate {
			continue
		}
		move, err := chess.ParseMove(&r.Position, word)
		if err != nil {
			return nil, fmt.Errorf("%s: %w %.20q", code, err, word)
		}
		moves = append(moves, move)
	}
	return moves, nil
}

// moveWords leaves out move numbers, and marks that stand apart from their move.
func moveWords(operands []string) (words []string) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(operands, " "), ",", " ")) {
		if rest := strings.TrimLeft(word, "0123456789"); strings.HasPrefix(rest, ".") {
			word = strings.TrimLeft(rest, ".")
		}
		word = strings.TrimSuffix(word, "e.p.")
		if strings.Trim(word, "+#!?.") != "" && word != "ep" && word != "or" {
			words = append(words, word)
		}
	}
	return words
}

func mateDistance(word string) (moves int, ok bool) {
	number, ok := strings.CutPrefix(word, "#")
	moves, err := strconv.Atoi(number)
	return moves, ok && err == nil
}

// Mate returns the moves to mate that `dm 3` or `bm #3` gives, below 0 if the side to move is mated, or else 0.
func (r *Record) Mate() (moves int, err error) {
	if _, given := r.Operands("dm"); given {
		if moves, err = strconv.Atoi(strings.TrimPrefix(r.Get("dm"), "#")); err != nil {
			return 0, fmt.Errorf("dm: %.20q is not a number of moves", r.Get("dm"))
		}
		return moves, nil
	}
	operands, _ := r.Operands("bm")
	for _, word := range operands {
		if moves, ok := mateDistance(word); ok {
			return moves, nil
		}
	}
	return 0, nil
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
