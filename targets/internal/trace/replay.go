package trace

// This file replays a game's text with notnil/chess. It shares no code with
// Kingmaker's own reader and board, so that a fault there cannot hide itself.

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/notnil/chess"

	"github.com/kingmaker/kingmaker/internal/data/rle"
)

var moveWord = regexp.MustCompile(`^(?:\d+\.*|\.+)??([KQRBN]?)([a-h]?)([1-8]?)[-x:]?([a-h][1-8])=?([QRBNqrbn]?)[+#!?]*$`)

// replay returns the position after some plies of the game that text begins with.
func replay(text string, plies int) (*chess.Position, error) {
	position, depth := chess.StartingPosition(), 0
	// token matches a tag, a comment, an escaped line, a bracket or a word.
	token := regexp.MustCompile(`(?m)\[\s*\w+\s*".*?"\s*\]|\{[^}]*\}|;.*|^%.*|[()]|[^\s(){;]+`)
	for {
		at := token.FindStringIndex(text)
		if at == nil {
			break
		}
		word := text[at[0]:at[1]]
		text = text[at[1]:]
		name, value, isTag := tagOf([]byte(word))
		switch bare := strings.TrimLeft(word, "0123456789."); {
		case isTag && name == "Variant" && !strings.EqualFold(value, "standard") && !strings.EqualFold(value, "from position"):
			return nil, errors.New("it knows only standard chess")
		case isTag && name == "FEN":
			if err := position.UnmarshalText([]byte(value)); err != nil {
				return nil, err
			}
		case word == "(":
			depth++
		case word == ")":
			depth--
		case depth > 0 || bare == "" || strings.ContainsAny(word[:1], "[{;%$!?") || bare == "e.p.":
		case plies == 0:
			return position, nil
		default:
			move, err := findMove(position, word)
			if err != nil {
				return nil, err
			}
			position, plies = position.Update(move), plies-1
			if plies == 0 {
				return position, nil
			}
		}
	}
	if plies > 0 {
		return nil, errors.New("the game ends too soon")
	}
	return position, nil
}

// findMove matches a word against the legal moves. The library's own decoder refuses a mate written + and much else that is common.
func findMove(position *chess.Position, word string) (*chess.Move, error) {
	castling := strings.Count(strings.ReplaceAll(word[strings.LastIndex(word, ".")+1:], "0", "O"), "O")
	parts := moveWord.FindStringSubmatch(word)
	var found []*chess.Move
	for _, move := range position.ValidMoves() {
		fits := castling == 2 && move.HasTag(chess.KingSideCastle) || castling == 3 && move.HasTag(chess.QueenSideCastle)
		if parts != nil {
			piece, file, rank, to, promotion := strings.ToLower(parts[1]), parts[2], parts[3], parts[4], strings.ToLower(parts[5])
			kind := position.Board().Piece(move.S1()).Type()
			fits = (kind.String() == piece || piece == "" && (kind == chess.Pawn || file != "" && rank != "")) &&
				strings.Contains(move.S1().String(), file+rank) && move.S2().String() == to && move.Promo().String() == promotion
		}
		if fits {
			found = append(found, move)
		}
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("%d legal moves fit %.20q", len(found), word)
	}
	return found[0], nil
}

// shows reports whether a row holds the position: its pieces, side to move and, in a FEN, castling rights.
func shows(row []byte, position *chess.Position) bool {
	if fen := fenOf(row); fen != nil {
		got, want := strings.Fields(string(fen)), strings.Fields(position.String())
		return len(got) >= 3 && got[0] == want[0] && got[1] == want[1] && got[2] == want[2]
	}
	var want rle.Planes
	for square, piece := range position.Board().SquareMap() {
		plane := strings.Index("pnbrqk", piece.Type().String())
		if piece.Color() != position.Turn() {
			plane += 6
		}
		if position.Turn() == chess.Black {
			square ^= 56
		}
		want[plane] |= 1 << square
	}
	got, ok := planesOf(row)
	return ok && got == want
}
