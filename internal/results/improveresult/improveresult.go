// Package improveresult defines the JSON files of improve. Recipes write them; the plan, the terminal and the report read them.
package improveresult

import (
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/results/elo"
	"github.com/kingmaker/kingmaker/internal/results/netresult"
)

// Version is the format of both files.
const Version = 1

// Result is out/improve/improve.json.
type Result struct {
	Version int     `json:"version"`
	Engine  string  `json:"engine"`
	Minutes float64 `json:"minutes"`
	// Passed says that the last match, against the engine as it is, proved a gain. The fields up to Rounds are that match's.
	Passed bool   `json:"passed"`
	Reason string `json:"reason"`
	elo.Estimate
	Wins   int    `json:"wins"`
	Draws  int    `json:"draws"`
	Losses int    `json:"losses"`
	Limit  string `json:"limit"`

	Rounds []netresult.Generation `json:"rounds"`
	// Best is the round whose values played that match.
	Best int `json:"best"`
	// Tables names what was tuned, and Changed counts the numbers that differ from the sources.
	Tables  []string `json:"tables"`
	Changed int      `json:"changed"`
}

// Costs is out/improve/costs.json: how long an engine's work takes on the machine that measured it.
type Costs struct {
	Version int `json:"version"`
	// Limit is what games are played with, and Hash the value of that option, if the engine has it.
	Limit engineio.Limit `json:"limit"`
	Hash  string         `json:"hash,omitempty"`
	// Queen is the engine's score for a queen more, which gives its unit.
	Queen int `json:"queen"`
	// Silent means that it often prints no score under that limit.
	Silent bool `json:"silent,omitempty"`

	// Workers is how many copies of the engine ran at once. The next three are the seconds that one of them took.
	Workers int     `json:"workers"`
	Game    float64 `json:"game_seconds"`
	Score   float64 `json:"score_seconds"`
	// Trial is for starting the engine with other values, and for building it first if that is needed.
	Trial float64 `json:"trial_seconds"`
	// Deeper has the time of a game at each of some deeper limits, the deepest last.
	Deeper []Game `json:"deeper,omitempty"`
	// Build is for the engine's own build, and Setup for all that came before the first round.
	Build float64 `json:"build_seconds"`
	Setup float64 `json:"setup_seconds"`

	// Scoring says how positions are scored, and Rebuilt that each trial is a build.
	Scoring string `json:"scoring"`
	Rebuilt bool   `json:"rebuilt"`
	Tables  int    `json:"tables"`
	// Explained and Probed count the parameters of each sort, and Curved those of the probed that are probed again as they move.
	Explained int `json:"explained"`
	Probed    int `json:"probed"`
	Curved    int `json:"curved"`
	// Evaluations is how many it takes to probe one position.
	Evaluations float64 `json:"evaluations"`
}

// A Game is how long one takes under a limit.
type Game struct {
	Limit   engineio.Limit `json:"limit"`
	Seconds float64        `json:"seconds"`
}
