//go:build unix

package targets_test

// This file runs the scripts in testdata/executor against each executor, and
// those in testdata/slurm against Slurm alone. Each script has a cluster of its own.
//
// $EXECUTOR is the executor's kind, which is also a condition. Commands:
//
//	same-outputs A B   two workspaces hold the same outputs, manifests aside
//	await N GLOB       waits until at least N files match
//	lines N FILE       the file has N lines
//	queued N           waits until the queue holds exactly N tasks
//	submitted N        N tasks were ever submitted
//	reseal GLOB RE NEW rewrites stored files so that they still pass their checks
//
// The engine held.sh is Squire, but it adds a line to $WORK/begun for each game at depth 1.
// While $WORK/hold exists it stops before its third, and writes its worker's
// process id to $WORK/held-JOB, where JOB is Slurm's id or "local".

import (
	"bytes"
	"encoding/binary"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/testing/clustertest"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets"
)

const heldEngine = `#!/bin/sh
games=0
while read -r line; do
	[ "$line" = ucinewgame ] && new=yes
	if [ "$new $line" = "yes go depth 1" ]; then
		new=no
		echo >> "$WORK/begun"
		games=$((games + 1))
		if [ $games = 3 ] && [ -e "$WORK/hold" ] && [ -z "$UNHELD" ]; then
			echo $PPID > "$WORK/$$.pid" && mv "$WORK/$$.pid" "$WORK/held-${SLURM_JOB_ID:-local}"
			while [ -e "$WORK/hold" ]; do sleep 0.1; done
		fi
	fi
	echo "$line"
	[ "$line" = quit ] && break
done | "$SQUIRE"
`

func init() {
	// Like Mage's, this program's main function knows nothing of workers.
	programs["not-kingmaker"] = func() {
		os.Exit(targets.Main([]string{"selfplay", "--executor", "slurm"}))
	}
}

func TestExecutors(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, kind, folder string }{
		{"local", "local", "executor"}, {"slurm", "slurm", "executor"}, {"slurm-only", "slurm", "slurm"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			runWith(t, c.folder, c.kind, func(t testing.TB, env *testscript.Env) {
				env.Setenv("EXECUTOR", c.kind)
				if c.kind == "slurm" {
					env.Setenv("SLURM_CONF", clustertest.StartSlurm(t).Conf)
				}
				if err := os.WriteFile(filepath.Join(env.WorkDir, "held.sh"), []byte(heldEngine), 0o777); err != nil {
					t.Fatal(err)
				}
			})
		})
	}
}

// runWith runs a folder of scripts with this file's commands, one true condition, and a further set-up.
func runWith(t *testing.T, folder, condition string, setUp func(testing.TB, *testscript.Env)) {
	params := scriptsIn(t, folder)
	usual := params.Setup
	params.Setup = func(env *testscript.Env) error {
		setUp(env.T().(testing.TB), env)
		return usual(env)
	}
	params.Condition = func(name string) (bool, error) { return name == condition, nil }
	params.Cmds = maps.Clone(params.Cmds)
	maps.Copy(params.Cmds, map[string]func(*testscript.TestScript, bool, []string){
		"same-outputs": sameWorkspaces, "await": awaitFiles, "lines": hasLines, "queued": awaitQueue,
		"submitted": everSubmitted, "reseal": reseal, "damage": damageFiles,
	})
	testscript.Run(t, params)
}

func wholeNumber(ts *testscript.TestScript, text string) int {
	n, err := strconv.Atoi(text)
	ts.Check(err)
	return n
}

func sameWorkspaces(ts *testscript.TestScript, negated bool, args []string) {
	outputs := func(workspace string) (listing []string) {
		out := os.DirFS(ts.MkAbs(workspace + "/out"))
		ts.Check(fs.WalkDir(out, ".", func(name string, entry fs.DirEntry, err error) error {
			// A program's debugging information may name the folder that it was built in.
			if err != nil || entry.IsDir() || strings.HasSuffix(name, manifest.Suffix) || strings.HasPrefix(name, "engines/") {
				return err
			}
			data, err := fs.ReadFile(out, name)
			listing = append(listing, name+" "+digest.Of(data).String())
			return err
		}))
		return listing
	}
	a, b := outputs(args[0]), outputs(args[1])
	expect(ts, negated, len(a) > 0 && slices.Equal(a, b), "the outputs are\n%s\nand\n%s", strings.Join(a, "\n"), strings.Join(b, "\n"))
}

func matching(ts *testscript.TestScript, glob string) []string {
	files, err := filepath.Glob(ts.MkAbs(glob))
	ts.Check(err)
	return files
}

func awaitFiles(ts *testscript.TestScript, _ bool, args []string) {
	came := clustertest.Eventually(func() bool { return len(matching(ts, args[1])) >= wholeNumber(ts, args[0]) })
	expect(ts, false, came, "there are only %q", matching(ts, args[1]))
}

func hasLines(ts *testscript.TestScript, negated bool, args []string) {
	n := strings.Count(ts.ReadFile(args[1]), "\n")
	expect(ts, negated, n == wholeNumber(ts, args[0]), "%s has %d lines", args[1], n)
}

func tasksIn(ts *testscript.TestScript, args ...string) []string {
	cluster := clustertest.Slurm{Conf: ts.Getenv("SLURM_CONF")}
	return strings.Fields(cluster.Run("squeue", append(args, "--noheader", "--array", "--format=%i:%T")...))
}

func awaitQueue(ts *testscript.TestScript, _ bool, args []string) {
	came := clustertest.Eventually(func() bool { return len(tasksIn(ts)) == wholeNumber(ts, args[0]) })
	expect(ts, false, came, "the queue holds %q", tasksIn(ts))
}

func everSubmitted(ts *testscript.TestScript, negated bool, args []string) {
	tasks := tasksIn(ts, "--states=all")
	expect(ts, negated, len(tasks) == wholeNumber(ts, args[0]), "the tasks were %q", tasks)
}

// reseal knows the format of a stored file, as anybody who can write to a shared folder may.
func reseal(ts *testscript.TestScript, _ bool, args []string) {
	const magic, headerSize = "KMS\x01", 29
	changed := false
	for _, file := range matching(ts, args[0]) {
		sealed := []byte(ts.ReadFile(file))
		old := sealed[headerSize:]
		if sealed[len(magic)] != 0 {
			var err error
			old, err = s2.Decode(nil, old)
			ts.Check(err)
		}
		data := regexp.MustCompile(args[1]).ReplaceAll(old, []byte(args[2]))
		changed = changed || !bytes.Equal(data, old)
		sum := digest.Of(data)
		ts.Check(os.Remove(file))
		ts.Check(os.WriteFile(file, slices.Concat(binary.LittleEndian.AppendUint64([]byte(magic+"\x00"), uint64(len(data))), sum[:], data), 0o666))
	}
	expect(ts, false, changed, "no file holds %s", args[1])
	settle(ts)
}
