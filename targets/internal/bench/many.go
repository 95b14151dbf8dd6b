package bench

// This file times workspaces with many stages, and with many files.

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

const fewStages, manyFiles = 200, 20_000

// stages times the commands that look at every stage, on sweeps of training over a few games.
func (b *bench) stages(ctx context.Context) error {
	commands := [][]string{{"status"}, {"audit"}, {"report", "--force"}}
	few := make([]timing, len(commands))
	for _, count := range []int{fewStages, copies * fewStages} {
		own := &bench{Options: b.Options, folder: fmt.Sprint("stages-", count)}
		if err := own.writeSweeps(&b.games, count); err != nil {
			return err
		}
		if _, err := own.kingmaker(ctx, "all"); err != nil {
			return err
		}
		for i, args := range commands {
			t, err := best(b.Runs, func() (timing, error) { return own.kingmaker(ctx, args...) })
			if err != nil {
				return err
			}
			if count == fewStages {
				few[i] = t
			} else {
				b.report(t.against(fmt.Sprintf("%s with %d stages", args[0], count), t.cpu/few[i].cpu, fmt.Sprintf("times the CPU time of %d", fewStages)))
			}
		}
	}
	return nil
}

// writeSweeps configures so many stages, ten to a table.
func (b *bench) writeSweeps(games *corpus, stages int) error {
	targets, tables := "", ""
	for i := range stages / 10 {
		targets += fmt.Sprintf(`"training:t%d", `, i)
		tables += fmt.Sprintf("[training.t%d]\nmax = %d\nsweep = { skip = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] }\n", i, 100+i)
	}
	config := fmt.Sprintf("targets = [%s]\n[games]\npgn = [\"few.pgn\"]\n%s", targets, tables)
	if err := b.configure(config); err != nil {
		return err
	}
	return games.write(filepath.Join(b.workspace(), "few.pgn"), os.O_TRUNC, games.order(0, 2))
}

func (b *bench) configure(config string) error {
	if err := os.MkdirAll(b.workspace(), 0o777); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(b.workspace(), "kingmaker.toml"), []byte(config), 0o666)
}

// files times training on the games in files of three, from nothing and after one file more.
func (b *bench) files(ctx context.Context) error {
	own := &bench{Options: b.Options, folder: "files"}
	if err := own.configure("[games]\npgn = [\"*.pgn\"]\ndedupe = false\n"); err != nil {
		return err
	}
	count, all := 0, b.games.order(0, len(b.games.starts))
	addFile := func(games []int) error {
		count++
		return b.games.write(filepath.Join(own.workspace(), fmt.Sprintf("%05d.pgn", count)), os.O_TRUNC, games)
	}
	for games := range slices.Chunk(all[:min(3*manyFiles, len(all))], 3) {
		if err := addFile(games); err != nil {
			return err
		}
	}
	work := fmt.Sprintf("training on %d files, after one more", count)
	whole, err := own.kingmaker(ctx, "training")
	if err != nil {
		return err
	}
	after, err := best(b.Runs, func() (timing, error) {
		if err := addFile(all[:2]); err != nil {
			return timing{}, err
		}
		return own.kingmaker(ctx, "training")
	})
	if err == nil {
		b.report(after.against(work, after.cpu/whole.cpu, "of the CPU time from nothing"))
	}
	return err
}
