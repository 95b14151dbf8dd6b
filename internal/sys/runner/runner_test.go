//go:build unix

package runner

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/sys/observe"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

// folderWith makes a folder of executable files, given as names and contents in turn.
func folderWith(t *testing.T, files ...string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, pair[0])
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(pair[1]), 0o777))
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func shell(dir, script string) Program {
	return Program{Words: []string{"sh", "-c", script}, Dir: dir}
}

func run(t *testing.T, p Program) Seen {
	t.Helper()
	if why := observe.Refusal(); why != "" && !p.Unwatched {
		t.Skip(why)
	}
	seen, err := p.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return seen
}

// expectInside compares what counts below the program's folder, each as "name" or "name by kind".
func expectInside(t *testing.T, p Program, want ...string) Seen {
	t.Helper()
	var got []string
	seen := run(t, p)
	for _, file := range seen.Files {
		if name, inside := strings.CutPrefix(file.Path, p.Dir+"/"); inside {
			got = append(got, strings.TrimSuffix(name+" by "+string(file.By), " by "))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("these count: %q\nwant: %q", got, want)
	}
	return seen
}

func TestWhatCounts(t *testing.T) {
	dir := folderWith(t, "read", "", "looked", "", "listed/a", "", "unread", "", "log", "", "private/file", "", "KQvK.rtbw", "", "__pycache__/x", "")
	p := shell(dir, `cat read KQvK.rtbw private/file __pycache__/x; test -f looked; test -f missing; echo listed/*; echo >> log; echo > new; cat new`)
	p.Private = []string{filepath.Join(dir, "private")}
	seen := expectInside(t, p, "KQvK.rtbw by size", "listed by names", "looked", "missing by absence", "read")
	if !seen.Watched || len(seen.Inside) != 1 || !slices.Equal(seen.Created, []string{filepath.Join(dir, "new")}) {
		t.Errorf("watched %t, with %v in the private folder, and created %v", seen.Watched, seen.Inside, seen.Created)
	}
}

func TestAnEnginesOwnFilesAreNoInput(t *testing.T) {
	const script = `echo logs/*; test -f logs/1; cat logs/settings; echo > logs/2; cat learnt; echo more >> learnt`
	files := []string{"logs/1", "", "logs/settings", "", "learnt", ""}
	expectInside(t, shell(folderWith(t, files...), script), "learnt", "logs by names", "logs/1", "logs/settings")
	engine := shell(folderWith(t, files...), script)
	engine.ManyProcesses = true
	expectInside(t, engine, "learnt by rewritten", "logs by own names", "logs/settings")
}

func TestUnwatchedProgramsDependOnWhatIsNamed(t *testing.T) {
	dir := folderWith(t, "named", "", "folder/a", "", "unnamed", "", "output", "")
	p := Program{Words: []string{"sh", "-c", `cat un*; echo text > $3`, "--net=named", "folder", dir + "/missing", "output"}, Dir: dir}
	p.Unwatched = true
	seen := expectInside(t, p, "folder by names", "folder/a", "missing by absence", "named")
	if seen.Watched || !slices.Equal(seen.Unseen, []string{NotWanted}) {
		t.Errorf("watched %t, unseen %q", seen.Watched, seen.Unseen)
	}
}

func TestASearchOfPathCountsAsOneProgram(t *testing.T) {
	dir := folderWith(t, "first/other", "", "second/tool", "#!/bin/sh\n")
	t.Setenv("PATH", dir+"/first:"+dir+"/second:"+os.Getenv("PATH"))
	seen := expectInside(t, shell(dir, "tool"))
	if !slices.Contains(seen.Files, File{Path: "tool", By: OnPath}) {
		t.Errorf("these count: %v", seen.Files)
	}
}

func TestOnlyRuntimesAndTheLibrariesOfCoreUtilitiesAreExempt(t *testing.T) {
	keyedLibraries := func(words ...string) (names []string) {
		for _, file := range run(t, Program{Words: words, Dir: t.TempDir()}).Files {
			if name, _, isLibrary := strings.Cut(filepath.Base(file.Path), ".so"); isLibrary && !file.System && file.By == Content {
				names = append(names, name)
			}
		}
		return names
	}
	if names := keyedLibraries("bash", "-c", "echo a | grep a"); len(names) > 0 {
		t.Errorf("for bash and grep, these count: %q", names)
	}
	names := keyedLibraries(testkit.Program(t, "git"), "--version")
	if !slices.Contains(names, "libz") || slices.Contains(names, "libc") {
		t.Errorf("for git, these count: %q", names)
	}
}

func TestSeenGrowsWhileTheProgramRuns(t *testing.T) {
	if why := observe.Refusal(); why != "" {
		t.Skip(why)
	}
	dir := folderWith(t, "early", "", "late", "")
	p := shell(dir, `cat early; echo; read go; cat late; echo; read go`)
	theirInput, input, err := os.Pipe()
	output, theirOutput, err2 := os.Pipe()
	cmd := p.Command()
	cmd.Stdin, cmd.Stdout = theirInput, theirOutput
	running, err3 := p.Start(cmd)
	if err := errors.Join(err, err2, err3, theirInput.Close(), theirOutput.Close()); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _, _ = input.Close(), output.Close(), running.Wait() }()
	var calls int64
	for _, wantLate := range []bool{false, true} {
		if _, err := output.Read(make([]byte, 1)); err != nil {
			t.Fatal(err)
		}
		files := running.Seen().Files
		if !slices.Contains(files, File{Path: dir + "/early"}) || slices.Contains(files, File{Path: dir + "/late"}) != wantLate || running.Calls() <= calls {
			t.Errorf("after %d calls, these count: %v", running.Calls(), files)
		}
		calls = running.Calls()
		_, _ = input.WriteString("\n")
	}
}

func TestRunEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	p := shell(t.TempDir(), "echo; sleep 600")
	p.Stdout = writerFunc(cancel)
	if _, err := p.Run(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("Run returned %v", err)
	}
}

type writerFunc func()

func (f writerFunc) Write(data []byte) (int, error) { f(); return len(data), nil }

func TestVariables(t *testing.T) {
	for _, name := range []string{"ASKED_FOR", "IN_WORDS", "IN_SCRIPT", "IN_COMMENT", "MAKEFLAGS", "CUDA_DEVICE", "OVERRIDDEN"} {
		t.Setenv(name, "ours")
	}
	passed := Wanted([]string{"ASKED_*"}, []string{"$IN_WORDS", "IN_SCRIPT_TOO"}, []Script{{Text: "# $IN_COMMENT\necho $IN_SCRIPT $MAKEFLAGS $CUDA_DEVICE $OVERRIDDEN"}})
	if names := slices.Sorted(maps.Keys(passed)); !slices.Equal(names, []string{"ASKED_FOR", "IN_SCRIPT", "IN_WORDS", "OVERRIDDEN"}) {
		t.Errorf("these are keyed: %q", names)
	}
	var said strings.Builder
	p := shell(t.TempDir(), `echo $IN_SCRIPT,$IN_COMMENT,$MAKEFLAGS,$CUDA_DEVICE,$OVERRIDDEN`)
	p.Passed, p.Env, p.Stdout, p.Unwatched = passed, []string{"OVERRIDDEN=theirs"}, &said, true
	run(t, p)
	if said.String() != "ours,,,ours,theirs\n" {
		t.Errorf("the program got %q", said.String())
	}
}

func TestScriptsAndProgramsAreFollowed(t *testing.T) {
	const compiled = "\x7fELF"
	dir := folderWith(t,
		"run", "#!/bin/sh\n. \"$(dirname \"$0\")/lib.sh\"\npython3x tools/train.py\n# commented\n\"$HERE/bin/engine\" | sort",
		"lib.sh", "nice -n 5 onpath data.pgn; echo unused", "tools/train.py", "import helper\nunused = 1", "tools/helper.py", "", "tools/other.py", "",
		"bin/engine", compiled, "path/onpath", compiled, "path/commented", compiled, "path/unused", compiled, "data.pgn", "1. e4")
	t.Setenv("PATH", dir+"/path:"+os.Getenv("PATH"))
	words := []string{"./run", "data.pgn"}
	scripts := FindScripts(dir, words)
	var names []string
	for _, script := range scripts {
		names = append(names, strings.TrimPrefix(script.Path, dir+"/"))
	}
	if want := []string{"run", "lib.sh", "tools/train.py", "tools/helper.py"}; !slices.Equal(names, want) {
		t.Errorf("the scripts are %q, want %q", names, want)
	}
	if got, want := FindPrograms(dir, words, scripts), []string{dir + "/bin/engine", dir + "/path/onpath"}; !slices.Equal(got, want) {
		t.Errorf("the programs are %q, want %q", got, want)
	}
}

func TestMentioned(t *testing.T) {
	names := []string{"ELO", "MIN_ELO", "SEED", "WORK"}
	for program, want := range map[string][]string{
		"MZ\x00SEED\x00NETWORK\x00":    {"SEED"},
		"MZGODEBUGMIN_ELOinvalid":      {"MIN_ELO"},
		"MZ\x93ELO\xf1":                nil,
		"a text that mentions MIN_ELO": nil,
	} {
		if got := Mentioned([]byte(program), names); !slices.Equal(got, want) {
			t.Errorf("%q mentions %q, want %q", program, got, want)
		}
	}
	for name, want := range map[string]bool{"MIN_ELO": true, "CI": false, "name": false, "DISPLAY": false, "HOME": false, "PYTHONPATH": false} {
		t.Setenv(name, "set")
		if slices.Contains(Mentionable(), name) != want {
			t.Errorf("%s can be mentioned: %t", name, !want)
		}
	}
}
