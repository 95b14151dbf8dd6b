package targets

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

var generationsTable = table[generationsSettings]("generations")

func init() {
	register(artifact{
		name: "generations", aliases: []string{"generations.json"}, table: generationsTable,
		summary: "Repeat self-play, training and a gated match, each time with the best net so far",
		example: "kingmaker generations --count 4",
		flags: []flag{
			{name: "count", key: "generations.count", help: "make `N` generations (3)"},
			{name: "engine", key: "generations.engine", help: "play with this `ENGINE` (squire)"},
			{name: "start", key: "generations.start", help: "play the first games with this `EVALUATION`: engine or material"},
		},
		declare: declareGenerations, inAll: configured, show: showGenerations,
	})
}

func declareGenerations(d *declaration) error {
	s := &series{generationsSettings: generationsTable.of(d), top: d}
	if err := s.check(); err != nil {
		return err
	}
	for n := 1; n <= s.Count && d.err == nil; n++ {
		s.declareGeneration(n)
	}
	if d.err != nil {
		return d.err
	}
	last := s.record(s.Count)
	d.stageInput("earlier", last, "")
	d.output("result", "generations/generations.json")
	d.recipe(generations.Recipe.With(d.section(), generations.Params{}))

	// This is built only when asked for, as it fails if no net has passed.
	d.sub(d.stage.Name+":best", func(best *declaration) error {
		best.stageInput("earlier", last, "")
		best.output("net", "generations/best/"+s.shape.FileName())
		best.storedOutput("result")
		best.recipe(d.stage.Recipe)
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
		return s.top.keyError("net.shape", err)
	}
	if s.shape.Family == nnue.ShallowGuess && s.Engine == "squire" {
		return s.top.keyError("net.shape", errors.New("squire loads only Leorik's shapes; choose one of those, or another engine"))
	}
	if err := s.Selfplay.Params.Check(len(s.Selfplay.Book) > 0); err != nil {
		return s.top.keyError("selfplay", err)
	}
	if err := s.Gate.Params.Check(len(s.Gate.Book) > 0); err != nil {
		return s.top.keyError("gate", err)
	}
	return nil
}

// onceKnown lets choose complete a stage when the first n gates have been played.
// It is given the last generation that passed, or 0.
func (s *series) onceKnown(d *declaration, n int, choose func(stage *artifacts.Stage, best int) error) {
	d.stage.After = append(d.stage.After, s.record(n))
	d.stage.Resolve = func(ctx context.Context, stage *artifacts.Stage, r *artifacts.Resolver) error {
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

func showGenerations(c *call, o artifacts.Outcome) error {
	file := o.Manifest.Outputs[0].Path
	text, err := os.ReadFile(c.workspace.Abs(file))
	if err != nil {
		return err
	}
	var record netresult.Generations
	if err := json.Unmarshal(text, &record); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	printGenerations(c.out, record)
	if record.Best == 0 {
		c.printf("No net has passed its gate. More games in each generation help most.\n")
	} else {
		c.printf("The best net is in %s; the target %s:best stands for it.\n", path.Join(path.Dir(file), strconv.Itoa(record.Best), "net"), o.Name)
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
