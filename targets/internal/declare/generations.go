package declare

// This file declares a series of nets, each trained on the games of the best one before it.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strconv"
	"text/tabwriter"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/net/nnue"
	"github.com/kingmaker/kingmaker/internal/results/elo"
	"github.com/kingmaker/kingmaker/internal/results/netresult"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/recipes/gate"
	"github.com/kingmaker/kingmaker/recipes/generations"
	"github.com/kingmaker/kingmaker/recipes/selfplay"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

type generationsSettings struct {
	Count  int    `key:"count" default:"3" min:"1" max:"999" help:"How many generations to make. Raising it computes only the new ones."`
	Engine string `key:"engine" default:"squire" help:"The engine that plays, and that is given each net."`
	Start  string `key:"start" default:"engine" oneof:"engine material" help:"What plays until a net passes: the engine as it is, or with its option MaterialOnly."`
	Window int    `key:"window" default:"3" min:"1" help:"How many of the latest generations' games a net trains on."`

	Selfplay  generationsSelfplay `key:"selfplay" default:"{games = 2000}"`
	Positions positionsRecipe     `key:"positions" default:"{hindsight = 0.9}"`
	Net       netTrainer          `key:"net" default:"{hidden = 32, mirror = true, result_weight = 0}"`
	Gate      generationsGate     `key:"gate"`
}

type generationsSelfplay struct {
	Book   []string        `key:"book" help:"The EPD or PGN openings to start from: targets, files or globs."`
	Params selfplay.Params `key:",inline"`
}

type generationsGate struct {
	Book   []string    `key:"book" help:"The EPD or PGN openings to start from: targets, files or globs."`
	Params gate.Params `key:",inline"`
}

var generationsTable = plan.NewTable[generationsSettings]("generations")

// Generations is the target generations.
var Generations = call.Target{
	Name: "generations", Aliases: []string{"generations.json"}, Table: generationsTable,
	Summary: "Repeat self-play, training and a gated match, each time with the best net so far",
	Example: "kingmaker generations --count 4",
	Flags: []call.Flag{
		{Name: "count", Key: "generations.count", Help: "make `N` generations (3)"},
		{Name: "engine", Key: "generations.engine", Help: "play with this `ENGINE` (squire)"},
		{Name: "start", Key: "generations.start", Help: "play the first games with this `EVALUATION`: engine or material"},
	},
	Declare: declareGenerations, InAll: plan.Configured, Show: showGenerations,
}

func declareGenerations(d *plan.Declaration) error {
	s := &series{generationsSettings: generationsTable.Of(d), top: d}
	if err := s.check(); err != nil {
		return err
	}
	for n := 1; n <= s.Count && d.Err == nil; n++ {
		s.declareGeneration(n)
	}
	if d.Err != nil {
		return d.Err
	}
	last := s.record(s.Count)
	d.StageInput("earlier", last, "")
	d.Output("result", "generations/generations.json")
	d.SetRecipe(generations.Recipe.With(d.Section(), generations.Params{}))

	// This is built only when asked for, as it fails if no net has passed.
	d.Sub(d.Stage.Name+":best", func(best *plan.Declaration) error {
		best.StageInput("earlier", last, "")
		best.Output("net", "generations/best/"+s.shape.FileName())
		best.StoredOutput("result")
		best.SetRecipe(d.Stage.Recipe)
		s.onceKnown(best, s.Count, func(stage *artifacts.Stage, n int) error {
			if n == 0 {
				return errors.New("no generation has passed its gate, so there is no best net; play more games, or make more generations")
			}
			stage.Inputs = append(stage.Inputs, artifacts.Input{Role: "net", Stage: s.stage(n, "net")})
			return nil
		})
		return nil
	})
	return nil
}

func (s *series) check() (err error) {
	if s.shape, err = s.Net.shape(); err != nil {
		return s.top.KeyError("net.shape", err)
	}
	if s.shape.Family == nnue.ShallowGuess && s.Engine == "squire" {
		return s.top.KeyError("net.shape", errors.New("squire loads only Leorik's shapes; choose one of those, or another engine"))
	}
	if err := s.Selfplay.Params.Check(len(s.Selfplay.Book) > 0); err != nil {
		return s.top.KeyError("selfplay", err)
	}
	if err := s.Gate.Params.Check(len(s.Gate.Book) > 0); err != nil {
		return s.top.KeyError("gate", err)
	}
	return nil
}

// onceKnown lets choose complete a stage when the first n gates have been played.
// It is given the last generation that passed, or 0.
func (s *series) onceKnown(d *plan.Declaration, n int, choose func(stage *artifacts.Stage, best int) error) {
	d.Stage.After = append(d.Stage.After, s.record(n))
	d.Stage.Resolve = func(ctx context.Context, stage *artifacts.Stage, r *artifacts.Resolver) error {
		text, err := r.ReadOutput(ctx, s.record(n), "")
		if err != nil {
			return err
		}
		var record netresult.Generations
		if err := json.Unmarshal(text, &record); err != nil {
			return err
		}
		return choose(stage, record.Best)
	}
}

func showGenerations(c *call.Call, o artifacts.Outcome) error {
	file := o.Manifest.Outputs[0].Path
	text, err := os.ReadFile(c.Workspace.Abs(file))
	if err != nil {
		return err
	}
	var record netresult.Generations
	if err := json.Unmarshal(text, &record); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	printGenerations(c.Out, record)
	if record.Best == 0 {
		c.Printf("No net has passed its gate. More games in each generation help most.\n")
	} else {
		c.Printf("The best net is in %s; the target %s:best stands for it.\n", path.Join(path.Dir(file), strconv.Itoa(record.Best), "net"), o.Name)
	}
	return nil
}

func printGenerations(out io.Writer, record netresult.Generations) {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(w, "generation\tpositions\tloss\tmaterial\tagainst\tgames\tElo\tgate")
	for _, g := range record.Generations {
		m, positions, opponent, verdict := g.Match, "", "the start", "failed"
		if g.Training.Positions > 0 {
			positions = terminal.Number(g.Training.Positions)
		}
		if g.PlayedBy > 0 {
			opponent = fmt.Sprint("net ", g.PlayedBy)
		}
		if m.Passed {
			verdict = "passed"
		}
		_, _ = fmt.Fprintf(w, "%d\t%s\t%.5f\t%.5f\t%s\t+%d =%d -%d\t%s\t%s\n", g.Generation, positions, g.Training.NetLoss,
			g.Training.MaterialLoss, opponent, m.Wins, m.Draws, m.Losses, elo.Estimate{Elo: m.Elo, EloError: m.EloError}.EloText(), verdict)
	}
	_ = w.Flush() // A closed pipe is no reason to stop.
}
