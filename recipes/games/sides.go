// Finding out from a file's results whether its scores were taken from the right side.

package games

import (
	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/pgn"
)

// signs counts the decisive games in which Black's scores go with White's, and those in which they go against
// them. Only the scores of Black's moves change sign when the side is taken wrongly.
type signs struct {
	Agree, Disagree int
	// Moves counts the moves on which the games that disagree do so.
	Moves int `json:",omitempty"`
}

func (s *signs) addGame(g *pgn.Game) {
	if len(g.Scores) == 0 || g.Forfeit || g.Result != chess.WhiteWins && g.Result != chess.BlackWins {
		return
	}
	// favours is 1 for a clear score in favour of the winner, and -1 for one in favour of the loser.
	favours := func(score pgn.Score) int {
		const clear = 100
		switch {
		case score.Kind != pgn.Mate && max(score.Value, -score.Value) < clear:
			return 0
		case (score.Value > 0) == (g.Result == chess.WhiteWins):
			return 1
		}
		return -1
	}
	agree, disagree := 0, 0
	for white := int(g.Start.Turn()); white+1 < len(g.Scores); white += 2 {
		if favours(g.Scores[white]) > 0 {
			black := favours(g.Scores[white+1])
			agree, disagree = agree+max(black, 0), disagree+max(-black, 0)
		}
	}
	// An engine may be wrong for some moves, but sees in the end that it has lost.
	if disagree > 4*agree {
		s.add(signs{Disagree: 1, Moves: disagree})
	} else if agree > disagree {
		s.Agree++
	}
}

func (s *signs) add(more signs) {
	s.Agree, s.Disagree, s.Moves = s.Agree+more.Agree, s.Disagree+more.Disagree, s.Moves+more.Moves
}

// A reading is how a file's scores are taken.
type reading uint8

const (
	asUsual reading = iota
	turned          // from the other side than their shape suggests
	ignored         // not at all, since the games differ in their side
)

func (s signs) reading() reading {
	const fewGames, fewMoves, minority = 3, 4, 5
	games := s.Agree + s.Disagree
	switch {
	case s.Disagree < fewGames && (s.Moves < fewMoves || s.Agree > 0), s.Disagree*minority < games:
		return asUsual
	case s.Agree*minority < games:
		return turned
	}
	return ignored
}

// unusualReadings lists the files whose scores have to be read again.
func (s *summary) unusualReadings() map[string]reading {
	readings := map[string]reading{}
	for _, file := range s.Files {
		if r := file.signs.reading(); r != asUsual {
			readings[file.Name] = r
		}
	}
	return readings
}

// tellOfSides names the first file of each unusual reading. The assembly must be that of the usual one.
func (a *assembly) tellOfSides() {
	told := map[reading]bool{asUsual: true}
	for _, f := range a.summary.Files {
		r, games := f.signs.reading(), f.signs.Agree+f.signs.Disagree
		switch {
		case told[r]:
		case a.params.ScoreSide != "auto":
			a.job.Warn("with score_side = %q, the scores of Black's moves in %s disagree with the results of %d of %d decisive games",
				a.params.ScoreSide, f.Name, f.signs.Disagree, games)
		case r == turned:
			a.job.Warn("the scores in %s are not from the side that is usual for their shape, as %d of %d decisive games show, and are read accordingly; "+
				"score_side overrides that", f.Name, f.signs.Disagree, games)
		default:
			a.job.Warn("the scores in %s are left out, as %d of %d decisive games have them from the other side than the rest; "+
				"put those games in a file of their own, or set score_side", f.Name, f.signs.Disagree, games)
		}
		told[r] = true
	}
}
