package targets_test

// This file adds the commands that the scripts for games use.
//
//	resave FORM FOLDER FILE...  copies text files into a folder, as another program would save them
//	reruns NAME PERCENT         some of the stage's shards ran, but no more than that share

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"
)

func init() {
	scriptCommands["resave"] = resave
	scriptCommands["reruns"] = checkReruns
}

func resave(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args[2:] {
		text := ts.ReadFile(name)
		switch args[0] {
		case "bom":
			text = "\ufeff" + text
		case "crlf":
			text = strings.ReplaceAll(text, "\n", "\r\n")
		case "spaces":
			text = "\n" + strings.ReplaceAll(text, "\n", " \t\n\n  ")
		case "utf-16":
			var err error
			text, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			ts.Check(err)
		default:
			ts.Fatalf("there is no form %s", args[0])
		}
		ts.Check(os.WriteFile(ts.MkAbs(filepath.Join(args[1], name)), []byte(text), 0o666))
	}
}

func checkReruns(ts *testscript.TestScript, negated bool, args []string) {
	o := outcomeIn(ts, args, 2)
	percent, err := strconv.Atoi(args[1])
	ts.Check(err)
	holds := o.Shards.Run > 0 && 100*o.Shards.Run <= percent*o.Shards.Total
	expect(ts, negated, holds, "%s ran %d of %d shards", o.Name, o.Shards.Run, o.Shards.Total)
}
