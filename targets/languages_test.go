package targets_test

// This file tunes one small engine in each language that has a row in the lexer.

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

func init() {
	scriptCommands["copy-engine"] = copyEngine
	scriptCommands["mini-labels"] = miniLabels
	scriptCommands["at-most-lines"] = atMostLines
}

func TestEveryLanguage(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the builds are shell commands")
	}
	t.Parallel()
	const monoLauncher = `mcs Mini.cs && printf '#!/bin/sh\nexec mono "$(dirname "$0")/Mini.exe"\n' > mini && chmod +x mini`
	const slowBuilds = 16
	for _, c := range []struct {
		language, program, command, binary, flags string
		// fatal is the build during which the run is killed, and most bounds those of both runs.
		fatal, most int
		quick       bool
	}{
		{"c", "cc", "cc -o mini mini.c", "mini", "", 3, 4, true},
		{"cpp", "g++", "g++ -o mini mini.cpp", "mini", "", 3, 4, false},
		{"python", "python3", "cp mini.py built.py", "built.py", "", 12, 42, false},
		{"javascript", "node", "cp mini.js built.js", "built.js", "", 12, 42, false},
		{"go", "go", "go build -o mini mini.go", "mini", "", 12, 42, false},
		{"rust", "cargo", "cargo build --release --offline", "target/release/mini", "", 12, 42, false},
		{"java", "javac", "javac -d classes Mini.java", "classes/Mini.class", "", 12, 42, false},
		{"csharp", "mcs", monoLauncher, "mini", "--set engines.mini.beside=Mini.exe", 12, 42, false},
		// These compile slowly, and so are given one table.
		{"kotlin", "kotlinc", "kotlinc -J-XX:TieredStopAtLevel=1 -include-runtime -d mini.jar Mini.kt", "mini.jar", "", 5, slowBuilds, false},
		{"zig", "zig", "zig build-exe -lc -fstrip mini.zig", "mini", "", 5, slowBuilds, false},
	} {
		t.Run(c.language, func(t *testing.T) {
			if !c.quick && !testkit.InCI() {
				t.Skip("it takes some forty builds, and runs in CI")
			}
			t.Parallel()
			testkit.Program(t, c.program)
			params := scriptsIn(t, "languages")
			params.Condition = func(string) (bool, error) { return c.most == slowBuilds, nil }
			usual := params.Setup
			params.Setup = func(env *testscript.Env) error {
				for name, value := range map[string]any{
					"LANGUAGE": c.language, "COMMAND": c.command, "BINARY": c.binary, "FLAGS": c.flags, "FATAL_BUILD": c.fatal, "MOST_BUILDS": c.most,
					"HOME": os.Getenv("HOME"), // Compilers keep their caches there.
				} {
					env.Setenv(name, fmt.Sprint(value))
				}
				return usual(env)
			}
			testscript.Run(t, params)
		})
	}
}

// copy-engine FOLDER DIR copies a folder of testdata.
func copyEngine(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(filepath.Join(testkit.Root(), "targets", "testdata", args[0]))))
}

// mini-labels FILE N TEMPO RANK... scores random positions as the small engine would with the right knight, and these other weights.
func miniLabels(ts *testscript.TestScript, _ bool, args []string) {
	var text strings.Builder
	for _, position := range randomPositions(int(numberArg(ts, args[1]))) {
		signs := [2]float64{1, -1}
		score := signs[position.Turn()] * numberArg(ts, args[2])
		for rest := position.Occupied(); rest != 0; rest &= rest - 1 {
			piece := position.At(rest.First())
			worth := [...]float64{100, 310, 330, 500, 900, 0}[piece.Kind()]
			if piece.Kind() == chess.Pawn && len(args) > 3 {
				worth += numberArg(ts, args[3+(rest.First().Rank()^7*int(piece.Color()))])
			}
			score += signs[piece.Color()] * worth
		}
		fmt.Fprintf(&text, "%s | %g | 0.5\n", position.FEN(), score)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text.String()), 0o666))
}

// at-most-lines FILE N checks the length of a log.
func atMostLines(ts *testscript.TestScript, negated bool, args []string) {
	lines := strings.Count(ts.ReadFile(args[0]), "\n")
	ts.Logf("%d lines", lines)
	expect(ts, negated, float64(lines) <= numberArg(ts, args[1]), "%s has %d lines", args[0], lines)
}
