// Pipelined questions, and how each reply is tied to its own position.
//
// An engine may refuse a position and then answer for the one before, stay
// silent, or crash halfway through a window. So a reply counts only once a
// marker (`isready` or `ping`) has shown which request it belongs to.

package engineio

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

const (
	window = 1024 // requests sent ahead of their replies
	// lateWait is how long a reply may follow the marker that overtook it.
	lateWait = 2 * time.Second
)

// How requests are paced, from the fastest to the most careful.
type pace int

const (
	markWindows  pace = iota // one marker a window, trusted only if every request had one reply
	markRequests             // a marker after each request
	oneByOne                 // for engines with no marker, or whose marker overtakes
)

// A question is about a position, and for a dump one of its kings.
type question struct {
	position *chess.Position
	king     chess.Color
	history  *History // or nil
}

// An answer is the text that holds a reply's values. A refusal or silence is not ok.
type answer struct {
	text string
	ok   bool
}

// An asker holds one dialogue with a session's engine.
type asker struct {
	*Session
	script   *script
	pace     pace
	memo     recipe.Memo // nil if answers are not remembered
	checked  bool        // the engine is known to have the command
	refusal  string      // its latest complaint
	text     []byte
	fen      []byte
	chess960 bool
}

// errUnsure means that the engine is out of step, and its process must go.
var errUnsure = errors.New("a reply is missing")

// ErrNoCommand means that the engine lacks the command of a dialogue.
var ErrNoCommand = errors.New("it does not answer")

func (s *Session) newAsker(kind string, d Dialogue) (*asker, error) {
	compiled, err := d.compile()
	if err != nil {
		return nil, s.errorf("%s: %w", kind, err)
	}
	a := &asker{Session: s, script: compiled}
	if d.Remember && s.answers != nil && !s.settings.Forget {
		// Slow answers are worth a marker each, which lets them be kept one by one.
		a.pace, a.memo = markRequests, s.memo(kind, d)
	}
	return a, nil
}

// ask answers each question, from memory where it can.
func (a *asker) ask(ctx context.Context, questions []question) ([]answer, error) {
	answers := make([]answer, len(questions))
	open := make([]int, 0, len(questions))
	for i, q := range questions {
		if a.memo != nil {
			if kept, ok := a.memo.Get(a.key(q)); ok {
				answers[i].text, answers[i].ok = strings.CutPrefix(kept, "=")
				continue
			}
		}
		open = append(open, i)
	}
	if len(open) > 0 {
		if err := a.check(ctx); err != nil {
			return nil, err
		}
	}
	var run []question
	for len(open) > 0 {
		run = run[:0]
		for _, i := range open[:min(len(open), window)] {
			if a.isChess960(questions[i].origin()) != a.isChess960(questions[open[0]].origin()) {
				break
			}
			run = append(run, questions[i])
		}
		err := a.askSome(ctx, run, func(got answer) {
			answers[open[0]] = got
			a.remember(questions[open[0]], got)
			open = open[1:]
		})
		if err != nil {
			return nil, err
		}
	}
	return answers, nil
}

func (a *asker) key(q question) string {
	key := append(q.origin().AppendFEN(nil, 0), ' ', byte('0'+q.king))
	return string(key) + strings.Join(q.words(true), "")
}

func (a *asker) remember(q question, got answer) {
	switch {
	case a.memo == nil:
	case got.ok:
		a.memo.Put(a.key(q), "="+got.text)
	default:
		a.memo.Put(a.key(q), "-")
	}
}

// check asks about an ordinary position, so that a missing command is one clear
// error and not a silence for every row.
func (a *asker) check(ctx context.Context) error {
	if a.checked {
		return nil
	}
	got, err := a.askAlone(ctx, question{position: trialPosition()}, 2)
	a.checked = err == nil && got.ok
	if a.checked || err != nil {
		return err
	}
	command := a.script.command()
	if a.refusal != "" {
		return a.errorf("%w `%s`, but says %q", ErrNoCommand, command, printable(a.refusal))
	}
	return a.errorf("%w `%s` with a line that matches %q", ErrNoCommand, command, a.script.Reply)
}

// askSome passes take the answers to the first questions of a run, or slows the pace.
func (a *asker) askSome(ctx context.Context, run []question, take func(answer)) error {
	done, tries := 0, 2
	if a.pace != oneByOne && a.settings.Restart == "" {
		err := a.askAhead(ctx, run, func(got answer) { done++; take(got) })
		switch {
		case err == nil:
			return nil
		case errors.Is(err, errUnsure):
			a.stop(quitGrace / 8)
		case IsFault(err):
			_ = a.fail(err) // the message that counts is the next one
			tries--
		default:
			return err
		}
		if a.pace == markWindows {
			a.pace = markRequests
			return nil
		}
	}
	got, err := a.askAlone(ctx, run[done], tries)
	if err == nil {
		take(got)
	}
	return err
}

// prepare starts the engine and gives it the dialogue's set-up lines.
func (a *asker) prepare(ctx context.Context, q question) error {
	if a.settings.Restart != "" && a.used {
		a.stop(quitGrace)
	}
	if err := a.start(ctx); err != nil {
		return err
	}
	a.used = true
	if command, _ := a.protocol.marker(); command == "" {
		a.pace = oneByOne
	}
	chess960 := a.isChess960(q.origin())
	if a.prepared == a.script && chess960 == a.chess960 {
		return nil
	}
	if err := a.protocol.setVariant(chess960); err != nil {
		return a.errorf("%s: %w", q.position.FEN(), err)
	}
	if a.speaks == Xboard {
		a.pipe.send("force", "nopost")
	}
	for _, line := range a.script.Setup {
		a.pipe.send(a.home.expand(line))
	}
	a.prepared, a.chess960, a.game.told = a.script, chess960, false
	return a.waitUntilReady(ctx, a.settings.replyTimeout(), nil)
}

// send writes the requests, with a marker after each or after the last.
func (a *asker) send(run []question) (markerReply string) {
	command, markerReply := a.protocol.marker()
	a.text = a.text[:0]
	for i, q := range run {
		a.fen = q.position.AppendFEN(a.fen[:0], fenStyle(a.chess960))
		if !a.script.givesFEN {
			a.text = append(append(append(a.text, a.protocol.positionCommand()...), a.fen...), '\n')
		}
		from := len(a.text)
		a.text = a.script.appendRequest(a.text, a.fen, int(q.king))
		if a.script.tellsGame {
			a.text = q.tellHistory(a.text, from, a.chess960)
		}
		if a.pace == markRequests || a.pace == markWindows && i == len(run)-1 {
			a.text = append(append(a.text, command...), '\n')
		}
	}
	a.pipe.sendText(a.text)
	return markerReply
}

// askAhead sends a whole run before it reads a reply.
func (a *asker) askAhead(ctx context.Context, run []question, take func(answer)) error {
	if err := a.prepare(ctx, run[0]); err != nil {
		return err
	}
	marker := a.send(run)
	if a.pace == markWindows {
		replies, refused, err := a.listen(ctx, marker, len(run))
		if err == nil && (refused || len(replies) != len(run)) {
			err = errUnsure
		}
		for i := 0; err == nil && i < len(run); i++ {
			take(answer{replies[i], true})
		}
		return err
	}
	for range run {
		got, err := a.listenForOne(ctx, marker)
		if err != nil {
			return err
		}
		take(got)
	}
	return nil
}

// listen collects replies up to the marker. Each of the expected ones restarts
// the time-out, and other chatter does not.
func (a *asker) listen(ctx context.Context, marker string, expected int) (replies []string, refused bool, err error) {
	l := listener{script: a.script}
	var deadline time.Time
	due := func() time.Time {
		if deadline.IsZero() {
			deadline = time.Now().Add(a.settings.replyTimeout())
		}
		return deadline
	}
	replies = make([]string, 0, expected)
	for {
		line, err := a.pipe.line(ctx, due)
		if err != nil || strings.HasSuffix(line, marker) {
			return replies, refused, err
		}
		switch what, text := l.hear(line); {
		case what == heardRefusal:
			refused, a.refusal = true, line
		case what == heardReply && len(replies) <= expected:
			replies, deadline = append(replies, text), time.Time{}
		}
	}
}

func (a *asker) listenForOne(ctx context.Context, marker string) (answer, error) {
	replies, refused, err := a.listen(ctx, marker, 1)
	switch {
	case err != nil, refused: // a reply after a refusal is for the previous position
		return answer{}, err
	case len(replies) == 0:
		return answer{}, errUnsure
	}
	return answer{replies[0], true}, nil
}

// askAlone asks one question with nothing queued behind it, so that a fault is this position's.
func (a *asker) askAlone(ctx context.Context, q question, tries int) (answer, error) {
	for {
		got, err := a.askOnce(ctx, q)
		if !IsFault(err) {
			return got, err
		}
		err = a.fail(err)
		tries--
		if tries == 0 {
			return answer{}, a.errorf("failed twice on %s: %w", q.position.FEN(), err)
		}
	}
}

func (a *asker) askOnce(ctx context.Context, q question) (answer, error) {
	if err := a.prepare(ctx, q); err != nil {
		return answer{}, err
	}
	marker := a.send([]question{q})
	wait := a.settings.replyTimeout()
	if a.pace != oneByOne {
		got, err := a.listenForOne(ctx, marker)
		if !errors.Is(err, errUnsure) {
			return got, err
		}
		wait = min(wait, lateWait)
	}
	var got answer
	l := listener{script: a.script}
	err := a.pipe.until(ctx, wait, func(line string) bool {
		what, text := l.hear(line)
		got = answer{text, what == heardReply}
		if what == heardRefusal {
			a.refusal = line
		}
		return what != heardNothing
	})
	switch {
	case got.ok:
		a.pace = oneByOne
		return got, nil
	case err == nil, errors.Is(err, ErrTimeout) && (a.pace != oneByOne || !a.checked):
		a.stop(quitGrace / 8) // whatever it may yet say must not pass for the next reply
		return answer{}, nil
	}
	return answer{}, err
}
