// Package tuneresult defines the JSON files of tune and loss. Recipes write them; the terminal and the report read them.
//
// A loss is the mean squared error between a label and the winning chance 1 / (1 + exp(-eval / scale)).
package tuneresult

import (
	"fmt"
	"strconv"
)

// Version is the format of both files.
const Version = 1

// Shorten keeps eight significant digits of each figure, since the last ones depend on the processor.
func Shorten(figures ...*float64) {
	for _, x := range figures {
		if x != nil {
			*x, _ = strconv.ParseFloat(strconv.FormatFloat(*x, 'g', 8, 64), 64) // It reads what was just written.
		}
	}
}

// A Change is a parameter with its value before and after.
type Change struct {
	Table string `json:"table"`
	Index int    `json:"index"`
	// File and Line are empty for an option.
	File   string  `json:"file,omitempty"`
	Line   int     `json:"line,omitempty"`
	Before float64 `json:"before"`
	After  float64 `json:"after"`
}

// A Parameter is a change, and the evidence for it.
type Parameter struct {
	Change
	// StdError is 0 for a parameter that moves no position.
	StdError  float64 `json:"std_error"`
	Positions int64   `json:"positions"`
}

// Tune is out/tune/tune.json.
type Tune struct {
	Version int    `json:"version"`
	Engine  string `json:"engine"`
	// Positions were fitted. The losses are the real engine's on HeldOut others.
	Positions  int64   `json:"positions"`
	HeldOut    int64   `json:"held_out"`
	Scale      float64 `json:"scale"`
	LossBefore float64 `json:"loss_before"`
	LossAfter  float64 `json:"loss_after"`
	// Unscored is the share of the positions whose games had no engine's scores, as people's games have none.
	Unscored float64 `json:"unscored"`
	// Evaluations counts the questions that probing put to the engine, in this run or an earlier one.
	Evaluations int64       `json:"evaluations"`
	Rounds      []Round     `json:"rounds"`
	Parameters  []Parameter `json:"parameters"`
}

// Tables returns the parameters of each table.
func (t Tune) Tables() (tables [][]Parameter) {
	places := map[[2]string]int{}
	for _, p := range t.Parameters {
		name := [2]string{p.File, p.Table}
		if _, seen := places[name]; !seen {
			places[name], tables = len(tables), append(tables, nil)
		}
		tables[places[name]] = append(tables[places[name]], p)
	}
	return tables
}

// A Round is one probing of the engine, and the fit that followed.
type Round struct {
	Round int `json:"round"` // from 1
	// Probed is how many parameters had to be probed.
	Probed int `json:"probed"`
	// PriorStdDev is how many centipawns the regularisation expected a parameter to move.
	PriorStdDev float64 `json:"leeway"`
	// Predicted is the held-out loss that the fit expected, and Loss the one that the engine then gave.
	Predicted float64 `json:"predicted"`
	Loss      float64 `json:"loss"`
}

// Weights is out/tune/weights.json: what a trial of each table showed.
type Weights struct {
	Version int `json:"version"`
	// Scoring says how the engine was asked.
	Scoring string   `json:"scoring"`
	Tables  []Weight `json:"tables"`
}

// A Weight is a table that was tried. Note says what sort of weight it is, or why it is none.
type Weight struct {
	File   string `json:"file,omitempty"`
	Name   string `json:"name"`
	Size   int    `json:"size"`
	Weight bool   `json:"weight"`
	Note   string `json:"note,omitempty"`
}

// PeoplesGames is the warning for a tune that FromPeople.
const PeoplesGames = "the games have no engine's scores, so they are probably people's. Weights fitted to people's games " +
	"can lower the loss and yet lose Elo; the engine's own games, with positions.hindsight, are safer"

// FromPeople reports whether most of the data seem to be people's games.
func (t Tune) FromPeople() bool { return t.Unscored > 0.5 }

// Loss is out/loss/loss.json.
type Loss struct {
	Version   int    `json:"version"`
	Candidate string `json:"candidate"`
	Baseline  string `json:"baseline"`
	// The scales are in centipawns, and are fitted to each engine unless they are a tune's.
	CandidateScale float64 `json:"candidate_scale"`
	BaselineScale  float64 `json:"baseline_scale"`
	Comparison
	// Differing counts the positions that the two score differently.
	Differing int64   `json:"differing"`
	Verdict   Verdict `json:"verdict"`
	Phases    []Phase `json:"phases"`
	// Worst are the positions in which the candidate's error most exceeds the baseline's.
	Worst []Position `json:"worst"`
}

// A Comparison is two losses on the same positions.
type Comparison struct {
	Positions     int64   `json:"positions"`
	CandidateLoss float64 `json:"candidate_loss"`
	BaselineLoss  float64 `json:"baseline_loss"`
	// Difference is the candidate's loss less the baseline's, so that below 0 is better.
	Difference float64 `json:"difference"`
	// The interval is nil when there are too few positions for one.
	Lower95 *float64 `json:"lower95"`
	Upper95 *float64 `json:"upper95"`
}

// DifferenceText writes the difference, with its interval if it has one.
func (c Comparison) DifferenceText() string {
	if c.Upper95 == nil {
		return fmt.Sprintf("%+.6f", c.Difference)
	}
	return fmt.Sprintf("%+.6f ± %.6f", c.Difference, *c.Upper95-c.Difference)
}

// A Verdict says what the interval shows of the candidate.
type Verdict string

// The verdicts.
const (
	Better  Verdict = "better"
	Worse   Verdict = "worse"
	Unclear Verdict = "unclear"
	Same    Verdict = "same" // it gave every position the baseline's score
)

// A Phase is the comparison within one phase of the game.
type Phase struct {
	Phase string `json:"phase"`
	Comparison
}

// A Position has both engines' scores, and its label as a winning chance. All are White's.
type Position struct {
	FEN       string  `json:"fen"`
	Label     float64 `json:"label"`
	Candidate int     `json:"candidate"`
	Baseline  int     `json:"baseline"`
}
