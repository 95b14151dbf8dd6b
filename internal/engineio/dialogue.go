// Configurable dialogues: what to send for a position, and how to read the reply.

package engineio

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A Dialogue describes the commands that give a dump or a static score. The zero
// value is Squire's.
type Dialogue struct {
	Setup   []string `key:"setup" json:"setup,omitempty" help:"Lines to send once, before the first request."`
	Request []string `key:"request" json:"request,omitempty" help:"Lines to send for a position, with {fen}, and {side} (w, b), {color} (white, black) or {index} (0, 1) for the king. A dump may tell the game instead, with {start} and {moves}, or {move} in a line to send for each. Without either, the protocol's own command sets the position first."`
	Reply   string   `key:"reply" json:"reply,omitempty" help:"A regular expression for the reply's first line. The values are its groups, or else the text after it."`
	End     string   `key:"end" json:"end,omitempty" help:"A regular expression for the line that ends a reply of many lines."`
	Error   string   `key:"error" json:"error,omitempty" help:"A regular expression for a line that refuses the position."`
	Names   []string `key:"names" json:"names,omitempty" help:"The names of positional values, with _ for one to leave out."`

	BothKings bool   `key:"both_kings" json:"both_kings,omitempty" help:"A dump holds both kings: each name twice, White's first, or under the prefixes white and black."`
	White     string `key:"white" json:"white,omitempty" help:"The prefix of White's names in a dump of both kings."`
	Black     string `key:"black" json:"black,omitempty" help:"The prefix of Black's names in a dump of both kings."`

	Unit string `key:"unit" json:"unit,omitempty" help:"The unit of a static score: centipawns (the default) or pawns."`
	Side string `key:"side" json:"side,omitempty" help:"Whose side a static score is from: mover (the default) or white."`

	Remember bool `key:"remember" default:"true" hash:"-" json:"remember,omitempty" help:"Keep the answers, so that no position is asked about twice."`
}

// Validate checks the expressions and the choices.
func (d Dialogue) Validate() error {
	switch {
	case !slices.Contains([]string{"", "centipawns", "pawns"}, d.Unit):
		return fmt.Errorf(`unit is %q, but must be "centipawns" or "pawns"`, d.Unit)
	case !slices.Contains([]string{"", "mover", "white"}, d.Side):
		return fmt.Errorf(`side is %q, but must be "mover" or "white"`, d.Side)
	case (d.White == "") != (d.Black == "") || d.White != "" && d.White == d.Black:
		return errors.New("white and black must be two different prefixes")
	}
	_, err := d.compile()
	return err
}

// complaint matches the ways in which engines refuse a command or a position.
var complaint = regexp.MustCompile(`(?i)\b(error|tellusererror|illegal|invalid|unknown|unrecogni[sz]ed|unsupported|not supported|no such|bad fen)\b`)

var placeholder = regexp.MustCompile(`\{[a-z_]+\}`)

// A script is a dialogue made ready for use.
type script struct {
	Dialogue
	pieces              []string // text and placeholders, alternating
	reply, end, refusal pattern
	literal             string // all of reply, if that is plain text
	givesFEN, tellsGame bool
}

func (d Dialogue) compile() (*script, error) {
	s := &script{Dialogue: d}
	var errs []error
	compile := func(key, expression string) pattern {
		compiled, err := compilePattern(expression)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s is not a regular expression: %w", key, err))
		}
		return compiled
	}
	s.reply, s.end = compile("reply", d.Reply), compile("end", d.End)
	s.refusal = compile("error", cmp.Or(d.Error, complaint.String()))
	if d.Reply == regexp.QuoteMeta(d.Reply) {
		s.literal = d.Reply
	}

	request, done := strings.Join(d.Request, "\n")+"\n", 0
	for _, at := range placeholder.FindAllStringIndex(request, -1) {
		name := request[at[0]:at[1]]
		if slices.Contains(historyWords, name) {
			continue // tellHistory fills it in.
		}
		if _, known := kingWords[name]; !known && name != "{fen}" {
			errs = append(errs, fmt.Errorf("request has %s, but may only have {fen}, {side}, {color}, {index}, {start}, {moves} and {move}", name))
		}
		s.pieces = append(s.pieces, request[done:at[0]], name)
		done = at[1]
	}
	s.tellsGame = slices.ContainsFunc(historyWords, d.mentions)
	s.pieces, s.givesFEN = append(s.pieces, request[done:]), s.tellsGame || d.mentions("{fen}")
	return s, errors.Join(errs...)
}

var kingWords = map[string][2]string{"{side}": {"w", "b"}, "{color}": {"white", "black"}, "{index}": {"0", "1"}}

// appendRequest appends the lines that ask about a position and a king, 0 for White's.
func (s *script) appendRequest(text, fen []byte, king int) []byte {
	for i, piece := range s.pieces {
		switch {
		case i%2 == 0:
			text = append(text, piece...)
		case piece == "{fen}":
			text = append(text, fen...)
		default:
			text = append(text, kingWords[piece][king]...)
		}
	}
	return text
}

// command is the last line of the request, for messages.
func (s *script) command() string {
	request := strings.TrimSpace(string(s.appendRequest(nil, []byte("FEN"), 0)))
	return request[strings.LastIndexByte(request, '\n')+1:]
}

// What a line of output means to a listener.
type heard int

const (
	heardNothing heard = iota // a banner, a board, or part of a reply
	heardReply
	heardRefusal
)

// A listener picks replies out of an engine's output.
type listener struct {
	*script
	open bool // a reply of many lines has begun
	body []byte
}

// hear takes one line. With heardReply it returns the text that holds the values.
func (l *listener) hear(line string) (heard, string) {
	if l.open {
		if l.end.MatchString(line) {
			l.open = false
			return heardReply, string(l.body)
		}
		if len(l.body) < maxLine {
			l.body = append(append(l.body, '\n'), line...)
		}
		return heardNothing, ""
	}
	what, values := l.begin(line)
	if what != heardReply || l.End == "" {
		return what, values
	}
	l.open, l.body = true, append(l.body[:0], values...)
	return heardNothing, ""
}

// begin looks for the start of a reply, which a prompt may come before. Text
// before it that complains makes it an echo: "Unknown command: evalqs".
func (s *script) begin(line string) (heard, string) {
	if s.literal != "" && strings.HasPrefix(line, s.literal) {
		return heardReply, line[len(s.literal):]
	}
	var at []int
	lower := strings.ToLower(line)
	if s.reply.mayMatch(lower) {
		at = s.reply.FindStringSubmatchIndex(line)
	}
	before := line
	if at != nil && at[1] > at[0] {
		before = line[:at[0]]
	}
	switch {
	case s.refusal.mayMatch(lower) && s.refusal.MatchString(before):
		return heardRefusal, ""
	case at == nil:
		return heardNothing, ""
	case len(at) == 2:
		return heardReply, line[at[1]:]
	}
	return heardReply, strings.Join(s.reply.FindStringSubmatch(line)[1:], " ")
}

// A value is a number in a reply, with the name that last came before it.
type value struct {
	name   string
	number float64
}

// appendValues reads "a=1 b=2", "a: 1, b: 2", "| open files | 1 | 0 |" and "1 2" alike.
// A name of several words is joined with underscores.
func appendValues(values []value, text string) []value {
	for line := range strings.Lines(text) {
		name, named := "", false
		for word := range strings.FieldsFuncSeq(line, isSeparator) {
			number, isNumber := parseNumber(word)
			switch {
			case isNumber:
				values, named = append(values, value{name, number}), false
			case !strings.ContainsFunc(word, unicode.IsLetter):
			case named:
				name += "_" + word
			default:
				name, named = word, true
			}
		}
	}
	return values
}

func isSeparator(r rune) bool {
	switch r {
	case '=', ':', ',', ';', '|', '(', ')', '[', ']', '{', '}', '"':
		return true
	}
	return r <= ' '
}

func parseNumber(word string) (float64, bool) {
	if first := word[0]; first > '9' || first < '+' {
		return 0, false
	}
	if n, err := strconv.Atoi(word); err == nil {
		return float64(n), true
	}
	n, err := strconv.ParseFloat(word, 64)
	return n, err == nil && !math.IsInf(n, 0) && !math.IsNaN(n)
}
