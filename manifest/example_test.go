package manifest_test

import (
	"context"
	"fmt"
	"log"
	"path/filepath"

	"github.com/kingmaker/kingmaker/manifest"
)

// workspace was built by `kingmaker fens --pgn a.pgn`.
const workspace = "../artifacts/testdata/format-1"

func ExampleRead() {
	m, err := manifest.Read(workspace + "/out/games/summary.json" + manifest.Suffix)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Stage, "read", m.Inputs[0].Path, "and kept", m.Counts.Get("kept"), "game")
	// Output: games read a.pgn and kept 1 game
}

func ExampleChanges() {
	before := &manifest.Manifest{Params: map[string]manifest.Value{"king.plies_before": "8"}}
	after := &manifest.Manifest{Params: map[string]manifest.Value{"king.plies_before": "6"}}
	fmt.Println(manifest.Changes(before, after))
	// Output: [king.plies_before: 8 -> 6]
}

// An audit follows a file back to its sources, and reads every byte on the way.
func ExampleChain_Audit() {
	root, err := filepath.Abs(workspace)
	if err != nil {
		log.Fatal(err)
	}
	chain := manifest.Chain{Root: root}
	findings, err := chain.Audit(context.Background(), manifest.Audit{}, filepath.Join(root, "out"))
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range findings {
		fmt.Println(finding.Verdict, finding.Path)
	}
	// Output:
	// ok a.pgn
	// ok out/games/rejected.tsv
	// ok out/games/summary.json
	// ok out/training/fens.txt
}
