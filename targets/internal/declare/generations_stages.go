package declare

// This file declares the stages of one generation.

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/net/nnue"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/recipes/gate"
	"github.com/kingmaker/kingmaker/recipes/generations"
	"github.com/kingmaker/kingmaker/recipes/selfplay"
	"github.com/kingmaker/kingmaker/recipes/speeds"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// A series is the generations being declared.
type series struct {
	generationsSettings
	top    *plan.Declaration
	shape  nnue.Shape
	method seriesMethod
	// folder is the one under out/ that holds each generation's own.
	folder string
	// size, if set, is given each part of generation n once it is declared, and decides its sizes and limits.
	size func(part *plan.Declaration, n int)
	// players holds the engine with each generation's result, after the one that starts.
	players []seriesPlayer
}

// A seriesPlayer is an engine that is no stage's input yet, since who plays depends on the gates.
type seriesPlayer struct {
	settings engineio.Settings
	inputs   []artifacts.Input
}

// join makes the player a stage's input under a role.
func (p seriesPlayer) join(stage *artifacts.Stage, role string) engineio.Settings {
	for _, in := range p.inputs {
		in.Role = role
		stage.Inputs = append(stage.Inputs, in)
	}
	p.settings.Role = role
	return p.settings
}

// record names the stage that sums up the first n generations.
func (s *series) record(n int) string { return fmt.Sprintf("%s:%d", s.top.Stage.Name, n) }

func (s *series) stage(n int, part string) string { return s.record(n) + ":" + part }

// seed differs from one generation to the next, or else one that follows a failed
// gate would play the same games again. No two root seeds share one, as count stays below 1000.
func (s *series) seed(n int) uint64 { return uint64(s.top.Plan.Config.Seed)*1000 + uint64(n) }

// part declares a stage of generation n, whose keys are in the sub-table of the part's name.
func (s *series) part(n int, part string, declare func(*plan.Declaration)) string {
	return s.top.Sub(s.stage(n, part), func(d *plan.Declaration) error {
		d.OutDir = path.Join(s.top.OutPath(s.folder), strconv.Itoa(n))
		d.Instance = strings.TrimPrefix(s.top.Instance+"."+part, ".")
		declare(d)
		if s.size != nil {
			s.size(d, n)
		}
		return nil
	})
}

func (s *series) declareGeneration(n int) {
	if n == 1 {
		s.addPlayer(0)
	}
	s.declareSelfplay(n)
	s.declarePositions(n)
	s.method.declare(n)
	s.addPlayer(n)
	s.declareGate(n)
	s.top.Sub(s.record(n), func(d *plan.Declaration) error {
		if n > 1 {
			d.StageInput("earlier", s.record(n-1), "")
		}
		s.method.addResult(d, s.stage(n, s.Method))
		d.StageInput("match", s.stage(n, "gate"), "result")
		d.Output("result", fmt.Sprintf("%s/%d/generations.json", s.folder, n))
		d.SetRecipe(generations.Recipe.With(d.Section(), generations.Params{KeepUnlessBehind: s.size != nil}))
		return nil
	})
}

// addPlayer declares the engine with the result of generation n, or with none for 0.
func (s *series) addPlayer(n int) {
	use := engineconfig.Use{Name: s.Engine}
	if n == 0 && s.size == nil { // Self-play comes first and tries its own limit, but the gate comes only after it and the training.
		use.Limit = s.Gate.Params.Conditions.Limit.Or(plan.UsualLimit)
	}
	if n == 0 && s.Method == "net" {
		use.NoNet = errTakesNoNet
	}
	if n > 0 {
		s.method.equip(&use, n)
	} else if s.Start == "material" {
		use.Options = map[string]string{"MaterialOnly": "true"}
	}
	holder := &plan.Declaration{Plan: s.top.Plan, Target: s.top.Target, Instance: s.top.Instance, Owner: s.top, Stage: &artifacts.Stage{Name: s.top.Stage.Name}}
	engine := engineconfig.Add(holder, use)
	s.top.Fail(holder.Err)
	if n > 0 {
		engine.Name += fmt.Sprintf(" %s %d", s.Method, n)
	}
	s.players = append(s.players, seriesPlayer{engine, holder.Stage.Inputs})
}

// withChampion gives a stage of generation n, under a role, the engine with the best result before it.
func (s *series) withChampion(d *plan.Declaration, n int, role string, bind func(engineio.Settings) recipe.Bound) {
	if n == 1 {
		d.SetRecipe(bind(s.players[0].join(d.Stage, role)))
		return
	}
	// The record is an input so that the manifests lead back through every generation, passed or not.
	d.StageInput("earlier", s.record(n-1), "")
	d.SetRecipe(bind(s.players[0].settings))
	s.onceKnown(d, n-1, func(stage *artifacts.Stage, best int) error {
		stage.Recipe = bind(s.players[best].join(stage, role))
		return nil
	})
}

func (s *series) declareSelfplay(n int) {
	s.part(n, "selfplay", func(d *plan.Declaration) {
		s.Selfplay.addInputs(d)
		d.Output("games", "selfplay.pgn.zst")
		s.withChampion(d, n, "engine", func(engine engineio.Settings) recipe.Bound {
			p := s.Selfplay.Params
			p.Seed, p.Engine, p.Limit = s.seed(n), engine, p.Limit.Or(plan.UsualLimit)
			return selfplay.Recipe.With(d.Section(), p)
		})
	})
}

func (s *series) declarePositions(n int) {
	parsed := s.part(n, "games", func(d *plan.Declaration) {
		set := gamesSettings{PGN: []string{s.stage(n, "selfplay")}}
		settings.Defaults(&set.Params)
		d.Fail(readGames(d, set))
	})
	s.part(n, "positions", func(d *plan.Declaration) {
		d.StageInput("games", parsed, gameset.IndexOutput)
		d.Output("positions", "positions"+s.Positions.Params.Format.Spec().Extension())
		s.Positions.declare(d)
	})
}

// window lists the positions that generation n learns from.
func (s *series) window(n int) (data []string) {
	for from := max(1, n-s.Window+1); from <= n; from++ {
		data = append(data, s.stage(from, "positions"))
	}
	return data
}

// addMatchFiles declares what a match reads besides its engines, and its outputs in a folder.
func (s *series) addMatchFiles(d *plan.Declaration, folder string) {
	s.Gate.addInputs(d)
	d.Output("result", folder+"/gate.json")
	d.Output("games", folder+"/games.pgn")
}

// declareSpeeds times the engine of generation n against the best before it.
func (s *series) declareSpeeds(n int) string {
	return s.part(n, speedRatioKey, func(d *plan.Declaration) {
		d.StoredOutput("speeds")
		candidate := s.players[n].join(d.Stage, "candidate")
		s.withChampion(d, n, "baseline", func(baseline engineio.Settings) recipe.Bound {
			p := speeds.Params{Engines: []engineio.Settings{candidate, baseline}, Matches: [][2]int{{0, 1}}, Limit: plan.UsualLimit}
			return speeds.Recipe.With(d.Section(), p)
		})
	})
}

func (s *series) declareGate(n int) {
	s.part(n, "gate", func(d *plan.Declaration) {
		s.addMatchFiles(d, "gate")
		if check := s.stage(n, "check"); s.top.Plan.Declared[check] != nil {
			d.Stage.After = append(d.Stage.After, check)
		}
		// A net may be much slower than the evaluation that it replaces, where other weights cost no time.
		if s.Method == "net" && s.Gate.Params.Conditions.Limit == (engineio.Limit{}) {
			d.Stage.Inputs = append(d.Stage.Inputs, artifacts.Input{Role: "speeds", Stage: s.declareSpeeds(n)})
		}
		candidate := s.players[n].join(d.Stage, "candidate")
		s.withChampion(d, n, "baseline", func(baseline engineio.Settings) recipe.Bound {
			p := s.Gate.Params
			p.UntilDecided = p.SPRT.On() && s.top.Target.Name == generationsTable.Name() && !s.top.Gave("gate.pairs")
			p.Seed, p.Candidate, p.Baseline, p.Conditions.Limit = s.seed(n), candidate, baseline, p.Conditions.Limit.Or(plan.UsualLimit)
			return gate.Recipe.With(d.Section(), p)
		})
	})
}
