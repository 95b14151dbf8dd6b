//go:build unix

package observed

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kingmaker/kingmaker/artifacts/internal/filehash"
	"github.com/kingmaker/kingmaker/internal/sys/observe"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/manifest"
)

func write(t *testing.T, root, name, text string) {
	t.Helper()
	path := filepath.Join(root, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestEachKindOfRecordSeesOnlyItsOwnChanges(t *testing.T) {
	type edit struct{ name, text string }
	for _, c := range []struct {
		file            runner.File
		harmless, fatal edit
	}{
		{runner.File{Path: "dir/a"}, edit{"dir/a", "12"}, edit{"dir/a", "21"}},
		{runner.File{Path: "dir/a", By: runner.Size}, edit{"dir/a", "21"}, edit{"dir/a", "123"}},
		{runner.File{Path: "dir/b", By: runner.Absence}, edit{"dir/c", ""}, edit{"dir/b", ""}},
		{runner.File{Path: "dir", By: runner.Names}, edit{"dir/a.swp", ""}, edit{"dir/b", ""}},
		{runner.File{Path: "dir", By: runner.Names}, edit{"dir/run.log", ""}, edit{"dir/b", ""}},
		{runner.File{Path: "dir", By: runner.Modules}, edit{"dir/notes.txt", ""}, edit{"dir/pkg/__init__.py", ""}},
		{runner.File{Path: "dir", By: runner.Sizes}, edit{"dir/a", "21"}, edit{"dir/a", "123"}},
	} {
		checker := Checker{Root: t.TempDir(), Hashes: filehash.Load(nil), Ignore: []string{"*.log"}}
		write(t, checker.Root, "dir/a", "12")
		record := checker.Record(t.Context(), runner.Seen{Files: []runner.File{c.file}})
		for i, e := range []edit{c.harmless, c.fatal} {
			write(t, checker.Root, e.name, e.text)
			if holds := Same(record, checker.Recheck(t.Context(), record)); holds != (i == 0) {
				t.Errorf("%+v holds after %v: %t", c.file, e, holds)
			}
		}
	}
}

func TestPathsAreNamedSoThatAWorkspaceCanMove(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	scope := Scope{Root: "/home/me/ws", Own: []string{"/home/me/ws/out"}}
	scope.Declare("../src/eval.c", "/home/me/src/eval.c")
	seen := runner.Seen{Literal: []string{"/home/me/ws/pinned"}}
	for _, path := range []string{"ws/a", "ws/out/b", "ws/pinned/c", "src/eval.c", "src/eval.h", "other"} {
		seen.Add(runner.File{Path: "/home/me/" + path})
	}
	var names []string
	for _, file := range scope.Undeclared(seen).Files {
		names = append(names, file.Path)
	}
	if want := []string{"../src/eval.h", "a", "~/other", "~/ws/pinned/c"}; !slices.Equal(names, want) {
		t.Errorf("the names are %q, want %q", names, want)
	}
}

// play runs a script as one of the engine's processes.
func play(t *testing.T, e *Engine, script string) {
	t.Helper()
	if why := observe.Refusal(); why != "" {
		t.Skip(why)
	}
	p := runner.Program{Words: []string{"sh", "-c", script}, Dir: e.Scope.Root, ManyProcesses: true}
	running, err := p.Start(p.Command())
	if err != nil {
		t.Fatal(err)
	}
	e.Watch(running)
	if err := running.Wait(); err != nil {
		t.Fatal(err)
	}
}

func TestAnEngineGathersWhatItsTrialDidNotOpen(t *testing.T) {
	setup := Setup{Scope: Scope{Root: t.TempDir()}, Ignore: []string{"ignored", "unused"}, Locations: []string{"."}}
	setup.Trial.Observed.Files = []manifest.ObservedFile{{Path: "tried"}, {Path: "tables", By: string(runner.Sizes)}}
	for _, name := range []string{"tried", "late", "ignored", "tables/KQvK.rtbw"} {
		write(t, setup.Scope.Root, name, "1")
	}
	fresh := func(s Setup) Engines { return Engines{NewEngine(t.Context(), s, filehash.Load(nil))} }
	engines := fresh(setup)
	play(t, engines[0], `: < tried; : < tables/KQvK.rtbw; test -f tables/KRvK.rtbw; echo > made`)
	play(t, engines[0], `: < made`)
	if reads := engines.Reads(); reads != nil {
		t.Fatalf("with nothing new opened, the record is %+v", reads)
	}
	play(t, engines[0], `: < late; : < ignored`)
	reads := engines.Reads()

	moved, ignoringLess := setup, setup
	moved.Locations, ignoringLess.Ignore = []string{"elsewhere"}, nil
	write(t, setup.Scope.Root, "ignored", "2")
	for name, c := range map[string]struct {
		setup Setup
		holds bool
	}{"as it was": {setup, true}, "moved": {moved, false}, "ignoring less": {ignoringLess, false}} {
		if _, holds := fresh(c.setup).Check(reads); holds != c.holds {
			t.Errorf("%s, the record holds: %t", name, holds)
		}
	}

	// A result that is made after an edit holds for neither content.
	write(t, setup.Scope.Root, "late", "2")
	during := engines.Reads()
	for _, text := range []string{"2", "1"} {
		write(t, setup.Scope.Root, "late", text)
		_, before := fresh(setup).Check(reads)
		if _, after := fresh(setup).Check(during); before != (text == "1") || after {
			t.Errorf("with %s in the file, the result from before the edit holds: %t, and that from after it: %t", text, before, after)
		}
	}
}
