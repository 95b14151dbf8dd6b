package engineconfig

// This file finds the files that an engine is given or that its settings name,
// so that their content enters keys and their paths do not.

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/net/nnue"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
	"github.com/kingmaker/kingmaker/internal/sys/suggest"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// A supply gathers the files of one engine for one stage.
type supply struct {
	d      *plan.Declaration
	e      Engine
	use    Use
	inputs []artifacts.Input
	// leavesOutSecrets is for a stage that would keep the files among its outputs.
	leavesOutSecrets bool
}

func newSupply(d *plan.Declaration, e Engine, use Use) *supply {
	return &supply{d: d, e: e, use: use}
}

func (s *supply) fail(key string, err error) { s.d.Fail(keyError(s.d.Plan, s.e.name, key, err)) }

// builtIn reports whether a file goes into the build tree, and not to the running engine.
func (e Engine) builtIn(f givenFile) bool {
	return e.Path == "" && f.Option == "" && f.At != "run"
}

func (e Engine) besideAtRun(f givenFile) bool { return !e.builtIn(f) && f.Option == "" }

// isNamed reports whether an engine is told a file's path, and so does not look for it beside itself.
func isNamed(in artifacts.Input) bool { return strings.HasPrefix(in.Name, engineio.NamedDir+"/") }

// embedsNet reports whether a net that the engine is given goes into its build.
func (e Engine) embedsNet() bool {
	byFlag := slices.ContainsFunc(e.evalFiles(), e.isNet) || len(e.evalFiles()) > 0 && len(e.nets()) == 0
	return byFlag || slices.ContainsFunc(e.Files, func(f givenFile) bool { return e.builtIn(f) && e.isNet(f.From) })
}

// takesNetAsEvalFile reports whether its table names no other way to give it a net than the usual option.
func (e Engine) takesNetAsEvalFile() bool { return len(e.nets()) == 0 && !e.embedsNet() }

// nets lists what the engine takes from such targets.
func (e Engine) nets() []string {
	refs := e.evalFiles()
	for _, f := range e.Files {
		refs = append(refs, f.From)
	}
	for _, name := range slices.Sorted(maps.Keys(e.Options)) {
		refs = append(refs, e.Options[name])
	}
	return slices.DeleteFunc(refs, func(ref string) bool { return !e.isNet(ref) })
}

// running returns how to run the engine, and the inputs that follow its binary.
// The settings hold tokens in place of secrets, since they go into keys, records and messages.
func (s *supply) running() (engineio.Settings, []artifacts.Input) {
	e := s.e
	t := engineio.Settings{
		Name: e.label, Role: s.use.Role, Protocol: e.Protocol, Restart: e.Restart, ScoreSide: e.ScoreSide,
		Timeout: e.Timeout, SearchTimeout: e.SearchTimeout, MaxProcesses: e.MaxProcesses, Unwatched: !e.Watching.Observe,
		MayScoreZero: e.ZeroScores || s.use.onlyMoves || s.isLearning(),
	}
	if dir := s.d.Plan.Config.EngineLog; dir != "" {
		t.LogDir = s.d.Plan.Workspace.Abs(dir)
	}
	if s.use.Revision != "" {
		t.Name += "@" + s.use.Revision
	}
	if s.use.Dump {
		t.Dump = e.Dump
		// Asking Squire is quicker than looking its answer up.
		t.Dump.Remember = e.Dump.Remember && (e.name != Squire || s.d.Plan.Config.Where("engines", e.name, "dump", "remember") != "")
	}
	if s.use.Eval {
		t.Eval = e.Eval
	}
	for _, f := range e.Files {
		if e.besideAtRun(f) {
			s.place(f)
		}
	}
	t.Options = s.options()
	for i, arg := range e.Args {
		isLog := logFlag.MatchString(arg) || i > 0 && logFlag.MatchString(e.Args[i-1]) && !strings.Contains(e.Args[i-1], "=")
		t.Args = append(t.Args, s.withFiles("args", arg, isLog))
	}
	for _, line := range e.Startup {
		t.Startup = append(t.Startup, s.withFiles("startup", line, false))
	}
	t.Env = s.passed()
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		t.Env[name] = s.withFiles("env", e.Env[name], !dataVariable.MatchString(name))
	}
	names := s.secretNames()
	t.Args, t.Startup = secret.HideList("args", t.Args, names...), secret.HideList("startup", t.Startup, names...)
	t.Options, t.Env = secret.HideMap(t.Options, names...), secret.HideMap(t.Env, names...)
	for i := range s.inputs {
		s.inputs[i].Role = s.use.Role
	}
	return t, s.inputs
}

func (s *supply) secretNames() []string {
	return slices.Concat(s.d.Plan.Config.Secret, s.e.Watching.Secret)
}

// isLearning reports whether the engine is being given a net or values. It may start from zeros or end with them, which is for a gate to judge.
func (s *supply) isLearning() bool {
	return s.use.Net != "" || s.use.Tuned != "" || s.d.Target != nil && s.e.isNet(s.d.Target.Name)
}

// scripts returns those that direct the engine, such as a wrapper.
func (e Engine) scripts(p *plan.Plan) []runner.Script {
	return runner.FindScripts(p.Workspace.Root, slices.Concat(e.Args, runner.Assignments(e.Env), []string{e.Path}))
}

// programs returns the compiled ones that the engine's arguments and scripts name.
func (e Engine) programs(p *plan.Plan) []string {
	return runner.FindPrograms(p.Workspace.Root, e.Args, e.scripts(p))
}

// passed returns those of our variables that the engine's table asks for, or that its scripts mention.
func (s *supply) passed() map[string]string {
	search := runner.SearchPaths()
	passed := runner.Wanted(s.e.Watching.PassEnv, s.e.Args, s.e.scripts(s.d.Plan))
	maps.DeleteFunc(passed, func(name, _ string) bool { return search[name] != "" })
	for name, value := range passed {
		passed[name] = runner.Recorded(name, value, s.secretNames()...)
	}
	return passed
}

// A name never decides whether a file counts, but only whether the engine can be trusted with the file itself.
var (
	// written matches the names of files that an engine may write to.
	written = regexp.MustCompile(`(?i)(\b|_|debug)log(\b|_|file)`)
	// dataVariable matches the variables that name a file which is only read.
	dataVariable = regexp.MustCompile(`(?i)eval|net|nnue|weight|book|param|conf|table`)
	logFlag      = regexp.MustCompile(`(?i)^--?([\w-]*[-_])?log([-_]?file)?(=|$)`)
	folderOption = regexp.MustCompile(`(?i)path|dir|folder`)
)

func (s *supply) options() map[string]string {
	options, refs := s.e.Options, map[string]string{}
	for _, f := range s.e.Files {
		if f.Option != "" {
			refs[f.Option] = f.From
		}
	}
	if s.use.Net != "" && s.e.takesNetAsEvalFile() {
		refs = overlaid(refs, map[string]string{"EvalFile": s.use.Net})
	}
	options = overlaid(overlaid(options, refs), s.use.Options)
	for _, name := range slices.Sorted(maps.Keys(options)) {
		value := options[name]
		_, _, isTarget := s.d.TargetOf(value)
		place := s.d.Plan.Workspace.Abs(plan.CleanPath(value))
		switch {
		case value != "" && value == refs[name], isTarget && (s.e.isNet(value) || strings.Contains(value, "#")):
			options[name] = s.nameIn(engineio.NamedDir, s.one(value))
		case folderOption.MatchString(name) && !written.MatchString(name) && value != "" && fspath.IsFolder(place):
			options[name] = place // The engine runs in a folder of its own.
		default:
			options[name] = s.withFiles("options", value, written.MatchString(name))
		}
	}
	return options
}

// resolve returns the inputs that a target, file, folder or glob stands for.
func (s *supply) resolve(ref string) []artifacts.Input {
	if s.use.Net != "" && s.e.isNet(ref) {
		ref = s.use.Net
	}
	if _, _, ok := s.d.TargetOf(ref); ok {
		return s.d.Resolve("files", []string{ref})
	}
	if a, _ := s.d.Plan.Catalog.Find(ref); a != nil { // The name of a target's file is just a file's here.
		ref = plan.AsPath(ref)
	}
	inputs, err := s.d.OwnInputs(ref)
	if err != nil {
		s.fail("files", err)
	}
	return inputs
}

func (s *supply) one(ref string) artifacts.Input {
	inputs := s.resolve(ref)
	if len(inputs) == 1 && inputs[0].Glob != "" {
		s.fail("files", fmt.Errorf("%s must stand for one file, and may match several that %s writes; name one", ref, inputs[0].Stage))
		return artifacts.Input{}
	} else if len(inputs) != 1 {
		s.fail("files", fmt.Errorf("%s must stand for one file, but stands for %d", ref, len(inputs)))
		return artifacts.Input{}
	}
	return inputs[0]
}

func (s *supply) baseName(in artifacts.Input) string {
	if shape, made := shapeOf(s.d.Plan, in); made {
		return shape.FileName() // Engines read a net's shape from its name, which a checkpoint's may not give.
	}
	return path.Base(cmp.Or(s.d.PathOf(in), in.Output, "file"))
}

// nameIn adds a file that the engine is told the path of, and returns what stands for that path.
func (s *supply) nameIn(dir string, in artifacts.Input) string {
	in.Name = path.Join(dir, strconv.Itoa(len(s.inputs)+1), s.baseName(in))
	s.inputs = append(s.inputs, in)
	return engineio.Home + "/" + in.Name
}

// place adds an entry of files, named by where it goes.
func (s *supply) place(f givenFile) {
	to := filepath.ToSlash(s.expand("files", f.To))
	if f.Text != nil {
		text := s.expand("files", *f.Text)
		if !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		hasSecret := secret.Hide("text", text, s.secretNames()...) != text
		if !hasSecret || !s.leavesOutSecrets {
			s.add(artifacts.Input{Name: path.Clean(to), Path: plan.ConfigName, Data: []byte(text)})
		}
		s.noteFiles(text)
		return
	}
	inputs := s.resolve(f.From)
	for _, in := range inputs {
		switch inner, inside := strings.CutPrefix(s.d.PlaceOf(in), s.d.Plan.Relative(f.From)+"/"); {
		case in.Glob != "" && s.d.PlaceOf(in) == s.d.Plan.Relative(f.From):
			in.Name = path.Clean(cmp.Or(to, path.Base(s.d.PlaceOf(in))))
		case in.Glob != "" && !inside:
			in.Name = path.Clean(to)
		case inside:
			in.Name = path.Join(cmp.Or(to, path.Base(s.d.Plan.Relative(f.From))), inner)
		case to == "" || strings.HasSuffix(to, "/") || len(inputs) > 1:
			in.Name = path.Join(to, s.baseName(in))
		default:
			in.Name = path.Clean(to)
		}
		s.add(in)
		const mostSettings = 64 << 10
		if info, err := os.Stat(s.d.Plan.Workspace.Abs(in.Path)); err == nil && in.Stage == "" && info.Size() < mostSettings {
			text, _ := os.ReadFile(s.d.Plan.Workspace.Abs(in.Path)) // Hashing the input reports the error.
			s.noteFiles(string(text))
		}
	}
}

func (s *supply) add(in artifacts.Input) {
	if slices.ContainsFunc(s.inputs, func(other artifacts.Input) bool { return other.Name == in.Name }) {
		s.fail("files", fmt.Errorf("two files would go to %s; give one of them another to", in.Name))
	}
	s.inputs = append(s.inputs, in)
}

// pathWord matches what may be a path within an argument, a command or a line of settings.
var pathWord = regexp.MustCompile(`[^\s="',;]+`)

// noteFiles adds the files that text names by absolute paths, which reach them from any folder.
func (s *supply) noteFiles(text string) {
	for _, word := range pathWord.FindAllString(text, -1) {
		if filepath.IsAbs(word) && !written.MatchString(path.Base(word)) {
			if in, ok := s.existing(word); ok {
				s.nameIn(engineio.NamedDir, in)
			}
		}
	}
}

// withFiles returns a setting with each file that it names made an input. One that the engine may write to is copied
// for it, or if its path is absolute is left for the engine's trial, which sees whether it is read or written.
func (s *supply) withFiles(key, text string, mayWrite bool) string {
	text = s.expand(key, text)
	given := func(word string) (string, bool) {
		dir := engineio.NamedDir
		if mayWrite || written.MatchString(path.Base(word)) {
			dir = engineio.CopiedDir
			if filepath.IsAbs(word) && s.d.Maker(s.d.Plan.Relative(word)).Stage == "" {
				return word, false
			}
		}
		if in, ok := s.existing(word); ok {
			return s.nameIn(dir, in), true
		}
		return word, false
	}
	if place, ok := given(text); ok {
		return place
	}
	if before, after, _ := strings.Cut(text, "="); strings.Contains(after, " ") {
		if place, ok := given(after); ok {
			return before + "=" + place
		}
	}
	return pathWord.ReplaceAllStringFunc(text, func(word string) string {
		place, _ := given(word)
		return place
	})
}

// existing finds the file that a word names: in the workspace, or else among the engine's sources or beside its program.
func (s *supply) existing(word string) (artifacts.Input, bool) {
	placed := slices.ContainsFunc(s.inputs, func(in artifacts.Input) bool { return in.Name == path.Clean(word) })
	if placed || !strings.ContainsAny(word, `./\`) {
		return artifacts.Input{}, false
	}
	file := s.d.Plan.Relative(word)
	if maker := s.d.Maker(file); maker.Stage != "" {
		return maker, true
	}
	candidates := []string{file}
	if filepath.IsLocal(word) {
		candidates = append(candidates, path.Join(cmp.Or(s.e.Dir, path.Dir(s.e.Path)), file))
	}
	for _, candidate := range candidates {
		if s.d.Plan.IsFile(candidate) {
			return artifacts.Input{Path: candidate}, true
		}
	}
	return artifacts.Input{}, false
}

// expand replaces each {table.key} with that key's value.
func (s *supply) expand(key, text string) string {
	if !strings.Contains(text, "{") {
		return text
	}
	keyReference := regexp.MustCompile(`\{[a-z]+(\.[\pL\pN_+-]+)+\}`)
	return keyReference.ReplaceAllStringFunc(text, func(reference string) string {
		wanted := strings.Trim(reference, "{}")
		// The net that the engine is given may not be the one that [net] describes.
		if nets := s.e.nets(); wanted == "net.hidden" && len(nets) > 0 {
			if shape, err := nnue.ShapeOfFile(s.baseName(s.one(nets[0]))); err == nil {
				return strconv.Itoa(shape.Hidden)
			}
		}
		var keys []string
		for _, entry := range s.d.Plan.Config.Entries() {
			if entry.Key != wanted {
				keys = append(keys, entry.Key)
				continue
			}
			if value, err := strconv.Unquote(entry.Value); err == nil {
				return secret.Reveal(value)
			}
			return entry.Value
		}
		s.fail(key, fmt.Errorf("%s names no key%s", reference, suggest.Hint(wanted, keys)))
		return reference
	})
}
