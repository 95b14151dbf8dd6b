// This file writes games back as PGN, with scores where cutechess puts them. Package pgn reads it.

package records

import (
	"strconv"

	"github.com/kingmaker/kingmaker/internal/chess"
)

var pgnCodec = codec{appendGame: appendPGN}

const pgnLineWidth = 79

func appendPGN(dst []byte, game []Record) []byte {
	start, result := &game[0].Position, [...]string{Loss: "0-1", Draw: "1/2-1/2", Win: "1-0"}[game[0].Result]
	dst = append(dst, "[Event \"?\"]\n[Site \"?\"]\n[Date \"????.??.??\"]\n[Round \"?\"]\n[White \"?\"]\n[Black \"?\"]\n"...)
	dst = append(dst, "[Result \""+result+"\"]\n"...)
	if start.NeedsChess960() {
		dst = append(dst, "[Variant \"Chess960\"]\n"...)
	}
	if fen := start.FEN(); fen != chess.StartFEN {
		dst = append(dst, "[SetUp \"1\"]\n[FEN \""+fen+"\"]\n"...)
	}
	// Each move follows a space, which becomes a line break if the move does not fit.
	lastBreak := len(dst)
	for i := 0; i <= len(game); i++ {
		space := len(dst)
		dst = append(dst, ' ')
		if i < len(game) {
			dst = game[i].appendMovetext(dst, i == 0)
		} else {
			dst = append(dst, result...)
		}
		if i == 0 || len(dst)-lastBreak-1 > pgnLineWidth {
			dst[space], lastBreak = '\n', space
		}
	}
	return append(dst, "\n\n"...)
}

func (r *Record) appendMovetext(dst []byte, first bool) []byte {
	pos, score := &r.Position, int64(r.Score)
	if pos.Turn() == chess.White {
		dst = append(strconv.AppendInt(dst, int64(pos.FullmoveNumber()), 10), ". "...)
	} else {
		score = -score
		if first {
			dst = append(strconv.AppendInt(dst, int64(pos.FullmoveNumber()), 10), "... "...)
		}
	}
	dst = pos.AppendSAN(dst, r.Move)
	if r.Skip {
		return dst
	}
	dst = append(dst, " {+"...)
	if score < 0 {
		dst[len(dst)-1], score = '-', -score
	}
	if IsMate(r.Score) {
		dst = strconv.AppendInt(append(dst, 'M'), max(mateNow-score, 1), 10)
	} else {
		dst = append(strconv.AppendInt(dst, score/100, 10), '.', '0'+byte(score/10%10), '0'+byte(score%10))
	}
	// Records keep no depth, but readers know a score by the stroke. They take 0.00/0 for a book move.
	if score == 0 {
		return append(dst, "/1}"...)
	}
	return append(dst, "/0}"...)
}
