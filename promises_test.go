package main

// This test holds every release to what the manual, help and config of the earlier ones showed.

import (
	"encoding/json"
	"flag"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/sys/code"
)

// released has a line for each thing that a release has offered. It may only grow.
const released = "testdata/promises/released.txt"

var release = flag.String("release", "", "add what the checkout in this `folder` offers to "+released)

func keepsPromises(t *testing.T, binary string) {
	text, err := os.ReadFile(released)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	if *release != "" {
		theirs := filepath.Join(t.TempDir(), "kingmaker")
		output(t, "go", "build", "-C", *release, "-o", theirs, ".")
		promised = slices.Compact(slices.Sorted(slices.Values(append(promised, offered(t, *release, theirs)...))))
		if err := os.WriteFile(released, []byte(strings.Join(promised, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if len(promised) < 1000 {
		t.Fatalf("%s has only %d lines", released, len(promised))
	}
	now := offered(t, ".", binary)
	for _, promise := range promised {
		if !slices.Contains(now, promise) {
			t.Errorf("a release offered this, and it is gone: %s", promise)
		}
	}
}

func offered(t *testing.T, checkout, binary string) []string {
	return slices.Concat(commandLine(t, binary), mageFlags(t, checkout), goNames(t, checkout))
}

func commandLine(t *testing.T, binary string) (lines []string) {
	var said struct {
		Targets []struct {
			Name           string
			Aliases, Flags []string
		}
		Keys []struct{ Key string }
	}
	for _, command := range []string{"help", "config"} {
		if err := json.Unmarshal([]byte(output(t, binary, command, "--json", "-C", t.TempDir())), &said); err != nil {
			t.Fatal(err)
		}
	}
	for _, target := range said.Targets {
		for _, name := range append(target.Aliases, target.Name) {
			lines = append(lines, "target "+name)
		}
		for _, name := range target.Flags {
			lines = append(lines, "flag "+target.Name+" --"+name)
		}
	}
	for _, match := range regexp.MustCompile(`(?m)^  (--[\w-]+)`).FindAllStringSubmatch(output(t, binary, "help"), -1) {
		lines = append(lines, "flag "+match[1])
	}
	for _, entry := range said.Keys {
		lines = append(lines, "key "+entry.Key)
	}
	return lines
}

func mageFlags(t *testing.T, checkout string) (lines []string) {
	magefiles, _ := filepath.Glob(filepath.Join(checkout, "magefile*.go"))
	for _, name := range magefiles {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			function, ok := declaration.(*ast.FuncDecl)
			if !ok || !function.Name.IsExported() {
				continue
			}
			for _, field := range function.Type.Params.List {
				for _, flag := range field.Names {
					lines = append(lines, strings.ToLower("mage "+function.Name.Name+" -"+flag.Name))
				}
			}
		}
	}
	return lines
}

// goNames lists the Go API that the manual gives, with its types.
func goNames(t *testing.T, checkout string) (lines []string) {
	compiled := map[string]string{}
	for line := range strings.Lines(output(t, "go", "list", "-C", checkout, "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}", "./targets")) {
		importPath, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		compiled[importPath] = file
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(importPath string) (io.ReadCloser, error) { return os.Open(compiled[importPath]) })
	for _, folder := range []string{"targets", "manifest"} {
		pkg, err := packages.Import(code.Module + "/" + folder)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				lines = append(lines, describe("go "+folder+"."+name, object)...)
			}
		}
	}
	return lines
}

func isInternal(importPath string) bool { return strings.Contains(importPath+"/", "/internal/") }

var internalType = regexp.MustCompile(`internal\.\w+`)

// describe follows fields into internal types, which users can reach but not name, and which may therefore move.
func describe(name string, object types.Object) (lines []string) {
	if _, isType := object.(*types.TypeName); isType {
		lines = append(lines, name+" type")
	} else {
		text := types.TypeString(unnamed(object.Type()), func(pkg *types.Package) string {
			if isInternal(pkg.Path()) {
				return "internal"
			}
			return pkg.Name()
		})
		lines = append(lines, fmt.Sprint(name, " ", internalType.ReplaceAllString(text, "internal")))
		if named, ok := types.Unalias(object.Type()).(*types.Named); !ok || named.Obj().Pkg() == nil || !isInternal(named.Obj().Pkg().Path()) {
			return lines
		}
	}
	if fields, ok := object.Type().Underlying().(*types.Struct); ok {
		for field := range fields.Fields() {
			if field.Exported() {
				lines = append(lines, describe(name+"."+field.Name(), field)...)
			}
		}
	}
	if _, isType := object.(*types.TypeName); isType {
		for _, receiver := range []types.Type{object.Type(), types.NewPointer(object.Type())} {
			for method := range types.NewMethodSet(receiver).Methods() {
				if method.Obj().Exported() {
					lines = append(lines, describe(name+"."+method.Obj().Name(), method.Obj())...)
				}
			}
		}
	}
	return lines
}

// unnamed drops the names of a function's parameters and results, which no caller sees.
func unnamed(t types.Type) types.Type {
	signature, ok := t.(*types.Signature)
	if !ok || signature.TypeParams().Len() > 0 {
		return t
	}
	bare := func(list *types.Tuple) *types.Tuple {
		var vars []*types.Var
		for v := range list.Variables() {
			vars = append(vars, types.NewParam(token.NoPos, nil, "", unnamed(v.Type())))
		}
		return types.NewTuple(vars...)
	}
	return types.NewSignatureType(nil, nil, nil, bare(signature.Params()), bare(signature.Results()), signature.Variadic())
}
