package manifest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// auditAllocations audits a stage with n outputs in one folder, and n sources in another that have all changed.
func auditAllocations(t *testing.T, n int) float64 {
	root := t.TempDir()
	write := func(name string, data []byte) {
		file := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, data, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	m := &Manifest{Version: Version, Stage: "split", Declared: []Declared{{Name: "parts", Path: "out/parts", Folder: true}}}
	for i := range n {
		source, part := fmt.Sprint("games/", i), fmt.Sprint("out/parts/", i)
		write(source, []byte("changed"))
		write(part, []byte(part))
		m.Inputs = append(m.Inputs, Input{Role: "data", File: File{Path: source, Digest: digest.OfString(source)}})
		m.Outputs = append(m.Outputs, Output{Name: fmt.Sprint("parts/", i), File: File{Path: part, Digest: digest.OfString(part)}})
	}
	m.Key = m.ComputeKey()
	text, err := m.Encode()
	if err != nil {
		t.Fatal(err)
	}
	write("out/parts"+Suffix, text)
	return testing.AllocsPerRun(1, func() {
		findings, err := (&Chain{Root: root}).Audit(t.Context(), Audit{}, filepath.Join(root, "out"))
		verdicts := map[Verdict]int{}
		for _, finding := range findings {
			verdicts[finding.Verdict]++
		}
		if err != nil || len(findings) != 2*n || verdicts[Modified] != n || verdicts[Stale] != n {
			t.Fatalf("%d sources and outputs gave %v, %v", n, verdicts, err)
		}
	})
}

// Allocations stand for time, which a busy machine would blur.
func TestAuditGrowsNoFasterThanItsFiles(t *testing.T) {
	few, many := auditAllocations(t, 30), auditAllocations(t, 300)
	if many > 12*few {
		t.Errorf("ten times the files took %.0f times the allocations", many/few)
	}
}
