package experiment

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

// recordText lays a record out as Kingmaker does, with a long second part.
func recordText(s Summary) string {
	s.Version = Version
	text, _ := json.MarshalIndent(s, "", "  ")
	return strings.TrimSuffix(string(text), "\n}") + "," + rerunField + "\n    \"config\": \"" + strings.Repeat("x", 10_000) + "\"\n  }\n}\n"
}

func folderOf(t testing.TB, files map[string]string) (root string, names []string) {
	root = t.TempDir()
	if err := os.Mkdir(filepath.Join(root, Folder), 0o777); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(root, Folder, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	names, err := Names(root)
	if err != nil {
		t.Fatal(err)
	}
	return root, names
}

func TestARecordReadsTheSameHoweverItWasSaved(t *testing.T) {
	whole := recordText(Summary{ID: "abcd", Target: "gate", Note: "a\n  \"rerun\": {"})
	for name, text := range map[string]string{
		"as written":       whole,
		"with CRLF":        strings.ReplaceAll(whole, "\n", "\r\n"),
		"with a mark":      "\ufeff" + whole,
		"without last LF":  strings.TrimSpace(whole),
		"indented by tabs": strings.ReplaceAll(whole, "\n  ", "\n\t"),
	} {
		results, problems := Read(folderOf(t, map[string]string{"a.json": text, "README.md": "notes"}))
		if len(problems) > 0 || len(results) != 1 || results[0].Note != "a\n  \"rerun\": {" {
			t.Errorf("%s, it gives %v and %v", name, results, problems)
		}
	}
}

func TestEveryCutOfARecordIsNamedAndHidesNoOther(t *testing.T) {
	whole := recordText(Summary{ID: "abcd", Target: "gate"})
	files := map[string]string{"whole.json": whole}
	for size := 0; size < len(whole)-1; size++ {
		if size < 400 || size > len(whole)-20 {
			files[fmt.Sprintf("cut-%d.json", size)] = whole[:size]
		}
	}
	results, problems := Read(folderOf(t, files))
	if len(results) != 1 || len(results[0].Files) != 1 || len(problems) != len(files)-1 || !strings.Contains(problems[0].Error(), "experiments/cut-0.json") {
		t.Errorf("of %d files, it reads %v and names %d", len(files), results, len(problems))
	}
}

func TestRowsListOnlyTheSettingsThatTellThemApart(t *testing.T) {
	got := Differences([]Summary{
		{Target: "gate", Settings: map[string]string{"pairs": "80", "nodes": "5"}},
		{Target: "gate:ltc", Settings: map[string]string{"nodes": "5"}},
		{Target: "net", Settings: map[string]string{"hidden": "8"}},
	})
	if want := [][]string{{"pairs=80"}, nil, nil}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func match(candidate, baseline Engine, elo, halfWidth float64) Summary {
	candidate.Role, baseline.Role = "candidate", "baseline"
	return Summary{Engines: []Engine{candidate, baseline}, Headline: Headline{Figures: map[string]float64{"elo": elo, "elo_error": halfWidth}}}
}

func TestCommitsAreRatedByEveryMatchThatLinksThem(t *testing.T) {
	commit := func(n int64) Engine { return Engine{Name: "mine", Commit: fmt.Sprint(n), Committed: time.Unix(n, 0)} }
	uncommitted, reference := commit(3), Engine{Name: "stockfish"}
	uncommitted.Changes = "f"
	got := Progress([]Summary{
		match(uncommitted, commit(3), 500, 1),
		match(commit(4), reference, -90, 4), match(commit(1), reference, -100, 3),
		match(commit(3), commit(1), 36, 6), match(commit(3), commit(2), 20, 6),
		match(commit(1), commit(2), -99, 50), // The next one has these games too.
		match(commit(2), commit(1), 10, 6),
		match(commit(9), commit(8), 5, 5),
	})
	// The triangle's three matches disagree by 6 Elo, which they share equally.
	want := [][2]float64{{0, 0}, {12, math.Sqrt(24)}, {34, math.Sqrt(24)}, {10, 5}}
	if len(got) != len(want) {
		t.Fatalf("it rates %v", got)
	}
	for i, rating := range got {
		if rating.Engine.Commit != fmt.Sprint(i+1) || math.Abs(rating.Elo-want[i][0]) > 1e-9 || math.Abs(rating.Error-want[i][1]) > 1e-9 {
			t.Errorf("rating %d is %v, and should be %v", i, rating, want[i])
		}
	}
}

func BenchmarkReading5000Records(b *testing.B) {
	files := map[string]string{}
	for i := range 5000 {
		s := match(Engine{Name: "mine", Commit: strings.Repeat("a", 40), Subject: "Weigh pawns more"}, Engine{Name: "mine"}, 1, 2)
		s.ID, s.Target = fmt.Sprint(i), "gate"
		files[s.ID+Suffix] = recordText(s)
	}
	root, names := folderOf(b, files)
	for b.Loop() {
		Read(root, names)
	}
}
