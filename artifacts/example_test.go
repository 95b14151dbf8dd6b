package artifacts_test

import (
	"fmt"
	"log"
	"path/filepath"

	"github.com/kingmaker/kingmaker/artifacts"
)

// Stages are declared through package targets. What they have built can be read from here.
func ExampleWorkspace_History() {
	root, err := filepath.Abs("testdata/format-1")
	if err != nil {
		log.Fatal(err)
	}
	w := &artifacts.Workspace{Root: root}
	for _, build := range w.History("fens") {
		fmt.Println(build.Number, build.State, build.Manifest.Outputs[0].Path)
	}
	// Output: 1 built out/training/fens.txt
}
