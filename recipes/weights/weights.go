// Package weights tries a tuner's parameters on a few hundred built-in positions, before any data are made.
// It finds which tables are weights, how to keep the colours equal, and which need no probing.
//
// It reads the roles "parameters" and "sources", the engine that takes any values, and the engine as it is.
// It writes the outputs "survey", a probe.Survey, and "result", a tuneresult.Weights.
package weights

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/tuneresult"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
	"github.com/kingmaker/kingmaker/recipes/internal/labelled"
	"github.com/kingmaker/kingmaker/recipes/internal/tunable"
)

// Params name the two engines.
type Params struct {
	Engine params.Engine     `from:"engine"`
	Plain  engineio.Settings `from:"plain"`
	// OnlyTies is for a tuner that judges by games, and so can tune numbers that are no weights, and an engine that gives no scores.
	OnlyTies bool `from:"only_ties"`
}

// Recipe writes the survey.
var Recipe = recipe.Sharded("weights", run, shard)

type surveyor struct {
	job     recipe.Job
	p       Params
	set     *params.Set
	scoring engineio.Scoring
	tables  []params.Table
	// findings has one for each of the tables.
	findings []probe.Finding
	// unequal marks the tables that cannot be changed without favouring a colour.
	unequal      map[int]bool
	equalColours bool
}

func run(ctx context.Context, job recipe.Job, p Params) (err error) {
	s := &surveyor{job: job, p: p, unequal: map[int]bool{}}
	s.set, err = tunable.Load(job)
	if err != nil {
		return err
	}
	wasRebuilt := s.set.Rebuilt
	s.tables = s.set.Tables()
	s.findings = slices.Repeat([]probe.Finding{{Effect: probe.Inert}}, len(s.tables))
	job.Count("tables", int64(len(s.tables)))
	err = s.checkProbe(ctx)
	if err != nil && p.OnlyTies && ctx.Err() == nil {
		job.Warn("the colours cannot be compared, so no entries are tied: %v", err)
		s.set.Rebuilt = wasRebuilt
		return s.write()
	} else if err != nil {
		return err
	}
	if err := s.examineAll(ctx); err != nil {
		return err
	}
	if err := s.tieColours(ctx); err != nil {
		return err
	}
	return s.write()
}

// ask does the tasks, and passes on each one's answer.
func (s *surveyor) ask(ctx context.Context, unit string, tasks []task, each func(i int, a answer)) error {
	engine, err := tunable.EngineFor(s.set, s.p.Engine)
	if err != nil {
		return err
	}
	bare, err := json.Marshal(s.set.Bare())
	if err != nil {
		return err
	}
	inputs := []recipe.Blob{recipe.Inline(bare)}
	batch := recipe.Batch{Unit: unit, Total: int64(len(tasks)), Tasks: func(yield func(recipe.Task, error) bool) {
		for _, t := range tasks {
			t.Engine, t.Scoring = engine, s.scoring
			if !yield(recipe.Task{Args: t, Inputs: inputs, Weight: 1}, nil) {
				return
			}
		}
	}}
	engine.RunIn(&batch, s.job.Jobs())
	return s.job.Map(ctx, batch, func(result recipe.Result) error {
		var a answer
		err := jsonfile.Load(s.job, result.Out, &a)
		each(result.Index, a)
		return err
	})
}

// checkProbe finds how to score, and makes sure that the engine with its own values scores as it does untouched.
// If the short cut for C does not, every list of values is built.
func (s *surveyor) checkProbe(ctx context.Context) (err error) {
	session := engineio.New(s.p.Plain, s.job, s.job.Scratch)
	defer func() { _ = session.Close() }()
	s.scoring, err = labelled.FindScoring(ctx, s.job, s.p.Plain)
	if err != nil {
		return err
	}
	positions, _ := probe.TrialPositions(s.scoring)
	plain, err := session.Scores(ctx, s.scoring, positions)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(plain.Evals, func(eval int32) bool { return eval != engineio.NoEval }) {
		return fmt.Errorf("%s gave no score for any of %d positions; check [engines.%[1]s.eval]", s.p.Plain.Name, len(positions))
	}
	for {
		var got answer
		if err := s.ask(ctx, "", []task{{Do: scoreBase}}, func(_ int, a answer) { got = a }); err != nil {
			return err
		}
		where := got.Fault
		if where == "" {
			where = labelled.Part{Packed: labelled.Pack(positions).Data}.Disagreement(got.Evals, plain.Evals, s.scoring)
		}
		switch {
		case where == "":
			s.equalColours = got.Yes
			return nil
		case s.set.Kind != params.Tables || s.set.Rebuilt:
			return fmt.Errorf("given its own values, %s does not evaluate as it does untouched: %s; its evaluation may be random, "+
				"or setting a value may do more than that", s.p.Plain.Name, where)
		}
		s.job.Count("short_cut_abandoned", 1)
		s.set.Rebuilt = true
	}
}

// examineAll tries the tables one by one. Of those that nobody named most do nothing, so they are first tried in groups.
func (s *surveyor) examineAll(ctx context.Context) error {
	suspects := make([]int, len(s.tables))
	for i := range suspects {
		suspects[i] = i
	}
	for _, size := range []int{1000, 8} {
		if !s.set.Found {
			break
		}
		groups, next := s.groupsOf(suspects, size), []int(nil)
		var tasks []task
		groups = slices.DeleteFunc(groups, func(group []int) bool {
			// Trying a group that has a weight in it is wasted, and a table as large as a board is seldom anything else.
			pointless := len(group) <= 2 || size <= 8 && slices.ContainsFunc(group, func(t int) bool { return len(s.tables[t].Entries) >= 64 })
			if pointless {
				next = append(next, group...)
			} else {
				tasks = append(tasks, task{Do: tryGroup, Tables: s.tablesAt(group)})
			}
			return pointless
		})
		err := s.ask(ctx, "groups of constants", tasks, func(i int, a answer) {
			if !a.Yes {
				next = append(next, groups[i]...)
			}
		})
		if err != nil {
			return err
		}
		suspects = slices.Sorted(slices.Values(next))
	}
	var tasks []task
	for _, t := range suspects {
		tasks = append(tasks, task{Do: examine, Tables: s.tablesAt([]int{t})})
	}
	return s.ask(ctx, "tables", tasks, func(i int, a answer) { s.findings[suspects[i]] = a.Finding })
}

// groupsOf cuts tables into runs of at most size, each from one file.
func (s *surveyor) groupsOf(tables []int, size int) (groups [][]int) {
	for i, t := range tables {
		if i == 0 || len(groups[len(groups)-1]) == size || s.tables[t].File != s.tables[tables[i-1]].File {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], t)
	}
	return groups
}

func (s *surveyor) tablesAt(places []int) (tables []params.Table) {
	for _, t := range places {
		tables = append(tables, s.tables[t])
	}
	return tables
}

// tieColours pairs the entries of each lopsided table with their counterparts, and holds still those that have none.
func (s *surveyor) tieColours(ctx context.Context) error {
	var lopsided []int
	for t, f := range s.findings {
		if f.Lopsided && (f.IsWeight() || !s.set.Found && !s.p.OnlyTies) {
			lopsided = append(lopsided, t)
		}
	}
	var tasks []task
	for i, t := range lopsided {
		others := slices.DeleteFunc(slices.Clone(lopsided[i+1:]), func(o int) bool { return len(s.tables[o].Entries) != len(s.tables[t].Entries) })
		tasks = append(tasks, task{Do: findPairing, Tables: s.tablesAt(append([]int{t}, others...)), Step: s.findings[t].Step})
	}
	tableOf, paired := map[int]int{}, map[int]bool{}
	for t, table := range s.tables {
		for _, i := range table.Members() {
			tableOf[i] = t
		}
	}
	pairings := make([]probe.Pairing, len(tasks))
	if err := s.ask(ctx, "tables with colours", tasks, func(i int, a answer) { pairings[i] = a.Pairing }); err != nil {
		return err
	}
	for _, pairing := range pairings {
		for follower, tie := range pairing {
			if paired[follower] || paired[tie.Leader] {
				pairing = nil
			}
		}
		for follower, tie := range pairing {
			s.set.Join(follower, tie)
			paired[follower], paired[tie.Leader] = true, true
			// A column is either explained for both colours or probed for both.
			if a, b := &s.findings[tableOf[follower]], &s.findings[tableOf[tie.Leader]]; a.Squares == nil || b.Squares == nil {
				a.Squares, b.Squares = nil, nil
			}
		}
	}
	for _, t := range lopsided {
		members := s.tables[t].Members()
		hasPairs := slices.ContainsFunc(members, func(i int) bool { return paired[i] })
		s.unequal[t] = !hasPairs && s.equalColours && s.set.Kind == params.Tables
		for _, i := range members {
			if p := &s.set.Parameters[i]; !paired[i] && (hasPairs || s.unequal[t]) {
				p.Min, p.Max = p.Value, p.Value
			}
		}
	}
	return nil
}

// verdict says what became of a table.
func (s *surveyor) verdict(t int) tuneresult.Weight {
	f, table := s.findings[t], s.tables[t]
	w := tuneresult.Weight{File: table.File, Name: table.Name, Size: len(table.Entries), Weight: f.IsWeight() && !s.unequal[t]}
	tied := slices.ContainsFunc(table.Members(), func(i int) bool { return s.set.Parameters[i].Tie != nil })
	switch {
	case s.unequal[t]:
		w.Note = "changing it would favour one colour"
	case len(f.Squares) > 0:
		w.Note = "by piece and square"
	default:
		w.Note = map[probe.Effect]string{
			probe.Curved: "not linear", probe.Inert: "it does not move the score", probe.Erratic: "it does not move the score smoothly",
			probe.Fatal: "the engine fails when it changes",
		}[f.Effect]
	}
	if tied {
		w.Note = cmp.Or(w.Note, "linear") + ", with the colours tied"
	}
	return w
}

func (s *surveyor) write() error {
	survey := probe.Survey{Version: probe.SurveyVersion, Set: s.set, Scoring: s.scoring, Trials: s.job.Counted(tunable.TrialsCount)}
	list := tuneresult.Weights{Version: tuneresult.Version, Scoring: s.scoring.String()}
	kept := map[[2]string]bool{}
	for t, table := range s.tables {
		w := s.verdict(t)
		list.Tables = append(list.Tables, w)
		if w.Weight || !s.set.Found {
			kept[[2]string{table.File, table.Name}] = true
			survey.Findings = append(survey.Findings, s.findings[t])
		}
		if w.Weight {
			s.job.Count("weights", 1)
		} else if !s.set.Found && (s.unequal[t] || s.findings[t].Effect == probe.Fatal && !s.p.OnlyTies) {
			s.job.Warn("%s is held still, as %s%s", table.Name, w.Note, afterColon(s.findings[t].Fault))
		}
	}
	if len(kept) == 0 {
		return fmt.Errorf("no weights were found: none of the %d constants that were tried moves %s's score smoothly; %s",
			len(s.tables), s.p.Plain.Name, params.NoWeightsAdvice)
	}
	s.set.Keep(func(p params.Parameter) bool { return kept[[2]string{p.File, p.Table}] })
	s.job.Count("parameters", int64(len(s.set.Parameters)))
	return errors.Join(jsonfile.Write(s.job, "survey", survey, jsonfile.Style{}), jsonfile.Write(s.job, "result", list, jsonfile.Style{Indented: true, Unescaped: true}))
}

func afterColon(text string) string {
	if text == "" {
		return ""
	}
	return ": " + text
}
