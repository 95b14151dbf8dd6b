// Finding the command that gives an engine's static score, and how to read its reply.

package engineio

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"unicode"
)

// anyEval matches the usual replies: "eval: 12cp", "Static eval: +0.35", "Eval (from White's POV): -1.20", "score 7" or a bare number.
const anyEval = `(?i)^(?:info string\s+)?(?:(?:(?:static|final|total|raw)\s+)?(?:eval|evaluation|score)\b[^-+\d]*)?([-+]?\d+(?:\.\d+)?)\s*(?:cp|centipawns)?$`

// totalEval matches the last line of a list of terms, such as "Total : 12".
const totalEval = `(?i)^\s*total\s*[:=]?\s*([-+]?\d+(?:\.\d+)?)\s*(?:cp)?$`

// knownEvals are tried in turn when no dialogue is configured. A trial finds the unit and side of those that reply with either of the above.
var knownEvals = []Dialogue{
	{Request: []string{"evalqs"}, Reply: "evalqs ", Names: []string{"static", "qs"}},
	{Request: []string{"eval"}, Reply: `(?:Final|Total) evaluation:?\s+(\S+)`, Unit: "pawns", Side: "white"}, // Stockfish's family
	{Request: []string{"eval"}, Reply: anyEval},
	{Request: []string{"eval"}, Reply: `Static eval:\s+(\S+)`, Unit: "pawns"}, // Typhoon, after its prompt
	{Request: []string{"eval"}, Reply: totalEval},
	{Request: []string{"d"}, Reply: anyEval},
}

// plainEval is Squire's, which spares it the quiescence search of `evalqs`.
var plainEval = Dialogue{Request: []string{"eval"}, Reply: "eval "}

// EvalDialogue returns the configured dialogue for static scores, or else the known one that the
// engine answers. In Settings.Eval it saves later processes the search. Failing both gives ErrNoCommand.
func (s *Session) EvalDialogue(ctx context.Context) (Dialogue, error) {
	if err := s.chooseEval(ctx); err != nil {
		return Dialogue{}, err
	}
	found := s.score.script.Dialogue
	if len(s.settings.Eval.Request) > 0 {
		return found, s.score.check(ctx)
	}
	if found.Reply != knownEvals[0].Reply {
		return found, nil
	}
	quicker := plainEval
	quicker.Setup, quicker.Error = found.Setup, found.Error
	a, err := s.newAsker("eval", quicker)
	if err == nil {
		err = a.check(ctx)
	}
	if errors.Is(err, ErrNoCommand) {
		return found, nil
	}
	return quicker, err
}

// chooseEval finds the dialogue that the engine answers, and remembers which.
func (s *Session) chooseEval(ctx context.Context) (err error) {
	if s.score != nil {
		return nil
	}
	d := s.settings.Eval
	if len(d.Request) == 0 {
		memo := s.memo("eval dialogue", d)
		if known, ok := memo.Get("dialogue"); !ok || json.Unmarshal([]byte(known), &d) != nil {
			d, err = s.findEval(ctx)
			if err != nil {
				return err
			}
			text, _ := json.Marshal(d) // A Dialogue is plain data.
			memo.Put("dialogue", string(text))
		}
		// Asking `evalqs` again is quicker than looking its answer up.
		d.Remember = s.settings.Eval.Remember && d.Reply != knownEvals[0].Reply
	}
	s.score, err = s.newAsker("eval", d)
	return err
}

// findEval sends each command once. Only if none is answered before its marker, and one is not refused either, does it wait for a late reply.
func (s *Session) findEval(ctx context.Context) (Dialogue, error) {
	heard := map[string][]string{}
	for _, late := range []bool{false, true} {
		if late && refusedAll(heard) {
			break
		}
		var lateLines []string
		if late && s.pipe != nil {
			_ = s.pipe.until(ctx, min(lateWait, s.settings.replyTimeout()), func(line string) bool { // It ends by its time-out.
				lateLines = append(lateLines, line)
				return false
			})
			for _, lines := range heard {
				lateLines = append(lateLines, lines...)
			}
		}
		for _, d := range knownEvals {
			d.Setup, d.Error = s.settings.Eval.Setup, s.settings.Eval.Error
			a, err := s.newAsker("eval", d)
			if err != nil {
				return d, err
			}
			lines, sent := heard[d.Request[0]]
			if late {
				lines = lateLines
			} else if !sent {
				lines, err = a.listenToAll(ctx)
				if err != nil {
					return d, err
				}
				heard[d.Request[0]] = lines
			}
			if a.script.countReplies(lines) != 1 {
				continue
			}
			err = a.check(ctx)
			if err == nil && (d.Reply == anyEval || d.Reply == totalEval) {
				d, err = a.calibrate(ctx)
			}
			if !errors.Is(err, ErrNoCommand) {
				return d, err
			}
		}
	}
	if ctx.Err() != nil {
		return Dialogue{}, ctx.Err()
	}
	return Dialogue{}, s.errorf("%w `evalqs`, nor `eval` or `d` in a known form: describe its command for a static score in [engines.%s.eval]",
		ErrNoCommand, s.settings.Name)
}

// listenToAll returns all that the engine says to the request before its marker. Some stop at a command that they do not know.
func (a *asker) listenToAll(ctx context.Context) (lines []string, _ error) {
	q := question{position: trialPosition()}
	if err := a.prepare(ctx, q); err != nil {
		return nil, err
	}
	marker := a.send([]question{q})
	if marker == "" {
		return nil, nil
	}
	err := a.pipe.until(ctx, a.settings.replyTimeout(), func(line string) bool {
		lines = append(lines, line)
		return strings.HasSuffix(line, marker)
	})
	if IsFault(err) {
		_ = a.fail(err) // The next command gets a new process.
		return nil, nil
	}
	return lines, err
}

func (s *script) countReplies(lines []string) (n int) {
	for _, line := range lines {
		if what, _ := s.begin(line); what == heardReply {
			n++
		}
	}
	return n
}

// calibrate finds the unit and the side from positions in which Black, to move, is a queen up.
// It gives ErrNoCommand if the numbers are not those of a score.
func (a *asker) calibrate(ctx context.Context) (Dialogue, error) {
	d := a.script.Dialogue
	var scores []float64
	for _, position := range lopsidedPositions() {
		got, err := a.askAlone(ctx, question{position: position}, 2)
		if err != nil {
			return d, err
		}
		for _, v := range appendValues(nil, got.text) {
			scores = append(scores, v.number)
		}
	}
	// A queen is worth some ten pawns, and never a hundred.
	const leastPawns, mostPawns = 1, 100
	if len(scores) != len(lopsidedFENs) || slices.Min(scores)*slices.Max(scores) < leastPawns {
		return d, ErrNoCommand
	}
	if max(math.Abs(slices.Min(scores)), math.Abs(slices.Max(scores))) < mostPawns {
		d.Unit = "pawns"
	}
	if scores[0] < 0 {
		d.Side = "white"
	}
	return d, nil
}

// refusedAll reports whether the lines heard after each command hold a complaint that names it.
func refusedAll(heard map[string][]string) bool {
	for command, lines := range heard {
		refuses := func(line string) bool {
			words := strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsLetter(r) })
			return complaint.MatchString(line) && slices.Contains(words, command)
		}
		if !slices.ContainsFunc(lines, refuses) {
			return false
		}
	}
	return true
}
