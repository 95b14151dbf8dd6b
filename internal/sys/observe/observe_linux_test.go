package observe

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// traced runs a script in a new folder that holds the files, and returns what it did there by their names.
func traced(t *testing.T, script string, files ...string) (accesses map[string]Access, output string) {
	t.Helper()
	if why := Refusal(); why != "" {
		t.Skip(why)
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	for _, name := range files {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte("#!/bin/sh\n"), 0o777))
	}
	if err != nil {
		t.Fatal(err)
	}
	var said strings.Builder
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &said, &said
	process, watcher, err := Start(cmd, Everything)
	if err != nil {
		t.Fatal(err)
	}
	err = process.Wait()
	trace := watcher.Finish()
	if err != nil || len(trace.Unseen) > 0 {
		t.Fatal(err, trace.Unseen, said.String())
	}
	accesses = map[string]Access{}
	for _, a := range trace.Accesses {
		if name, inside := strings.CutPrefix(a.Real, dir+"/"); inside {
			a.Path, a.Real = "", ""
			accesses[name] = a
		}
	}
	return accesses, strings.TrimSpace(said.String())
}

func TestAccesses(t *testing.T) {
	got, _ := traced(t, `cat read; test -f looked; test -f missing; ./run; echo listed/*; echo > made; cat made
		echo >> appended; echo > overwritten; cat overwritten; mkdir own; echo > own/file
		ln -s deep/er link; cat link/../behind; cd deep; cat relative`,
		"read", "looked", "run", "listed/a", "appended", "overwritten", "deep/er/x", "deep/behind", "deep/relative")
	for name, want := range map[string]Access{
		"read":          {Kind: File, Read: true},
		"looked":        {Kind: File},
		"missing":       {Kind: Absent},
		"run":           {Kind: File, Read: true},
		"listed":        {Kind: Folder, Listed: true},
		"made":          {Kind: Absent, Written: true},
		"appended":      {Kind: File, Written: true},
		"overwritten":   {Kind: File, Written: true},
		"own/file":      {Kind: Absent, Written: true, Own: true},
		"deep/behind":   {Kind: File, Read: true},
		"deep/relative": {Kind: File, Read: true},
	} {
		if found, seen := got[name]; !seen || found != want {
			t.Errorf("%s: seen %t as %+v, want %+v", name, seen, found, want)
		}
	}
}

func TestEndingJobsDoNotUpsetTheShell(t *testing.T) {
	_, missed := traced(t, `missed=0
		for i in $(seq 300); do
			: & : &
			for j in 1 2 3 4 5 6 7 8; do test -f there || missed=$((missed + 1)); done
			wait
		done
		echo $missed`, "there")
	if missed != "0" {
		t.Errorf("the shell missed a file %s times", missed)
	}
}

func TestNoDaemonIsLeft(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip("this test needs setsid")
	}
	_, said := traced(t, `setsid sh -c 'sleep 60 & echo $! > pid.new; mv pid.new pid' > /dev/null 2>&1
		until test -f pid; do sleep 0.01; done; cat pid`)
	pid, err := strconv.Atoi(said)
	if err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if stat, err := os.ReadFile("/proc/" + said + "/stat"); err != nil || strings.Contains(string(stat), ") Z ") {
			return
		}
	}
	t.Errorf("process %d outlived the program", pid)
}

func TestMissingProgram(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	if _, _, err := Start(exec.Command(missing), Everything); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), missing) {
		t.Errorf("the error is %v", err)
	}
}

// BenchmarkLook gives the cost of one reported call.
func BenchmarkLook(b *testing.B) {
	script := `i=0; while test $i -lt ` + strconv.Itoa(b.N) + `; do test -f /bin/sh; i=$((i + 1)); done`
	process, watcher, err := Start(exec.Command("sh", "-c", script), Everything)
	if err == nil {
		err = process.Wait()
		watcher.Finish()
	}
	if err != nil {
		b.Fatal(err)
	}
}
