package main

import (
	"bufio"
	"os"
	"strconv"
	"strings"
)

var (
	MATERIAL   = [12]int{100, 250, 330, 500, 900, 0, -100, -250, -330, -500, -900, 0}
	PAWN_RANKS = [8]int{}
	TEMPO      = 0.1
)

const LAST_RANK, MARGIN = 7, 50

func evaluate(fen string) (score int) {
	board, rest, _ := strings.Cut(fen, " ")
	for row, text := range strings.Split(board, "/") {
		rank := LAST_RANK - row
		for _, c := range text {
			if piece := strings.IndexRune("PNBRQKpnbrqk", c); piece >= 0 {
				score += MATERIAL[piece] + map[rune]int{'P': PAWN_RANKS[rank], 'p': -PAWN_RANKS[row]}[c]
			}
		}
	}
	if rest[0] == 'b' {
		score = -score
	}
	return int(TEMPO*100) + score
}

func main() {
	fen := ""
	for in := bufio.NewScanner(os.Stdin); in.Scan() && in.Text() != "quit"; {
		switch line := in.Text(); line {
		case "eval":
			os.Stdout.WriteString("score " + strconv.Itoa(evaluate(fen)) + "\n")
		case "uci":
			os.Stdout.WriteString("id name mini " + strconv.Itoa(MARGIN) + "\nuciok\n")
		case "isready":
			os.Stdout.WriteString("readyok\n")
		default:
			if given, ok := strings.CutPrefix(line, "position fen "); ok {
				fen = given
			}
		}
	}
}
