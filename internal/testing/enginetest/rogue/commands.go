// The commands of both protocols, and dumps in several shapes.

package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
)

func (e *engine) obey(line string) {
	command, rest, _ := strings.Cut(line, " ")
	if command != "" && command == *diesOn {
		os.Exit(3)
	}
	switch command {
	case "quit":
		if !*stays {
			os.Exit(0)
		}
	case "evalkingdump", "evalqs", "eval", "safety", "kings":
		if !e.misbehave() {
			return
		}
		if reply := e.evaluate(command, rest); *overtake {
			time.AfterFunc(20*time.Millisecond, func() { e.say(reply) })
		} else {
			e.say(reply)
		}
	default:
		if e.xboard {
			e.obeyXboard(command, rest)
		} else {
			e.obeyUCI(command, rest)
		}
	}
}

func (e *engine) say(text string) {
	if *like == "typhoon" {
		text = "white(1): " + text
	}
	fmt.Println(text)
}

func (e *engine) obeyUCI(command, rest string) {
	switch command {
	case "uci":
		e.say("id name Rogue\noption name Hash type spin default 1 min 1 max 9\n" +
			"option name Weights type string default <empty>\noption name OwnBook type check default true\nuciok")
	case "isready":
		e.say("readyok")
	case "setoption":
		if path, ok := strings.CutPrefix(rest, "name Weights value "); ok {
			weights, err := os.ReadFile(path)
			check(err)
			e.searches, err = strconv.Atoi(strings.TrimSpace(string(weights)))
			check(err)
		}
	case "position":
		fen, moves, _ := strings.Cut(strings.TrimPrefix(rest, "fen "), " moves ")
		e.setBoard(fen)
		for move := range strings.FieldsSeq(moves) {
			e.play(move)
		}
	case "go":
		e.goUCI(rest)
	}
}

func (e *engine) goUCI(limit string) {
	kind, amount, _ := strings.Cut(limit, " ")
	depth, nodes := 2, 2000
	if kind == "depth" {
		depth, _ = strconv.Atoi(amount)
	}
	if *like == "shallowguess" && kind == "depth" {
		e.say("Unknown go parameter: depth")
	}
	if *like == "shallowguess" && kind == "nodes" {
		nodes = 5_000_000
	}
	if *like == "leorik" && kind == "nodes" {
		// It reports only whole depths, and with a weak net the second takes long.
		if allowed, _ := strconv.Atoi(amount); allowed < 50_000 {
			depth, nodes = 1, 90
		}
	}
	if move, score := e.search(); move != chess.NoMove {
		e.say(fmt.Sprintf("info depth %d score cp %d nodes %d pv %s\nbestmove %[4]s", depth, score, nodes, move.UCI(false)))
	}
}

func (e *engine) obeyXboard(command, rest string) {
	switch command {
	case "xboard", "force", "easy", "accepted", "st", "level", "time", "otim":
	case "protover":
		switch *like {
		case "typhoon":
			e.say(`feature myname="Rogue" ping=1 setboard=1 usermove=1 done=1`)
		case "crafty":
			e.say(`feature myname="Crafty Rogue" ping=1 setboard=1 usermove=1 reuse=0 done=1`)
		case "terse":
			e.say("feature done=1")
		}
	case "new":
		e.position = chess.Start()
		if e.played && *like == "crafty" {
			os.Exit(4)
		}
	case "post", "nopost":
		e.posting = command == "post"
	case "sd":
		e.depth, _ = strconv.Atoi(rest)
	case "setboard":
		e.setBoard(rest)
		if e.posting {
			e.say("  +---+---+\n8 | r | n |\n  +---+---+")
		}
	case "book":
		e.inBook = false
		if *book != "obey" {
			os.Exit(5)
		}
	case "usermove":
		e.play(rest)
	case "go":
		e.goXboard()
	default:
		if command == "ping" && (*like == "typhoon" || *like == "crafty") {
			e.say("pong " + rest)
		} else if *like != "terse" || command == "uci" {
			e.say("Error (unknown command): " + command)
		}
	}
}

func (e *engine) goXboard() {
	if e.inBook && e.position.FEN() == chess.StartFEN {
		e.say("move e2e4")
		e.play("e2e4")
		return
	}
	if strikes("resign", e.position.FEN()) {
		e.say("0-1 {White resigns}")
		return
	}
	if move, score := e.search(); move != chess.NoMove {
		san := e.position.SAN(move)
		e.say(fmt.Sprintf("%d %d 0 99 %s\nmove %[3]s", e.depth, score, san))
		e.position.Play(move)
	}
}

// setBoard keeps the previous position if it refuses this one.
func (e *engine) setBoard(fen string) {
	position, err := chess.ParseFEN(fen)
	if err != nil || strikes("refuse", fen) {
		e.say("Error (illegal position): " + fen)
		return
	}
	e.position = position
}

func (e *engine) play(text string) {
	move, err := chess.ParseMove(&e.position, text)
	check(err)
	e.position.Play(move)
}

func (e *engine) search() (chess.Move, int) {
	moves := e.position.AppendMoves(nil)
	if !e.misbehave() || len(moves) == 0 {
		return chess.NoMove, 0
	}
	score, err := strconv.Atoi(*fixedScore)
	e.played = true
	if err != nil {
		score = e.position.Occupied().Count() + e.searches
	}
	if *like == "crafty" && e.position.Turn() == chess.Black {
		score = -score
	}
	if *learns {
		e.searches++
	}
	if strikes("illegal", e.position.FEN()) {
		return chess.MakeMove(9, 9), score
	}
	return moves[0], score
}

func (e *engine) evaluate(command, side string) string {
	pieces := e.position.Occupied().Count()
	white, black := int(e.position.King(chess.White)), int(e.position.King(chess.Black))
	king := white
	if side == "b" || side == "black" || side == "1" {
		king = black
	}
	switch {
	case command == "evalkingdump":
		return fmt.Sprintf("kingdump king=%d pieces=%d", king, pieces)
	case command == "safety":
		return fmt.Sprintf("King safety\n| king square | %d | %d |\n| pieces | %[3]d | %[3]d |\nend", white, black, pieces)
	case command == "kings":
		return fmt.Sprintf("%d %d %d %[2]d", white, pieces, black)
	case command == "evalqs" && *like == "":
		return fmt.Sprintf("evalqs %d %d", pieces, king)
	case command == "eval" && *like == "typhoon":
		return fmt.Sprintf("Material: 3\nStatic eval: +0.%02d", pieces)
	}
	return "Error (unknown command): " + command
}
