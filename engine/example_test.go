package engine_test

import (
	"fmt"
	"io/fs"

	"github.com/kingmaker/kingmaker/engine"
)

// os.CopyFS writes these sources to a folder, where make builds them.
func ExampleSquire() {
	fmt.Println(fs.Glob(engine.Squire(), "eval.*"))
	// Output: [eval.c eval.h] <nil>
}
