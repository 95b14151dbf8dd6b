package show

// This file prints the results of a series.

import (
	"fmt"
	"io"
	"path"
	"strconv"
	"text/tabwriter"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/elo"
	"github.com/kingmaker/kingmaker/internal/results/netresult"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

// Generations prints a row for each generation, and where the best is.
var Generations = printerOf(func(c *call.Call, o artifacts.Outcome, record netresult.Generations) {
	printGenerations(c, record)
	switch folder := path.Join(path.Dir(DeclaredPath(o, "result")), strconv.Itoa(record.Best), record.Product()); {
	case record.Best == 0:
		c.Printf("No %s has passed its gate. More games in each generation help most.\n", record.Product())
	case record.Product() == "tune":
		c.Printf("The best tune is in %s. The engine %s has its values, and the target %[2]s:best readies them for apply.\n", folder, o.Name)
	default:
		c.Printf("The best net is in %s; the target %s:best stands for it.\n", folder, o.Name)
	}
})

func printGenerations(out io.Writer, record netresult.Generations) {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	other := map[string]string{"net": "material", "tune": "before"}[record.Product()]
	_, _ = fmt.Fprintf(w, "generation\tpositions\tloss\t%s\tagainst\tgames\tElo\tgate\n", other)
	for _, g := range record.Generations {
		m, positions, losses, opponent, verdict := g.Match, "", "\t", "the start", "failed"
		if t := g.Tuning; t != nil {
			positions, losses = terminal.Number(t.Positions), fmt.Sprintf("%.5f\t%.5f", t.LossAfter, t.LossBefore)
		}
		if g.Training.Positions > 0 {
			positions = terminal.Number(g.Training.Positions)
		}
		if g.Training.HeldOut > 0 {
			losses = fmt.Sprintf("%.5f\t%.5f", g.Training.NetLoss, g.Training.MaterialLoss)
		}
		if g.PlayedBy > 0 {
			opponent = fmt.Sprint(record.Product(), " ", g.PlayedBy)
		}
		if m.Passed {
			verdict = "passed"
		} else if g.Kept {
			verdict = "kept"
		}
		_, _ = fmt.Fprintf(w, "%d\t%s\t%s\t%s\t+%d =%d -%d\t%s\t%s\n", g.Generation, positions, losses,
			opponent, m.Wins, m.Draws, m.Losses, elo.Estimate{Elo: m.Elo, EloError: m.EloError}.EloText(), verdict)
	}
	_ = w.Flush() // The call keeps a failure to write.
}
