package main

// This file checks the code for a system on which it cannot be run here.

import (
	"cmp"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/sys/code"
)

type packageFinder func(path string) *types.Package

func (find packageFinder) Import(path string) (*types.Package, error) { return find(path), nil }

// checkTypes takes every package and its libraries through the compiler's type checker, in a tenth of the time of a build.
func checkTypes(t *testing.T, platform string) {
	system, arch, _ := strings.Cut(platform, "/")
	list := json.NewDecoder(strings.NewReader(output(t, "env", "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch,
		"go", "list", "-deps", "-json=ImportPath,Dir,GoFiles,ImportMap,Standard", "./...")))
	positions, checked := token.NewFileSet(), map[string]*types.Package{"unsafe": types.Unsafe}
	for list.More() { // Each package comes after those that it imports.
		var p struct {
			ImportPath, Dir string
			GoFiles         []string
			ImportMap       map[string]string
			Standard        bool
		}
		if err := list.Decode(&p); err != nil {
			t.Fatal(err)
		}
		if checked[p.ImportPath] != nil {
			continue
		}
		var files []*ast.File
		for _, name := range p.GoFiles {
			file, err := parser.ParseFile(positions, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			files = append(files, file)
		}
		config := types.Config{
			IgnoreFuncBodies: p.Standard, Sizes: types.SizesFor("gc", arch), Error: func(err error) { t.Error(err) },
			Importer: packageFinder(func(path string) *types.Package { return checked[cmp.Or(p.ImportMap[path], path)] }),
		}
		checked[p.ImportPath], _ = config.Check(p.ImportPath, positions, files, nil) // Error has reported each.
	}
	if checked[code.Module] == nil {
		t.Error("Kingmaker itself was not listed")
	}
}
