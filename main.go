// Kingmaker is make for chess-engine datasets. Run `kingmaker help` for its targets.
package main

import (
	"os"

	"github.com/kingmaker/kingmaker/targets"
)

func main() { os.Exit(targets.Main(os.Args[1:])) }
