package targets_test

// This file runs the scripts in testdata/script, where `kingmaker` is a command.
//
// Variables: $DATA is the public data, $ROOT the repository, and $SQUIRE,
// $SQUIRE_DUMP and $ROGUE are built binaries. Commands beyond testscript's own:
//
//	need data|PROGRAM...       skips the script without them; in CI, a missing program fails it
//	stage NAME STATE [REGEXP]  checks a stage, and its reason, in the JSON just printed
//	count NAME COUNT N         checks one of its counts
//	shards NAME RUN [TOTAL]    checks how many of its shards ran
//	exits STATUS ARGS...       runs kingmaker, which must exit with that status
//	replace FILE OLD NEW       edits a file, in which OLD must occur
//	await FILE REGEXP [N]      waits until a file that a background command writes has N matches

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/testing/enginetest"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
	"github.com/kingmaker/kingmaker/targets"
)

// programs and scriptCommands may be added to by other test files, as they initialise.
var (
	programs = map[string]func(){
		"kingmaker": func() { os.Exit(targets.Main(os.Args[1:])) },
	}
	scriptCommands = map[string]func(ts *testscript.TestScript, negated bool, args []string){
		"need": need, "stage": checkStage, "count": checkCount, "shards": checkShards, "exits": exits, "replace": replace,
		"await": await,
	}
)

func TestMain(m *testing.M) {
	// Scripts spend much of their time waiting for engines and servers.
	_ = flag.Set("test.parallel", strconv.Itoa(3*runtime.GOMAXPROCS(0)))
	testscript.Main(m, programs)
}

func TestScripts(t *testing.T) {
	t.Parallel() // Otherwise no other test would start until the slowest script had ended.
	testscript.Run(t, scriptsIn(t, "script"))
}

// scriptsIn sets up the scripts in a folder of testdata.
func scriptsIn(t *testing.T, folder string) testscript.Params {
	data, _ := testkit.DataDir()
	squire, squireDump, rogue := enginetest.Squire(t), enginetest.SquireDump(t), enginetest.Rogue(t)
	return testscript.Params{
		Dir: filepath.Join("testdata", folder), Cmds: scriptCommands, RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			env.Values[skipper{}] = env.T()
			env.Setenv("DATA", data)
			env.Setenv("ROOT", testkit.Root())
			env.Setenv("SQUIRE", squire)
			env.Setenv("SQUIRE_DUMP", squireDump)
			env.Setenv("ROGUE", rogue)
			env.Setenv("PATH", env.Getenv("PATH")+string(os.PathListSeparator)+"/usr/games")
			// The race detector otherwise sleeps for a second as each process exits.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
	}
}

func need(ts *testscript.TestScript, _ bool, args []string) {
	for _, what := range args {
		t := script{ts.Value(skipper{}).(testscript.T), ts.Name()}
		if _, found := testkit.DataDir(); what == "data" && !found {
			testkit.NoData(t)
		} else if _, found := testkit.FindProgram(what); what != "data" && !found {
			testkit.Missing(t, "the program "+what)
		}
	}
}

// A script implements testkit.Test.
type script struct {
	testscript.T
	name string
}

func (s script) Name() string { return "the script " + s.name }

type skipper struct{}

func outcomeIn(ts *testscript.TestScript, args []string, least int) artifacts.Outcome {
	if len(args) < least {
		ts.Fatalf("too few arguments")
	}
	var report struct{ Stages []artifacts.Outcome }
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &report))
	for _, outcome := range report.Stages {
		if outcome.Name == args[0] {
			return outcome
		}
	}
	ts.Fatalf("there is no stage %s", args[0])
	return artifacts.Outcome{}
}

func expect(ts *testscript.TestScript, negated, holds bool, format string, args ...any) {
	if holds == negated {
		ts.Fatalf(format, args...)
	}
}

func checkStage(ts *testscript.TestScript, negated bool, args []string) {
	o := outcomeIn(ts, args, 2)
	state := string(o.State) == args[1] || o.Restorable && args[1] == "restorable"
	reason := regexp.MustCompile(strings.Join(args[2:], " ")).MatchString(o.Reason)
	expect(ts, negated, state && reason, "%s is %s: %s", o.Name, o.State, o.Reason)
}

func checkCount(ts *testscript.TestScript, negated bool, args []string) {
	o := outcomeIn(ts, args, 3)
	expect(ts, negated, strconv.FormatInt(o.Counts.Get(args[1]), 10) == args[2], "%s has the counts %v", o.Name, o.Counts)
}

func checkShards(ts *testscript.TestScript, negated bool, args []string) {
	o := outcomeIn(ts, args, 2)
	holds := strconv.Itoa(o.Shards.Run) == args[1] && (len(args) == 2 || strconv.Itoa(o.Shards.Total) == args[2])
	expect(ts, negated, holds, "%s ran %d of %d shards", o.Name, o.Shards.Run, o.Shards.Total)
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	status := 0
	var exit *exec.ExitError
	if err := ts.Exec("kingmaker", args[1:]...); errors.As(err, &exit) {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	expect(ts, negated, strconv.Itoa(status) == args[0], "it exited with status %d", status)
}

func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := []byte(ts.ReadFile(args[0]))
	expect(ts, false, bytes.Contains(text, []byte(args[1])), "%s does not hold %q", args[0], args[1])
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), bytes.Replace(text, []byte(args[1]), []byte(args[2]), 1), 0o666))
}

func await(ts *testscript.TestScript, _ bool, args []string) {
	pattern, wanted := regexp.MustCompile("(?m)"+args[1]), 1
	if len(args) > 2 {
		wanted = int(numberArg(ts, args[2]))
	}
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(10 * time.Millisecond) {
		text, _ := os.ReadFile(ts.MkAbs(args[0])) // It need not exist yet.
		if len(pattern.FindAll(text, -1)) >= wanted {
			return
		} else if time.Now().After(deadline) {
			ts.Fatalf("%s still holds only:\n%s", args[0], text)
		}
	}
}
