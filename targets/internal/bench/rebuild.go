package bench

// This file times the build that follows a one-line edit of Squire.

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/kingmaker/kingmaker/engine"
)

func (b *bench) rebuild(ctx context.Context) error {
	const work = "engine, after a one-line edit"
	if _, err := exec.LookPath("ccache"); err != nil {
		b.report(Row{Work: work, Skipped: "ccache is not installed"})
		return nil
	}
	own := &bench{Options: b.Options, folder: "rebuild"}
	// Where Kingmaker's own repository keeps Squire, it needs no table.
	dir := filepath.Join(own.workspace(), "engine", "squire")
	if err := os.CopyFS(dir, engine.Squire()); err != nil {
		return err
	}
	file := filepath.Join(dir, "eval.c")
	source, err := os.ReadFile(file)
	if err == nil {
		_, err = own.kingmaker(ctx, "engine:squire")
	}
	var edited, clean timing
	for run := 0; run < b.Runs && err == nil; run++ {
		var t timing
		err = os.WriteFile(file, regexp.MustCompile(`TEMPO = \d+`).ReplaceAll(source, fmt.Append(nil, "TEMPO = ", 100+run)), 0o666)
		if err == nil {
			t, err = own.kingmaker(ctx, "engine:squire")
			edited = edited.orFaster(t)
		}
		if err == nil {
			t, err = own.withEnv(ctx, []string{"CCACHE_DISABLE=1"}, "engine:squire", "--force")
			clean = clean.orFaster(t)
		}
	}
	if err == nil {
		b.report(edited.against(work, edited.cpu/clean.cpu, "of a clean build's CPU time"))
	}
	return err
}
