package manifest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// anyManifest draws from few enough values that two manifests are often equal.
func anyManifest(t *rapid.T) *Manifest {
	word := rapid.SampledFrom([]string{"a", "b"})
	m := &Manifest{Version: Version, Stage: word.Draw(t, "stage"), Section: "s", Code: Code{Parts: rapid.MapOfN(word, word, 0, 1).Draw(t, "code")}}
	m.Params = rapid.MapOfN(rapid.SampledFrom([]string{"s.a", "a"}), rapid.SampledFrom([]Value{`1`, `"<1>"`}), 0, 1).Draw(t, "params")
	for range rapid.IntRange(0, 2).Draw(t, "inputs") {
		file := File{Path: word.Draw(t, "path"), Digest: digest.OfString(word.Draw(t, "content"))}
		m.Inputs = append(m.Inputs, Input{Role: word.Draw(t, "role"), File: file, Key: digest.OfString(word.Draw(t, "key"))})
	}
	m.Key = m.ComputeKey()
	return m
}

func TestKeysDifferExactlyWhenThereIsAnExplanation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := anyManifest(t), anyManifest(t)
		if changes := Changes(a, b); (len(changes) == 0) != (a.Key == b.Key) {
			t.Fatalf("the keys are %v and %v, and the changes %v", a.Key, b.Key, changes)
		}
	})
}

func TestKeySurvivesTheFileAndIgnoresHistory(t *testing.T) {
	file := filepath.Join(t.TempDir(), "m"+Suffix)
	rapid.Check(t, func(t *rapid.T) {
		m := anyManifest(t)
		m.Stage, m.Seconds, m.Kingmaker = "renamed", 3, "v9"
		for i := range m.Inputs {
			m.Inputs[i].Path, m.Inputs[i].Key = "moved", Digest{1}
		}
		text, err := m.Encode()
		if err == nil {
			err = os.WriteFile(file, text, 0o666)
		}
		if err == nil {
			m, err = Read(file)
		}
		if err != nil || m.ComputeKey() != m.Key {
			t.Fatalf("%v\n%s", err, text)
		}
	})
}

func TestReadRefuses(t *testing.T) {
	for text, want := range map[string]string{
		`{"version": 2, "stage": 7}`: "has format version 2, and this Kingmaker reads up to 1; upgrade it",
		`{"version": 1, "stage": "x`: "is not a valid manifest",
		`{}`:                         "names no version",
	} {
		file := filepath.Join(t.TempDir(), "m"+Suffix)
		if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", text, err, want)
		}
	}
}
