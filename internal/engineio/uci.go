// The UCI protocol.

package engineio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
)

const chess960Option = "UCI_Chess960"

type uci struct {
	pipe     *pipe
	said     About
	chess960 bool
	multiPV  int    // as last set for a turn
	usualPV  string // the configured MultiPV, if there is one

	// position is the command for the game so far, which grows by the moves after those that it lists.
	position []byte
	listed   []chess.Move
	rootPly  int // as in game, when position was begun
	// goCommand is that of the whole game, unless it has a clock.
	goCommand string
	message   []byte
	reader    uciReader
}

func (u *uci) greet(ctx context.Context, timeout time.Duration) error {
	u.said.Protocol = UCI
	u.pipe.send("uci")
	var refused error
	err := u.pipe.until(ctx, timeout, func(line string) bool {
		if name, ok := strings.CutPrefix(line, "id name "); ok {
			u.said.Name = printable(name)
		} else if !u.said.addUCIOption(line) && refusedUCI.MatchString(line) && complaint.MatchString(line) {
			refused = errNotUCI
		}
		return refused != nil || strings.HasSuffix(line, "uciok")
	})
	_, u.said.Chess960 = u.said.option(chess960Option)
	return errors.Join(err, refused)
}

var refusedUCI = regexp.MustCompile(`\buci\b`)

func (u *uci) about() *About                   { return &u.said }
func (u *uci) marker() (command, reply string) { return "isready", "readyok" }
func (u *uci) positionCommand() string         { return "position fen " }

func (u *uci) setOption(option declaredOption, value string) {
	if strings.EqualFold(option.name, "MultiPV") {
		u.usualPV = value
	}
	if option.kind == "button" {
		u.pipe.send("setoption name " + option.name)
	} else {
		u.pipe.send("setoption name " + option.name + " value " + value)
	}
}

func (u *uci) setVariant(chess960 bool) error {
	if chess960 == u.chess960 {
		return nil
	}
	if !u.said.Chess960 {
		return errors.New("it cannot play Chess960, for it has no option " + chess960Option)
	}
	u.chess960 = chess960
	u.setOption(declaredOption{name: chess960Option}, strconv.FormatBool(chess960))
	return nil
}

func (u *uci) newGame(g *game) error {
	if err := u.setVariant(g.chess960); err != nil {
		return err
	}
	u.pipe.send("ucinewgame")
	u.position, u.goCommand = u.position[:0], ""
	return nil
}

func (u *uci) search(g *game, turn Turn) (reader, error) {
	if lines := max(1, turn.MultiPV); lines != max(1, u.multiPV) {
		if _, ok := u.said.option("MultiPV"); !ok {
			return nil, errors.New("it has no option MultiPV, which choosing among several moves needs")
		}
		value := strconv.Itoa(lines)
		u.multiPV = lines
		if lines == 1 {
			value = cmp.Or(u.usualPV, value)
		}
		u.pipe.send("setoption name MultiPV value " + value)
	}
	if len(u.position) == 0 || u.rootPly != g.rootPly || !hasPrefix(turn.Moves, u.listed) {
		u.position = g.root.AppendFEN(append(u.position[:0], u.positionCommand()...), fenStyle(g.chess960))
		u.listed, u.rootPly = append(u.listed[:0], turn.Moves[:g.rootPly]...), g.rootPly
	}
	for _, move := range turn.Moves[len(u.listed):] {
		if len(u.listed) == u.rootPly {
			u.position = append(u.position, " moves"...)
		}
		u.position = move.AppendUCI(append(u.position, ' '), g.chess960)
		u.listed = append(u.listed, move)
	}
	if u.goCommand == "" || g.limit.Clock != "" {
		u.goCommand = "\ngo " + goLimits(g, turn) + "\n"
	}
	u.message = append(append(u.message[:0], u.position...), u.goCommand...)
	u.pipe.sendText(u.message)
	u.reader = uciReader{thinking: thinking{lines: u.reader.lines[:0]}, pipe: u.pipe, softNodes: g.limit.SoftNodes, ranks: max(1, turn.MultiPV)}
	return &u.reader, nil
}

func goLimits(g *game, turn Turn) string {
	if g.limit.Clock == "" {
		return strings.Join(g.limit.parts(), " ")
	}
	own := g.limit.TimeControl()
	increments := [2]time.Duration{own.Increment, own.Increment}
	if turn.Opponent.Clock != "" {
		increments[g.now.Turn().Other()] = turn.Opponent.TimeControl().Increment
	}
	text := fmt.Sprintf("wtime %d btime %d winc %d binc %d", max(1, turn.Clocks[chess.White].Milliseconds()),
		max(1, turn.Clocks[chess.Black].Milliseconds()), increments[chess.White].Milliseconds(), increments[chess.Black].Milliseconds())
	if own.Moves > 0 {
		text += fmt.Sprint(" movestogo ", own.MovesToGo(turn.Made))
	}
	return text
}

// fenStyle names castling rooks by file in Chess960, which leaves no doubt which is meant.
func fenStyle(chess960 bool) chess.FENStyle {
	if chess960 {
		return chess.Shredder
	}
	return 0
}

type uciReader struct {
	thinking
	// UCI has no soft limit, so the reader ends the search once softNodes have passed and all
	// ranks of a depth have come. What the engine says after that depends on timing, and is ignored.
	pipe      *pipe
	softNodes int64
	ranks     int
	stopped   bool
}

func (r *uciReader) read(line string) bool {
	switch first, rest := nextWord(line); {
	case r.stopped:
		return first == "bestmove"
	case first == "info":
		r.info(rest)
	case first == "bestmove":
		r.move, _ = nextWord(rest)
		return true
	}
	return false
}

func (r *uciReader) info(text string) {
	var line writtenLine
	rank := 1
	word, rest := nextWord(text)
	for word != "" && word != "string" {
		name := word
		word, rest = nextWord(rest)
		switch name {
		case "lowerbound", "upperbound":
			line.bound = true
		case "pv":
			line.move = word
		case "depth", "nodes", "multipv", "cp", "mate":
			switch number, err := strconv.Atoi(word); {
			case err != nil:
			case name == "depth":
				line.depth, r.depth = number, max(r.depth, number)
			case name == "nodes":
				r.nodes = max(r.nodes, int64(number))
			case name == "multipv":
				rank = max(1, number)
			default:
				line.score = Score{Known: true, Mate: name == "mate", Value: number}
			}
		}
	}
	if line.score.Known {
		r.record(rank, line)
	}
	if r.softNodes > 0 && r.nodes >= r.softNodes && rank == r.ranks && line.score.Known && !line.bound && r.best().move != "" {
		r.stopped, r.move = true, r.best().move
		r.pipe.send("stop")
	}
}

// nextWord cuts the first word off text. Unlike strings.Fields it allocates nothing, and engines print many lines.
func nextWord(text string) (word, rest string) {
	start := 0
	for start < len(text) && text[start] <= ' ' {
		start++
	}
	end := start
	for end < len(text) && text[end] > ' ' {
		end++
	}
	return text[start:end], text[end:]
}
