package plan

// This file finds the stages that write the files which a path, folder or glob stands for.

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/recipes/download"
)

// A Made is an output of a stage that need not be declared yet.
type Made struct {
	Stage  string
	Output artifacts.Output
	// Later means that the stage needs the one that asked, and so cannot be its input.
	Later bool
}

// Holds reports whether the output is that file, or a folder with it inside.
func (m Made) Holds(file string) bool {
	return file == m.Output.Path || m.Output.Folder && strings.HasPrefix(file, m.Output.Path+"/")
}

// An outputList holds outputs by their paths too. It is filled when it is first needed, since every input of every stage asks.
type outputList struct {
	made   []Made
	byPath map[string][]Made
}

func (l *outputList) filled(list func() []Made) *outputList {
	if l.byPath == nil {
		l.made, l.byPath = list(), map[string][]Made{}
		for _, m := range l.made {
			l.byPath[m.Output.Path] = append(l.byPath[m.Output.Path], m)
		}
	}
	return l
}

func (p *Plan) ownOutputs() *outputList    { return p.own.filled(p.listOwnOutputs) }
func (p *Plan) usualOutputs() *outputList  { return p.usual.filled(p.listUsualOutputs) }
func (p *Plan) placedOutputs() *outputList { return p.placed.filled(p.listPlacedOutputs) }

func (p *Plan) listOwnOutputs() (made []Made) {
	for _, name := range p.OwnStages() {
		s, _ := p.ownSettings(name)
		for _, output := range s.Outputs {
			file := p.Relative(output)
			made = append(made, Made{Stage: name, Output: artifacts.Output{Name: file, Path: file, Folder: strings.HasSuffix(filepath.ToSlash(output), "/")}})
		}
	}
	return made
}

func (p *Plan) outputsOf(d *Declaration) (made []Made) {
	for _, out := range d.Stage.Outputs {
		if out.Path != "" {
			out.Path = p.Relative(out.Path)
			made = append(made, Made{Stage: d.Stage.Name, Output: out})
		}
	}
	return made
}

// listUsualOutputs lists those under out/.
func (p *Plan) listUsualOutputs() (made []Made) {
	if p.isOutline {
		return nil
	}
	for _, d := range p.wholeOutline().Order {
		if d.Target == nil {
			continue
		}
		for _, m := range p.outputsOf(d) {
			if strings.HasPrefix(m.Output.Path, OutFolder+"/") {
				made = append(made, m)
			}
		}
	}
	return made
}

// listPlacedOutputs lists those that the user has sent out of out/. It declares only such targets, which keeps most runs quick.
func (p *Plan) listPlacedOutputs() (made []Made) {
	if p.isOutline {
		return nil
	}
	for _, a := range p.Catalog.Artifacts {
		for _, instance := range p.InstancesOf(a) {
			if a.Table == nil || p.Config.Where(a.Table.Name(), instance, "output") == "" {
				continue
			}
			if d, err := p.outline().Need(Qualified(a.Name, instance)); err == nil {
				made = append(made, p.outputsOf(d)...)
			}
		}
	}
	return slices.DeleteFunc(made, func(m Made) bool { return strings.HasPrefix(m.Output.Path, OutFolder+"/") || p.isUsers(m) })
}

// isUsers reports whether a file that Kingmaker did not write stands where an output is to go.
func (p *Plan) isUsers(m Made) bool {
	if m.Output.Folder || !p.Exists(m.Output.Path) || p.Exists(m.Output.ManifestPath()) {
		return false
	}
	return !slices.ContainsFunc(p.Workspace.History(m.Stage), func(build artifacts.PastBuild) bool {
		return slices.ContainsFunc(build.Manifest.Outputs, func(out manifest.Output) bool { return p.Relative(out.Path) == m.Output.Path })
	})
}

// writer returns a test of whether a file is the output's. A folder may hold the user's files too, which its manifest does not list.
func (p *Plan) writer(m Made) func(file string) bool {
	if !m.Output.Folder {
		return m.Holds
	}
	last, err := manifest.Read(p.Workspace.Abs(m.Output.ManifestPath()))
	listed, shared := map[string]bool{}, m.Output.Manifest != ""
	if err == nil {
		for _, out := range last.Outputs {
			listed[p.Relative(out.Path)] = true
		}
	}
	return func(file string) bool {
		return m.Holds(file) && (listed[file] || err != nil && !shared || !p.Exists(file))
	}
}

func (p *Plan) builtInMaker(file string) artifacts.Input {
	if strings.HasPrefix(file, OutFolder+"/") {
		return p.makerAmong(p.usualOutputs(), file)
	}
	return artifacts.Input{}
}

// ownMaker returns the input that reads a file from the user's stage that writes it, if there is one.
func (p *Plan) ownMaker(file string) artifacts.Input { return p.makerAmong(p.ownOutputs(), file) }

// makerAmong finds the output that is the file, or else the nearest folder of outputs above it.
func (p *Plan) makerAmong(outputs *outputList, file string) artifacts.Input {
	for end := len(file); end > 0; end = strings.LastIndexByte(file[:end], '/') {
		for _, m := range outputs.byPath[file[:end]] {
			if m.Holds(file) && (m.Output.Manifest == "" || p.writer(m)(file)) {
				return artifacts.Input{Stage: m.Stage, Output: path.Join(m.Output.Name, file[end:])}
			}
		}
	}
	return artifacts.Input{}
}

// takesAsItIs reports whether a path on the command line means what an earlier command left there. Its
// target has no table, so building that again would replace the files with those of the default settings.
func (p *Plan) takesAsItIs(pattern, stage string) bool {
	d := p.outline().Declared[stage]
	if d == nil || d.Target == nil || Configured(d) || slices.ContainsFunc(p.outputsOf(d), func(m Made) bool { return !p.Exists(m.Output.Path) }) {
		return false
	}
	return slices.ContainsFunc(p.Config.typed, func(word string) bool {
		return p.Relative(word) == strings.TrimSuffix(pattern, "/**") || p.Relative(word) == pattern
	})
}

// Maker declares the stage that writes a file, if there is one.
func (d *Declaration) Maker(file string) artifacts.Input {
	p := d.Plan
	maker := p.ownMaker(file)
	if maker.Stage == "" {
		maker = p.builtInMaker(file)
		if maker.Stage == "" || p.takesAsItIs(file, maker.Stage) {
			maker = p.makerAmong(p.placedOutputs(), file)
		}
		if maker.Stage == d.Stage.Name {
			return artifacts.Input{} // The graph refuses a stage that writes over its input.
		}
	}
	if maker.Stage != "" {
		d.use(maker.Stage)
	}
	return maker
}

// expand returns the inputs that a file, folder or glob stands for: files on disk, and whatever other stages will write there.
// An address stands for its download.
func (d *Declaration) expand(ref string) (inputs []artifacts.Input, _ error) {
	if download.IsAddress(ref) {
		in, err := d.Download(ref)
		return []artifacts.Input{in}, err
	}
	p, name := d.Plan, d.Plan.Relative(ref)
	info, _ := os.Stat(p.Workspace.Abs(name)) // Files reports any trouble.
	base, glob := name, "**"
	if info == nil && strings.ContainsAny(name, globMarks) {
		base, glob = doublestar.SplitPattern(name)
	} else if maker := d.Maker(name); maker.Stage != "" {
		if p.isBuiltInFolder(maker) {
			maker.Glob = escapeGlob(name) + "/**"
		}
		return []artifacts.Input{maker}, nil
	}
	var made []Made
	if ref != "" && (info == nil || info.IsDir()) {
		made = d.madeAt(base, glob)
	}
	files, err := p.Files(ref)
	for _, m := range made {
		files = slices.DeleteFunc(files, p.writer(m))
		if !m.Later {
			inputs = append(inputs, d.inputOf(m, path.Join(escapeGlob(base), glob)))
		}
	}
	for _, file := range files {
		inputs = append(inputs, artifacts.Input{Path: file})
	}
	switch {
	case len(inputs) > 0 && (err == nil || isNoMatch(err)):
		slices.SortStableFunc(inputs, func(a, b artifacts.Input) int { return cmp.Compare(d.PlaceOf(a), d.PlaceOf(b)) })
		return inputs, nil
	case p.isOutline && ref != "":
		return []artifacts.Input{{Path: name}}, nil // Some stage may yet write it.
	}
	return nil, cmp.Or(err, noMatch(ref))
}

func (p *Plan) isBuiltInFolder(in artifacts.Input) bool {
	d := p.Declared[in.Stage]
	return d != nil && d.Target != nil && slices.ContainsFunc(d.Stage.Outputs, func(out artifacts.Output) bool { return out.Folder && out.Name == in.Output })
}

const globMarks = "*?[{"

func escapeGlob(name string) string {
	return strings.NewReplacer(`*`, `\*`, `?`, `\?`, `[`, `\[`, `{`, `\{`, `\`, `\\`).Replace(name)
}

// inputOf declares the stage. Which files of a folder match is known only when that has run.
func (d *Declaration) inputOf(m Made, glob string) artifacts.Input {
	d.use(m.Stage)
	if m.Output.Folder {
		return artifacts.Input{Stage: m.Stage, Output: m.Output.Name, Glob: glob}
	}
	return artifacts.Input{Stage: m.Stage, Output: m.Output.Name}
}

// madeAt lists the outputs that a glob below a folder can match.
func (d *Declaration) madeAt(base, glob string) []Made {
	p := d.Plan
	if p.isOutline {
		return nil
	}
	made := slices.Concat(p.ownOutputs().made, p.placedOutputs().made)
	if strings.HasPrefix(base, OutFolder+"/") {
		made = append(made, p.usualOutputs().made...)
	} else if canMatch(base, glob, artifacts.Output{Path: OutFolder, Folder: true}) {
		// Unless its folder is named, a target counts only if `all` builds it or it has been built.
		all := p.AllTargets()
		for _, m := range p.usualOutputs().made {
			if p.Exists(m.Output.Path) || slices.Contains(all, m.Stage) {
				made = append(made, m)
			}
		}
	}
	made = slices.DeleteFunc(made, func(m Made) bool {
		return !canMatch(base, glob, m.Output) || p.takesAsItIs(path.Join(base, glob), m.Stage)
	})
	for i, m := range made {
		made[i].Later = p.outline().reaches(m.Stage, func(name string) bool { return name == d.Stage.Name }, map[string]bool{})
	}
	return made
}

// MadeIn lists what stages write into a folder of sources, apart from out/, and declares those that come first. reads tells the stages that read it.
func (d *Declaration) MadeIn(dir string, counts func(file string) bool, reads func(stage string) bool) []Made {
	p := d.Plan
	if p.isOutline {
		return nil
	}
	made := slices.DeleteFunc(slices.Concat(p.ownOutputs().made, p.placedOutputs().made), func(m Made) bool {
		inner, inside := below(m.Output.Path, dir)
		if m.Output.Folder {
			inner += "/"
		}
		return !inside || strings.HasPrefix(m.Output.Path, OutFolder+"/") || !counts(inner)
	})
	for i, m := range made {
		made[i].Later = p.outline().reaches(m.Stage, reads, map[string]bool{})
		if !made[i].Later {
			d.use(m.Stage)
		}
	}
	return made
}

// below returns a path as seen from a folder above it.
func below(file, dir string) (inner string, ok bool) {
	if dir == "." {
		return file, filepath.IsLocal(file)
	}
	return strings.CutPrefix(file, dir+"/")
}

func canMatch(base, glob string, out artifacts.Output) bool {
	inner, inside := below(out.Path, base)
	switch {
	case !inside:
		return out.Folder && strings.HasPrefix(base+"/", out.Path+"/")
	case isHidden(inner, glob):
		return false
	case !out.Folder:
		return doublestar.MatchUnvalidated(glob, inner)
	}
	// The folder's files can match if the glob's first parts match the folder.
	for end := range len(glob) {
		if glob[end] == '/' && doublestar.ValidatePattern(glob[:end]) && doublestar.MatchUnvalidated(glob[:end], inner) {
			return true
		}
	}
	return strings.HasSuffix(glob, "**") && doublestar.MatchUnvalidated(glob, inner)
}

// reaches reports whether a stage is, or needs, one of those wanted.
func (p *Plan) reaches(stage string, wanted func(string) bool, visited map[string]bool) bool {
	if wanted(stage) {
		return true
	} else if visited[stage] {
		return false
	}
	visited[stage] = true
	d, _ := p.Need(stage) // Its errors show when it is declared in earnest.
	return d != nil && slices.ContainsFunc(d.Stage.Needs(), func(other string) bool { return p.reaches(other, wanted, visited) })
}
