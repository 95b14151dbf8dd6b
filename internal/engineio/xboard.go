// The xboard protocol, versions 1 and 2.

package engineio

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// featureWait is how long an engine may say nothing of `protover` or `ping`
// before it is taken for version 1.
const featureWait = 5 * time.Second

type xboard struct {
	pipe     *pipe
	said     About
	features map[string]string
	pong     string // the reply to the greeting's ping
	chess960 bool

	// The engine's board, which the session keeps in force mode between searches.
	board  chess.Position
	played []chess.Move
	last   *xboardReader
}

var (
	xboardFeature = regexp.MustCompile(`(\w+)=("[^"]*"|\S+)`)
	// refusedPosition leaves out complaints of unknown commands, which do no harm.
	refusedPosition = regexp.MustCompile(`(?i)(illegal|invalid|bad|error).*\b(position|fen|setboard)\b|illegal move\W*[a-h][1-8]`)
)

func (x *xboard) greet(ctx context.Context, timeout time.Duration) error {
	x.said.Protocol, x.features = Xboard, map[string]string{}
	x.pipe.send("xboard", "protover 2", "ping 0")
	// wait reads features until enough is known. Silence is an answer too.
	wait := func(longest time.Duration, enough func() bool) error {
		if enough() {
			return nil
		}
		err := x.pipe.until(ctx, longest, func(line string) bool { x.takeGreeting(line); return enough() })
		if errors.Is(err, ErrTimeout) {
			return nil
		}
		return err
	}
	err := wait(featureWait, func() bool { return x.pong != "" || x.features["done"] != "" })
	if err == nil {
		err = wait(timeout, func() bool { return x.features["done"] != "0" })
	}
	if err == nil && x.features["ping"] != "1" {
		err = wait(featureWait/10, func() bool { return x.pong != "" })
	}
	x.said.Name = printable(x.features["myname"])
	x.said.Chess960 = slices.Contains(strings.Split(x.features["variants"], ","), "fischerandom")
	x.said.OneGame = x.features["reuse"] == "0"
	// An engine with neither feature takes any unknown command for a move. Fairy-Max then crashes
	// on some processors unless it has read a real move before, which harms no other.
	if x.features["usermove"] != "1" && x.features["setboard"] != "1" && !x.said.OneGame {
		x.pipe.send("force", "a2a3", "new")
	}
	x.pipe.send("easy", "force")
	return err
}

func (x *xboard) takeGreeting(line string) {
	// An engine's complaint that it has no `ping` marks a place as well as a pong.
	if at := complaint.FindStringIndex(line); at != nil && strings.Contains(line[at[0]:], " ping") {
		x.pong = line[at[0]:]
	} else if strings.HasSuffix(line, "pong 0") {
		x.pong = "pong 0"
	}
	_, list, _ := strings.Cut(line, "feature ")
	for _, feature := range xboardFeature.FindAllStringSubmatch(list, -1) {
		name, value := feature[1], strings.Trim(feature[2], `"`)
		x.features[name] = value
		if name == "option" {
			x.said.addXboardOption(value)
		} else if command := map[string]string{"memory": "memory", "smp": "cores"}[name]; command != "" && value == "1" {
			x.said.addOption(declaredOption{name: command, kind: "command"})
		}
		if name == "setboard" || name == "usermove" || name == "san" || name == "reuse" {
			x.pipe.send("accepted " + name)
		}
	}
}

func (x *xboard) about() *About           { return &x.said }
func (x *xboard) positionCommand() string { return "setboard " }

func (x *xboard) marker() (command, reply string) {
	switch {
	case x.features["ping"] == "1":
		return "ping 1", "pong 1"
	case x.pong != "":
		return "ping 0", x.pong
	}
	return "", ""
}

func (x *xboard) setOption(option declaredOption, value string) {
	switch option.kind {
	case "command":
		x.pipe.send(option.name + " " + value)
	case "button":
		x.pipe.send("option " + option.name)
	case "check":
		x.pipe.send("option " + option.name + "=" + strings.NewReplacer("true", "1", "false", "0").Replace(value))
	default:
		x.pipe.send("option " + option.name + "=" + value)
	}
}

func (x *xboard) setVariant(chess960 bool) error {
	if chess960 == x.chess960 {
		return nil
	}
	return x.reset(chess960)
}

func (x *xboard) reset(chess960 bool) error {
	if chess960 && !x.said.Chess960 {
		return errors.New("it cannot play Chess960, for it does not list the variant fischerandom")
	}
	x.pipe.send("new")
	x.chess960 = chess960
	if chess960 {
		x.pipe.send("variant fischerandom")
	}
	x.pipe.send("force")
	return nil
}

func (x *xboard) newGame(g *game) error {
	if g.limit.Nodes > 0 && x.features["nps"] == "0" {
		return errors.New("it has no nodes limit (feature nps=0), so choose another kind")
	}
	if g.limit.SoftNodes > 0 {
		return errors.New("soft_nodes needs an engine that speaks UCI")
	}
	if option, ok := x.said.option("Clear Hash"); ok {
		x.setOption(option, "")
	}
	if err := x.reset(g.chess960); err != nil {
		return err
	}
	x.pipe.send("easy", "post")
	x.board, x.played, x.last = g.start, nil, nil
	switch {
	case g.start.FEN() == chess.StartFEN:
	case x.features["setboard"] != "1":
		return x.edit(&g.start)
	default:
		x.pipe.send(string(g.start.AppendFEN([]byte("setboard "), fenStyle(g.chess960))))
	}
	return nil
}

func (x *xboard) usermove(text string) string {
	if x.features["usermove"] == "1" {
		return "usermove " + text
	}
	return text
}

// leadsTo reports whether the game on the engine's board, with its own last move, is the start of these moves.
func (x *xboard) leadsTo(moves []chess.Move) bool {
	if x.last != nil {
		if own, err := chess.ParseMove(&x.board, x.last.move); err == nil {
			x.board.Play(own)
			x.played, x.last.move = append(x.played, own), ""
		}
	}
	return hasPrefix(moves, x.played)
}

func (x *xboard) search(g *game, turn Turn) (reader, error) {
	if turn.MultiPV > 1 {
		return nil, errors.New("choosing among several moves needs MultiPV, which only UCI has")
	}
	if !x.leadsTo(turn.Moves) {
		if err := x.newGame(g); err != nil {
			return nil, err
		}
	}
	lines := []string{"force"}
	if x.last == nil {
		lines = append(lines, limitCommands(g.limit)...)
	}
	for _, move := range turn.Moves[len(x.played):] {
		text := move.UCI(false)
		if x.features["san"] == "1" || x.chess960 && move.IsCastling() {
			text = strings.TrimRight(x.board.SAN(move), "+#")
		}
		lines = append(lines, x.usermove(text))
		x.board.Play(move)
		x.played = append(x.played, move)
	}
	x.pipe.send(append(append(lines, clockCommands(g, turn)...), "go")...)
	x.last = &xboardReader{}
	return x.last, nil
}

// noHurry is a time for each move, in seconds, that no depth limit should meet.
const noHurry = 10000

func limitCommands(limit Limit) []string {
	switch {
	case limit.Nodes > 0:
		return []string{fmt.Sprint("nps ", limit.Nodes), "st 1"}
	case limit.Depth > 0:
		return []string{fmt.Sprint("st ", noHurry), fmt.Sprint("sd ", limit.Depth)}
	case limit.Movetime > 0 && limit.Movetime%1000 == 0:
		return []string{fmt.Sprint("st ", limit.Movetime/1000)}
	case limit.Movetime > 0:
		// `st` takes whole seconds. A control of one move leaves it to `time`, which has hundredths.
		return []string{levelCommand(1, time.Duration(limit.Movetime)*time.Millisecond, 0)}
	}
	// A control of so many moves is given as sudden death. The engine would count the opening's moves
	// towards it, and then spend time that it has not been given yet.
	control := limit.TimeControl()
	return []string{levelCommand(0, control.Start(), control.Increment)}
}

func levelCommand(moves int, base, increment time.Duration) string {
	whole := int(max(1, base.Seconds()))
	return fmt.Sprintf("level %d %d:%02d %g", moves, whole/60, whole%60, increment.Seconds())
}

func clockCommands(g *game, turn Turn) []string {
	own, other := turn.Clocks[g.now.Turn()], turn.Clocks[g.now.Turn().Other()]
	switch {
	case g.limit.Nodes > 0:
		own, other = time.Second, time.Second
	case g.limit.Depth > 0:
		own, other = noHurry*time.Second, noHurry*time.Second
	case g.limit.Movetime > 0:
		own = time.Duration(g.limit.Movetime) * time.Millisecond
		other = own
	}
	return []string{fmt.Sprint("time ", max(1, own.Milliseconds()/10)), fmt.Sprint("otim ", max(1, other.Milliseconds()/10))}
}

type xboardReader struct{ thinking }

// Each pattern allows for a prompt before the engine's words.
var (
	xboardMove     = regexp.MustCompile(`^(?:[^#\s]*[:>]\s*)*(?:move|My move is\s*:?|\d+\.?\s+\.\.\.)\s+(\S+)$`)
	xboardThinking = regexp.MustCompile(`^(?:[^#\s]*[:>]\s*)*(\d+)[.&]?\s+([-+]?\d+)\s+[\d.]+\s+(\d+)(?:\s+(.*))?$`)
	xboardResigns  = regexp.MustCompile(`(?i)^(?:[^#\s]*[:>]\s*)*(resign$|(1-0|0-1)\s.*resign)`)
	xboardRefuses  = regexp.MustCompile(`(?i)^illegal move\W*([a-h][1-8]|[NBRQKO])`)
)

// xboardMate is the protocol's score for a mate in no moves.
const xboardMate = 100000

func (r *xboardReader) read(line string) bool {
	if move := xboardMove.FindStringSubmatch(line); move != nil {
		r.move = move[1]
		return true
	}
	if numbers := xboardThinking.FindStringSubmatch(line); numbers != nil {
		r.think(numbers[1:])
		return false
	}
	if xboardRefuses.MatchString(line) {
		r.move = line // its board is no longer the game's
		return true
	}
	r.resigned = xboardResigns.MatchString(line)
	return r.resigned
}

// think takes the depth, score, nodes and moves of a line of thinking.
func (r *xboardReader) think(fields []string) {
	depth, _ := strconv.Atoi(fields[0])
	value, _ := strconv.Atoi(fields[1])
	nodes, _ := strconv.ParseInt(fields[2], 10, 64)
	score := Score{Known: true, Value: value}
	if value >= xboardMate {
		score = Score{Known: true, Mate: true, Value: max(1, value-xboardMate)}
	} else if value <= -xboardMate {
		score = Score{Known: true, Mate: true, Value: min(-1, value+xboardMate)}
	}
	r.depth, r.nodes = max(r.depth, depth), max(r.nodes, nodes)
	bound := strings.HasSuffix(fields[3], "!") || strings.HasSuffix(fields[3], "?")
	r.record(1, writtenLine{score: score, depth: depth, bound: bound})
}
