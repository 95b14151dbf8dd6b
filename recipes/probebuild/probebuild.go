// Package probebuild builds the engine that a tuner starts with other values.
//
// In general each list of values takes a build of the patched sources. C and C++ have a short cut: one
// build from rewritten sources, which reads its values as it starts. This recipe tries that, and falls back.
//
// It reads the inputs of a build and the role "parameters". It writes a build's outputs, the output "parameters", which
// says how values are given, and the folder "sources", which holds what any further build needs.
package probebuild

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/engine/build"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/recipe/filecopy"
	"github.com/kingmaker/kingmaker/internal/tuning/constants"
	"github.com/kingmaker/kingmaker/internal/tuning/lexer"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
	"github.com/kingmaker/kingmaker/recipes/internal/tunable"
)

// Params are those of the engine's own build.
type Params struct {
	Build build.Params `key:",inline"`
	// Secret names the settings that must not be stored, beyond the usual ones.
	Secret []string `hash:"-"`
}

// Recipe builds the probe.
var Recipe = recipe.New("probebuild", run)

func run(ctx context.Context, job recipe.Job, p Params) error {
	set, err := tunable.Load(job)
	if err != nil {
		return err
	}
	// A build may need files that git ignores, and so may each later one.
	var borrowed []recipe.File
	p.Build.Borrowed = func(file recipe.File) { borrowed = append(borrowed, file) }
	narrowed, err := tryShortCut(ctx, job, p.Build, set)
	if err != nil {
		return err
	}
	if narrowed != nil {
		set = narrowed
	} else {
		set.Rebuilt = true
		err = buildCheaply(ctx, job, p, set)
	}
	// Only the ordinary build is watched, and can find which of those files are lacking.
	if err != nil && build.Recipe.With("", p.Build).Run(ctx, job) == nil && len(borrowed) > 0 {
		err = nil
	}
	if err != nil {
		return err
	}
	set.Build, err = json.Marshal(p.Build.Rebuild(p.Secret))
	for _, file := range append(allSources(job), borrowed...) {
		err = errors.Join(err, filecopy.ToOutput(job, tunable.SourcesRole+"/"+file.Name(), file, false))
	}
	return errors.Join(err, jsonfile.Write(job, tunable.Role, set, jsonfile.Style{}))
}

func allSources(job recipe.Job) []recipe.File {
	return slices.Concat(job.Inputs("sources"), job.Inputs("files"))
}

// tryShortCut builds from rewritten sources, and returns the set that the build reads, or nil if that cannot be done.
// Of constants that nobody named, it leaves out those that the compiler turns out to need, if they are few.
func tryShortCut(ctx context.Context, job recipe.Job, p build.Params, whole *params.Set) (*params.Set, error) {
	const mostAttempts = 6
	sources, err := tunable.ReadSources(job.Inputs("sources"))
	if err != nil {
		return nil, err
	}
	set := *whole
	set.Texts, set.Originals = maps.Clone(whole.Texts), maps.Clone(whole.Originals)
	// Scripts beside an engine in C, such as its tuner's, have constants too.
	set.Keep(func(p params.Parameter) bool { return lexer.LanguageOf(p.File) == lexer.C })
	if !whole.Found && len(set.Parameters) < len(whole.Parameters) {
		return nil, nil
	}
	program := constants.Parse(sources)
	for attempt := 0; attempt < mostAttempts && 2*len(set.Parameters) > len(whole.Parameters); attempt++ {
		set.Renumber()
		err := build.Recipe.With("", p).Run(ctx, rewrittenJob{job, set.ProbeSources(program)})
		if err == nil || ctx.Err() != nil {
			return &set, err
		}
		blamed, before := blame(err.Error(), p.Dir, program), len(set.Parameters)
		set.Keep(func(p params.Parameter) bool { return !blamed[[2]string{p.File, p.Table}] })
		if !whole.Found || len(set.Parameters) == before {
			break
		}
		job.Count("needed_by_the_compiler", int64(before-len(set.Parameters)))
	}
	return nil, nil
}

// blame returns the file and name of each constant on which a line with a compiler's error depends.
func blame(output, dir string, program *constants.Program) map[[2]string]bool {
	blamed := map[[2]string]bool{}
	errorPlace := regexp.MustCompile(`(?m)^\s*(\S+?):(\d+):(?:\d+:)?\s+(?:error|note: in expansion|.*in .constexpr. expansion)`)
	for _, m := range errorPlace.FindAllStringSubmatch(output, -1) {
		line, _ := strconv.Atoi(m[2])
		for _, c := range program.C.Mentioned(strings.TrimPrefix(path.Clean(m[1]), path.Clean(dir)+"/"), line) {
			blamed[[2]string{c.File, c.Name}] = true
		}
	}
	return blamed
}

// A rewrittenJob gives a build other texts for some of its sources.
type rewrittenJob struct {
	recipe.Job
	rewritten []lexer.File
}

func (j rewrittenJob) Inputs(role string) []recipe.File {
	files := slices.Clone(j.Job.Inputs(role))
	for i, file := range files {
		if at := slices.IndexFunc(j.rewritten, func(f lexer.File) bool { return f.Name == file.Name() }); at >= 0 && role == "sources" {
			files[i] = recipe.MemoryFile(file.Name(), []byte(j.rewritten[at].Text))
		}
	}
	return files
}

// buildCheaply writes the engine as the first of many builds makes it, which leaves a tree ready for the rest.
func buildCheaply(ctx context.Context, job recipe.Job, p Params, set *params.Set) error {
	rebuilder, err := build.NewRebuilder(p.Build.Rebuild(p.Secret), allSources(job), job.Scratch)
	if err != nil {
		return err
	}
	defer func() { _ = rebuilder.Close() }() // A tree that is not left is made again.
	program, err := rebuilder.Build(ctx, tunable.ChangedTexts(set, set.Values()))
	if err != nil {
		return err
	}
	for i := 0; i < len(program) && len(p.Build.Beside) > 0; i++ {
		err = errors.Join(err, filecopy.ToOutput(job, "beside/"+program[i].Name(), program[i], false))
	}
	return errors.Join(err, filecopy.ToOutput(job, "binary", program[0], true))
}
