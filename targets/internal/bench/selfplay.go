package bench

// This file times Kingmaker's own share of a quick self-play.

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/kingmaker/kingmaker/manifest"
)

func (b *bench) selfplay(ctx context.Context) error {
	for _, jobs := range []int{1, 2} {
		own, other, err := b.bothFromNothing(ctx, b.games.path, "selfplay", "--set=selfplay.games=300", "--set=selfplay.nodes=300", fmt.Sprint("--jobs=", jobs))
		if err != nil {
			return err
		}
		m, err := manifest.Read(filepath.Join(b.workspace(), "out", "selfplay", "games.pgn"+manifest.Suffix))
		if err != nil {
			return err
		}
		work := fmt.Sprintf("selfplay at 300 nodes, --jobs %d", jobs)
		if own.withoutChildren == 0 {
			b.report(Row{Work: work, Skipped: "only Linux tells a program's CPU time from that of its engines"})
			continue
		}
		b.report(own.against(work, 1e6*own.withoutChildren/float64(m.Counts.Get("plies")), "µs of Kingmaker's own CPU time a ply"))
		b.reportOther(work, other, other.withoutChildren/own.withoutChildren, "times its own CPU time")
	}
	return nil
}
