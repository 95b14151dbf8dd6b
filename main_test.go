package main

// These tests are of Kingmaker as it is built and installed: by Mage, by go
// install and from an archive. The scripts in testdata run in a clone of the
// working tree, named src, with the built binary on PATH.

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd.Args, err, stderr.String())
	}
	return strings.TrimSpace(string(stdout))
}

func TestBuiltPrograms(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds Kingmaker several times")
	}
	for _, program := range []string{"git", "cc", "make", "tar"} {
		testkit.Program(t, program)
	}
	bin := t.TempDir()
	binary := filepath.Join(bin, "kingmaker")
	output(t, "go", "build", "-o", binary, ".")

	t.Run("same targets", func(t *testing.T) { sameTargets(t, binary) })
	t.Run("promises", func(t *testing.T) { keepsPromises(t, binary) })
	t.Run("docs", func(t *testing.T) { checkDocs(t, binary) })
	// A script has no home folder, from which Go would find these.
	goEnv := map[string]string{}
	if err := json.Unmarshal([]byte(output(t, "go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOFLAGS", "GOPROXY", "GOTOOLCHAIN")), &goEnv); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Condition: func(string) (bool, error) { return testkit.InCI(), nil }, // It is asked only of [ci].
		Cmds:      map[string]func(*testscript.TestScript, bool, []string){"clone": clone, "follow": follow},
		Setup: func(env *testscript.Env) error {
			for name, value := range goEnv {
				env.Setenv(name, value)
			}
			env.Setenv("ROOT", testkit.Root())
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			for _, role := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+role+"_NAME", "test")
				env.Setenv("GIT_"+role+"_EMAIL", "test@example.com")
			}
			return nil
		},
	})
}

// clone makes src a repository whose one commit is the working tree as it is now.
func clone(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("sh", "-c", `git init -q -b main src && cd src &&
		git --work-tree="$ROOT" add -A && git commit -qm clone && git reset -q --hard`))
}

// Mage drops a target with an unsupported signature in silence, so its own list is what counts.
func sameTargets(t *testing.T, binary string) {
	var help struct {
		Targets []struct{ Name string }
	}
	if err := json.Unmarshal([]byte(output(t, binary, "help", "--json")), &help); err != nil {
		t.Fatal(err)
	}
	var inMage []string
	for _, match := range regexp.MustCompile(`(?m)^  (\w+)  `).FindAllStringSubmatch(output(t, "go", "tool", "mage", "-l"), -1) {
		inMage = append(inMage, match[1])
	}
	for _, target := range help.Targets {
		if !slices.Contains(inMage, target.Name) {
			t.Errorf("Mage lacks the target %s", target.Name)
		}
	}
	if len(inMage) != len(help.Targets) {
		t.Errorf("Mage has %d targets and the binary %d", len(inMage), len(help.Targets))
	}
}
