package targets_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/kingmaker/kingmaker/targets"
)

// Run takes the command line of the binary. Progress goes to standard error.
func ExampleRun() {
	dir, err := os.MkdirTemp("", "workspace")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	if err := targets.Run(context.Background(), []string{"-C", dir, "graph", "training"}); err != nil {
		fmt.Println(err)
	}
	// Output:
	// games <- squire-selfplay.pgn.zst
	//     out/games/summary.json
	//     out/games/rejected.tsv
	// training <- games
	//     out/training/training.txt
}

// A stage of your own runs once, and then is fresh until an input, a parameter or the program changes.
func ExampleStage() {
	dir, err := os.MkdirTemp("", "workspace")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := os.WriteFile(filepath.Join(dir, "names.txt"), []byte("king"), 0o666); err != nil {
		fmt.Println(err)
	}

	shout := targets.Stage{
		Name: "shout", Inputs: []string{"names.txt"}, Outputs: []string{"out/shout.txt"},
		Run: func(_ context.Context, job targets.Job) error {
			text, err := os.ReadFile(job.Inputs[0])
			if err != nil {
				return err
			}
			fmt.Println("shouting", string(text))
			return os.WriteFile(job.Outputs[0], []byte(strings.ToUpper(string(text))), 0o666)
		},
	}
	for range 2 {
		if err := targets.Run(context.Background(), []string{"-C", dir, "shout"}, shout); err != nil {
			fmt.Println(err)
		}
	}
	// Output: shouting king
}
