// Package recordstats is the report that the stats stage writes as JSON.
package recordstats

import "github.com/kingmaker/kingmaker/internal/data/records"

// Version is that of the report's layout.
const Version = 1

// A Report describes the records of one or more files. Results and scores are
// White's; Bullet's format knows no colours, so there White is the mover.
type Report struct {
	Version int              `json:"version"`
	Formats []records.Format `json:"formats"`
	Rows    int64            `json:"rows"` // valid positions
	Unique  int64            `json:"unique"`
	// UniqueExact is false when Unique is estimated from a sample of hashes.
	UniqueExact bool  `json:"unique_exact"`
	Invalid     int64 `json:"invalid"`
	// Skipped counts the positions that are marked to be skipped, which are not among Rows.
	Skipped int64 `json:"skipped,omitempty"`
	// Faults has the place and cause of the first few invalid records.
	Faults      []string `json:"faults"`
	WhiteToMove int64    `json:"white_to_move"`
	InCheck     int64    `json:"in_check"`
	Results     Results  `json:"results"`
	Scores      Scores   `json:"scores"`
	// Pieces counts positions by their number of pieces.
	Pieces [33]int64 `json:"pieces"`
	// Kings counts positions by the square of White's king and of Black's, from a1 to h8.
	Kings [2][64]int64 `json:"kings"`
}

// Results counts positions by the result of their game.
type Results struct {
	Wins   int64 `json:"wins"`
	Draws  int64 `json:"draws"`
	Losses int64 `json:"losses"`
	// Fractions counts results such as 0.55, and None the positions that have only a score.
	Fractions int64 `json:"fractions,omitempty"`
	None      int64 `json:"none,omitempty"`
}

// Scores describes the centipawn scores, of which mates are not part.
type Scores struct {
	Count   int64   `json:"count"`
	Mates   int64   `json:"mates"`
	Mean    float64 `json:"mean"`
	MeanAbs float64 `json:"mean_abs"`
	Min     int     `json:"min"`
	P5      int     `json:"p5"`
	P25     int     `json:"p25"`
	Median  int     `json:"median"`
	P75     int     `json:"p75"`
	P95     int     `json:"p95"`
	Max     int     `json:"max"`
	// Agree and Disagree count the scores, mates too, that favour the winner and the loser of a decisive game.
	Agree    int64 `json:"agree"`
	Disagree int64 `json:"disagree"`
	// Scale is the K at which sigmoid(score / K) best foretells the results, or 0 if the scores foretell nothing.
	Scale int `json:"scale,omitempty"`
}

// Sides names the sides that the report's fields call White and Black.
func (r *Report) Sides() (first, second string) {
	if len(r.Formats) == 1 && r.Formats[0].Spec().MoverOnly {
		return "the mover", "the opponent"
	}
	return "White", "Black"
}
