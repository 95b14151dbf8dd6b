//go:build mage

// A magefile of your own, with a stage written in Go.
package main

import (
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/targets"
)

// Mated lists the positions in which White's king is about to be mated.
func Mated(ctx context.Context) error {
	return targets.Run(ctx, []string{"mated"}, targets.Stage{
		Name:    "mated",
		Inputs:  []string{"merged"},
		Outputs: []string{"out/mated.fen"},
		Params:  map[string]string{"color": "w"},
		Run:     listMated,
	})
}

func listMated(_ context.Context, job targets.Job) error {
	text, err := os.ReadFile(job.Inputs[0])
	if err != nil {
		return err
	}
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil {
		return err
	}
	column := func(name string) int { return slices.Index(rows[0], name) }
	var fens []byte
	for _, row := range rows[1:] {
		if row[column("label")] == "1" && row[column("mated_color_or_sampled_color")] == job.Params["color"] {
			fens = fmt.Appendln(fens, row[column("fen")])
			job.Count("positions", 1)
		}
	}
	return os.WriteFile(job.Outputs[0], fens, 0o666)
}
