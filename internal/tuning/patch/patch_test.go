package patch_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kingmaker/kingmaker/internal/testing/testkit"
	"github.com/kingmaker/kingmaker/internal/tuning/patch"
)

func apply(diff, text string) (string, error) {
	files, err := patch.Parse(diff)
	if err != nil {
		return "", err
	}
	return files[0].Apply(text)
}

func TestApplyAndPatchBothUndoDiff(t *testing.T) {
	program, file := testkit.Program(t, "patch"), filepath.Join(t.TempDir(), "my eval.c")
	rapid.Check(t, func(t *rapid.T) {
		var before, after []string
		lines := rapid.SliceOfN(rapid.SampledFrom([]string{"", "0, 0,", "-- a/x", "@@", "\\"}), 1, 30).Draw(t, "lines")
		surely := rapid.IntRange(0, len(lines)-1).Draw(t, "surely")
		for i, line := range lines {
			if changes := i == surely || rapid.IntRange(0, 7).Draw(t, "changes") == 7; changes {
				before, after = append(before, line+"1"), append(after, fmt.Sprint(line, i+2))
			} else {
				before, after = append(before, line), append(after, line)
			}
		}
		newline := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline")
		old, want := strings.Join(before, newline), strings.Join(after, newline)
		diff := patch.Diff("my eval.c", old, want)
		if got, err := apply(diff, old); got != want {
			t.Fatalf("Apply gave %q, %v, for\n%s", got, err, diff)
		}
		cmd := exec.Command(program, "-p1", "--fuzz=0")
		cmd.Dir, cmd.Stdin = filepath.Dir(file), strings.NewReader(diff)
		err := os.WriteFile(file, []byte(old), 0o666)
		out, failure := cmd.CombinedOutput()
		if got, _ := os.ReadFile(file); string(got) != want || errors.Join(err, failure) != nil {
			t.Fatalf("patch gave %q, and said %s, for\n%s", got, out, diff)
		}
	})
}

func TestApplyToAnEditedText(t *testing.T) {
	const before = "int A[] = {\n0, 0,\n};\nint B[] = {\n0, 0,\n};\n"
	after := strings.Replace(before, "B[] = {\n0, 0", "B[] = {\n1, 2", 1)
	diff := patch.Diff("a.c", before, after)
	for _, edit := range [][2]string{{"int A", "// one\n// two\n// three\nint A"}, {"int B", "short B"}} {
		if got, err := apply(diff, strings.Replace(before, edit[0], edit[1], 1)); got != strings.Replace(after, edit[0], edit[1], 1) {
			t.Errorf("with %q it gave %q, %v", edit[1], got, err)
		}
	}
	if _, err := apply(diff, strings.Replace(after, "1, 2", "0, 5", 1)); err == nil || !strings.Contains(err.Error(), "a.c:5 has changed") {
		t.Errorf("a changed line gave %v", err)
	}
	if _, err := apply(diff, after); !errors.Is(err, patch.ErrApplied) {
		t.Errorf("applying it again gave %v", err)
	}
	if _, err := patch.Parse(strings.ReplaceAll(diff, "/a.c", "/../a.c")); err == nil {
		t.Error("a file outside the folder was accepted")
	}
}
