// This file finds whose side a file's scores and results take. In text it is White's by custom only, and many tools
// write the mover's, which is turned round. The other formats lay it down, and a file that breaks their rule is refused.

package records

import (
	"errors"
	"io"
	"math"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// A Side is the point of view of a label. Any value but the two constants leaves it to the records to show.
type Side string

// The sides that can be stated.
const (
	WhiteSide Side = "white"
	MoverSide Side = "mover"
)

func (s Side) stated() bool { return s == WhiteSide || s == MoverSide }

// Sides are the keys by which a user states the sides.
type Sides struct {
	Score  Side `key:"score_side" default:"auto" oneof:"auto white mover" hash:"omitdefault" help:"Whose view the scores in text records take; auto goes by the results and the material. Once either side is stated, other formats are not checked."`
	Result Side `key:"result_side" default:"auto" oneof:"auto white mover" hash:"omitdefault" help:"Whose view the results in text records take; auto goes by the material."`
}

// A Flip says which labels are turned round where Black is to move, to make them White's.
type Flip struct {
	Score  bool `json:",omitempty"`
	Result bool `json:",omitempty"`
}

func (f Flip) apply(r *Record) {
	if r.Position.Turn() == chess.White {
		return
	}
	if f.Score {
		r.Score = negated(r.Score)
	}
	if points, known := r.Points(); f.Result && known {
		r.setPoints(1 - points)
	}
}

// A vote counts the rows in which two signs agree and disagree, by the side to move.
type vote struct{ agree, disagree [2]int }

func (v *vote) add(mover chess.Color, a, b int) {
	if a*b > 0 {
		v.agree[mover]++
	} else if a*b < 0 {
		v.disagree[mover]++
	}
}

// lead is how far agreement is ahead, in standard deviations of a fair coin.
func (v *vote) lead(mover chess.Color) float64 {
	return float64(v.agree[mover]-v.disagree[mover]) / math.Sqrt(float64(max(v.agree[mover]+v.disagree[mover], 1)))
}

const (
	// clearLead is reached by five rows that all vote one way. Chance gives it for both colours in one file of 5,000.
	clearLead = 2.2
	// overwhelming allows for the rows of a game all voting alike.
	overwhelming = 10
)

// alternates is the mark of one sign being White's and the other the mover's. Where a side wins
// against the odds, the rows of both colours disagree, so such games cannot give it.
func (v *vote) alternates() bool {
	return v.lead(chess.White) > clearLead && v.lead(chess.Black) < -clearLead
}

func (v *vote) agrees() bool {
	return v.lead(chess.White) > clearLead && v.lead(chess.Black) > clearLead
}

// lopsided tells rows of which only some have the mover's sign: they agree far less often with Black to move.
func (v *vote) lopsided() bool {
	const gap, deviations = 0.2, 6
	white, black := float64(v.agree[chess.White]+v.disagree[chess.White]), float64(v.agree[chess.Black]+v.disagree[chess.Black])
	if white == 0 || black == 0 {
		return false
	}
	shortfall := float64(v.agree[chess.White])/white - float64(v.agree[chess.Black])/black
	return shortfall > max(gap, deviations*0.5*math.Sqrt(1/white+1/black))
}

// byChance tells many rows whose signs agree no more often than a coin's.
func (v *vote) byChance() bool {
	const manyRows, deviations = 500, 3
	return v.agree[chess.White]+v.disagree[chess.White] >= manyRows && v.lead(chess.White) < deviations
}

// evidence compares the signs of a sample's scores, results and material, which is White's for certain.
type evidence struct {
	scoreResult, scoreMaterial, resultMaterial vote
	rows, largestScore                         int
}

// hasOddOneOut reports whether two of the three signs go together, and the third with neither. Records with
// no colours can show a wrong side only in this way. Their mover is always White.
func (e *evidence) hasOddOneOut() bool {
	agreeing, unrelated := 0, 0
	for _, v := range []vote{e.scoreResult, e.scoreMaterial, e.resultMaterial} {
		if v.lead(chess.White) > overwhelming {
			agreeing++
		} else if v.byChance() {
			unrelated++
		}
	}
	return agreeing == 1 && unrelated == 2
}

func gatherEvidence(sample Chunk) (e evidence) {
	var record Record
	for r := sample.Reader(); ; {
		err := r.Next(&record)
		if errors.Is(err, io.EOF) {
			return e
		} else if err != nil {
			continue // It is reported when the file is read.
		}
		const clearScore = 30
		score, result, material, mover := int(record.Score)/clearScore, 0, materialLead(&record.Position), record.Position.Turn()
		if points, known := record.Points(); known {
			result = int(10 * (points - 0.5))
		}
		e.scoreResult.add(mover, score, result)
		e.scoreMaterial.add(mover, score, material)
		e.resultMaterial.add(mover, result, material)
		e.rows, e.largestScore = e.rows+1, max(e.largestScore, int(record.Score), -int(record.Score))
	}
}

func materialLead(p *chess.Position) (pawns int) {
	for kind, value := range [...]int{chess.Pawn: 1, chess.Knight: 3, chess.Bishop: 3, chess.Rook: 5, chess.Queen: 9} {
		pawns += value * (p.Pieces(chess.White, chess.Kind(kind)).Count() - p.Pieces(chess.Black, chess.Kind(kind)).Count())
	}
	return pawns
}

var (
	errOpposed = errors.New(`the scores favour the side that lost, whoever is to move, so either they or the results are Black's; ` +
		`mend the file, or set score_side = "white" to read it as it is`)
	errMixedSides = errors.New(`some rows from here on have White's labels and some the mover's, as where files were joined; ` +
		`give them as separate files, or set score_side and result_side`)
	errWrongSide = errors.New(`the signs of the scores, results and material show that these labels are not from the side that their format lays down; ` +
		`make the file again, or set score_side = "white" to read it as it is`)
	errScoresLikeResults = errors.New(`no score is beyond 2 either way, so they may be results or pawns; name their column "result", or give centipawns`)
)

// flip settles the sides of a sample. ce means that its scores are EPD's, which have been turned round once already.
func (s Sides) flip(sample Chunk, ce bool) (f Flip, _ error) {
	e := gatherEvidence(sample)
	f.Result = s.Result == MoverSide || !s.Result.stated() && e.resultMaterial.alternates()
	const fewRows = 5
	switch {
	case s.Score.stated():
		f.Score = (s.Score == MoverSide) != ce
	case e.scoreResult.alternates():
		f.Score = !f.Result
	case e.scoreResult.agrees() && !e.scoreMaterial.alternates():
		f.Score = f.Result
	case max(e.scoreResult.lead(chess.White), e.scoreResult.lead(chess.Black)) < -overwhelming:
		return f, errOpposed
	default:
		f.Score = e.scoreMaterial.alternates()
	}
	if f.Score && !s.Result.stated() && e.scoreResult.agrees() {
		f.Result = true // The results go with the scores, even if they are too few to show it by material.
	}
	if sample.Format == Scores && e.rows >= fewRows && e.largestScore > 0 && e.largestScore <= 2 {
		return f, errScoresLikeResults
	}
	return f, nil
}

// check looks at a sample as it is read, after any flip. A tempo bonus or a hanging piece favours
// the mover whatever its colour, so only a wrong side makes Black's rows agree less than White's.
func (s Sides) check(sample Chunk, isFirst bool) error {
	if s.Score.stated() || s.Result.stated() {
		return nil
	}
	e, isOpen := gatherEvidence(sample), sample.Format.Spec().OpenSides
	switch lopsided := e.scoreResult.lopsided() || e.scoreMaterial.lopsided() || e.resultMaterial.lopsided(); {
	case lopsided && isOpen:
		return errMixedSides
	case lopsided, !isOpen && isFirst && e.hasOddOneOut(): // Later samples are of too few games for that.
		return errWrongSide
	}
	return nil
}

// note tells the user of what was turned round without being asked for, or is empty.
func (s Sides) note(f Flip, ce bool) string {
	scores, results := f.Score && !s.Score.stated(), f.Result && !s.Result.stated()
	switch {
	case scores && ce:
		return "its ce values are White's, as their signs show, and are read so; score_side overrides that"
	case scores && results:
		return "its scores and results are the mover's, as their signs show, and are read so; score_side and result_side override that"
	case scores:
		return "its scores are the mover's, as their signs show, and are read so; score_side overrides that"
	case results:
		return "its results are the mover's, as the material shows, and are read so; result_side overrides that"
	}
	return ""
}
