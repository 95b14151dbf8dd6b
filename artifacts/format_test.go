package artifacts

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/kingmaker/kingmaker/manifest"
)

// Each folder in testdata is a workspace as a release wrote it, by `kingmaker fens --pgn a.pgn`.
// They must never be changed: a new format adds a folder.
func TestEarlierFormatsOpen(t *testing.T) {
	dirs, _ := filepath.Glob("testdata/format-*")
	if len(dirs) < manifest.Version {
		t.Fatalf("there are %d workspaces for %d formats", len(dirs), manifest.Version)
	}
	for _, dir := range dirs {
		w := &Workspace{Root: t.TempDir()}
		if err := os.CopyFS(w.Root, os.DirFS(dir)); err != nil {
			t.Fatal(err)
		}
		chain := manifest.Chain{Root: w.Root}
		findings, err := chain.Audit(t.Context(), manifest.Audit{}, w.Abs("out"))
		if err != nil || len(findings) != 4 {
			t.Fatalf("%s: the audit gives %v and %v", dir, findings, err)
		}
		for _, finding := range findings {
			if finding.Verdict != manifest.OK {
				t.Errorf("%s: %v", dir, finding)
			}
		}
		if freed, err := w.Collect(t.Context(), Limits{Size: 0, Age: -1}); err != nil || freed.Removed != 0 || freed.Needed == 0 {
			t.Errorf("%s: gc does not know all that is stored as needed: %+v, %v", dir, freed, err)
		}
		builds := w.History("fens")
		if len(builds) != 1 {
			t.Fatalf("%s: the log has %d builds", dir, len(builds))
		}
		want, _ := os.ReadFile(w.Abs("out/training/fens.txt"))
		if got, err := w.ReadStored(builds[0].Manifest, builds[0].Manifest.Outputs[0].Name); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: the store gives %q and %v", dir, got, err)
		}
	}
}
