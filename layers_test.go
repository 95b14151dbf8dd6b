package main

// This test holds every import to one downward order.

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/sys/code"
)

// layers lists the groups of packages from the top. A package belongs to the longest entry that its folder starts with.
var layers = strings.Fields(`
	targets targets/internal/cli targets/internal/commands targets/internal/declare targets/internal/scaffold targets/internal/show targets/internal/call
	targets/internal/record targets/internal/engineconfig targets/internal/plan targets/internal
	recipes recipes/internal engine artifacts artifacts/internal internal/lineage manifest
	internal internal/sample internal/tuning internal/net internal/results internal/engineio internal/data
	internal/chess internal/recipe internal/settings internal/sys`)

// unaware lists, for a layer, the lower ones that it must not reach even through others.
var unaware = map[string][]string{
	"artifacts":          {"internal/sample", "internal/tuning", "internal/net", "internal/results", "internal/engineio", "internal/data", "internal/chess"},
	"artifacts/internal": {"internal/chess"},
	"manifest":           {"internal/chess", "internal/recipe"},
	"recipes":            {"artifacts"},
	"recipes/internal":   {"artifacts"},
	"engine":             {"artifacts"},
}

// convertsGames is the one part of the graph that knows chess, since it reads the games of earlier releases.
const convertsGames = "artifacts/internal/migrate"

func layerOf(folder string) (found string) {
	for _, layer := range layers {
		if strings.HasPrefix(folder+"/", layer+"/") && len(layer) > len(found) {
			found = layer
		}
	}
	return found
}

func servesTests(folder string) bool {
	return strings.HasPrefix(folder, "internal/testing/") || strings.HasSuffix(folder, "test")
}

func TestImportsPointDown(t *testing.T) {
	imports := map[string][]string{}
	for line := range strings.Lines(output(t, "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")) {
		var folders []string
		for importPath := range strings.FieldsSeq(line) {
			if folder, ours := strings.CutPrefix(importPath, code.Module+"/"); ours {
				folders = append(folders, folder)
			}
		}
		if !strings.HasPrefix(line, code.Module+" ") && !servesTests(folders[0]) {
			imports[folders[0]] = folders[1:]
		}
	}
	for folder := range imports {
		folders := []string{folder}
		for i := 0; i < len(folders); i++ {
			for _, next := range imports[folders[i]] {
				if !slices.Contains(folders, next) && (i == 0 || folders[i] != convertsGames) {
					folders = append(folders, next)
				}
			}
		}
		from := layerOf(folders[0])
		if from == "" || from == "internal" && folders[0] != from {
			t.Errorf("%s is in no group; move it into one, or give the new group its place", folders[0])
		}
		for _, reached := range folders[1:] {
			switch to := layerOf(reached); {
			case servesTests(reached):
				t.Errorf("%s reaches %s, which is for tests", folders[0], reached)
			case slices.Index(layers, to) < slices.Index(layers, from):
				t.Errorf("%s reaches %s, which lies above it", folders[0], reached)
			case slices.Contains(unaware[from], to) && folder != convertsGames:
				t.Errorf("%s reaches %s, of which it must know nothing", folders[0], reached)
			}
		}
	}
}

func TestTopFoldersStaySmall(t *testing.T) {
	files, _ := filepath.Glob("targets/*.go")
	files = slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") })
	if len(files) > 8 {
		t.Errorf("targets holds %v; most belong in one of its internal packages", files)
	}
	entries, err := os.ReadDir("internal")
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return !e.IsDir() })
	if err != nil || len(entries) > 14 {
		t.Errorf("internal holds %v (%v); a new package belongs in a group", entries, err)
	}
}

// graphParts lists the packages in artifacts/internal from the top.
var graphParts = strings.Fields(`
	replay executor publish output collect migrate sharedcache
	answers input record observed workspace store filehash remote slurm`)

func TestTheGraphsPartsImportOneWay(t *testing.T) {
	const prefix = code.Module + "/artifacts/internal/"
	for line := range strings.Lines(output(t, "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./artifacts/internal/...")) {
		paths := strings.Fields(line)
		part := strings.TrimPrefix(paths[0], prefix)
		rank := slices.Index(graphParts, part)
		if rank < 0 && !servesTests(part) {
			t.Errorf("artifacts/internal/%s has no place in the list", part)
		}
		for _, imported := range paths[1:] {
			if other, inner := strings.CutPrefix(imported, prefix); inner && slices.Index(graphParts, other) < rank {
				t.Errorf("%s imports %s, which lies above it", part, other)
			}
		}
	}
}

func TestTheGraphItselfStaysSmall(t *testing.T) {
	const mostLines = 4000
	files, _ := filepath.Glob("artifacts/*.go")
	lines := 0
	for _, name := range files {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if !strings.HasSuffix(name, "_test.go") {
			lines += strings.Count(string(text), "\n")
		}
	}
	if lines == 0 || lines > mostLines {
		t.Errorf("artifacts has %d lines, and should have at most %d; the rest belongs in its inner packages", lines, mostLines)
	}
}
