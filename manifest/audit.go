package manifest

// This file checks files against their manifests, by reading every byte.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
)

// A Verdict is what an audit makes of a file.
type Verdict string

// The verdicts. All but the first three are faults.
const (
	OK Verdict = "ok"
	// Unchecked is for what a copy of the outputs cannot be expected to hold, such as the PGN files.
	Unchecked Verdict = "unchecked"
	// Frozen is for the outputs of a stage that the user keeps as they are, whatever has changed.
	Frozen   Verdict = "frozen"
	Stray    Verdict = "stray"
	Stale    Verdict = "stale"
	Modified Verdict = "modified"
	Missing  Verdict = "missing"
)

var verdictsByWeight = []Verdict{"", OK, Unchecked, Frozen, Stray, Stale, Modified, Missing}

// Fault reports whether the verdict fails an audit.
func (v Verdict) Fault() bool { return v != OK && v != Unchecked && v != Frozen }

// A Finding is the verdict on one file.
type Finding struct {
	Path    string  `json:"path"`
	Verdict Verdict `json:"state"`
	// Stage made the file. It is empty for a source or a stray.
	Stage  string `json:"stage,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Observed marks a file that a program was seen to read.
	Observed bool `json:"observed,omitempty"`
}

// An Audit says what only the running program knows. Any function may be nil.
type Audit struct {
	// Outdated says why a manifest is out of date although its inputs are as they were, or returns "".
	Outdated func(*Link) string
	// Built reports whether the outputs were built in that workspace, and not just copied to it.
	Built func(root string) bool
	// Frozen reports whether the user has frozen a link's stage, and what Outdated cannot tell of what has changed since.
	Frozen func(*Link) (changes string, frozen bool)
}

type auditor struct {
	Audit
	*Chain
	asked    []string
	sums     map[string]*fileSum
	stale    map[*Link]string
	findings map[string]Finding
}

type fileSum struct {
	digest Digest
	err    error
}

// Audit follows files and folders, given by their absolute paths, and judges every file in the chain.
func (c *Chain) Audit(ctx context.Context, options Audit, paths ...string) ([]Finding, error) {
	a := &auditor{options, c, paths, map[string]*fileSum{}, map[*Link]string{}, map[string]Finding{}}
	for _, path := range paths {
		if err := a.enter(path); err != nil {
			return nil, err
		}
	}
	if err := a.hashAll(ctx); err != nil {
		return nil, err
	}
	for _, link := range c.Links {
		a.judge(link)
	}
	return slices.SortedFunc(maps.Values(a.findings), func(x, y Finding) int { return cmp.Compare(x.Path, y.Path) }), nil
}

func (a *auditor) enter(path string) error {
	files := []string{path}
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		if files, err = filesBelow(path); err != nil {
			return fmt.Errorf("%s: %w", a.label(path), err)
		}
		if fspath.Taken(path + Suffix) {
			files = append(files, path+Suffix)
		}
	case err != nil && a.lister(path) == nil && !fspath.Taken(path+Suffix):
		return fmt.Errorf("%s does not exist, so there is nothing to audit; build a target first, or name an output", a.label(path))
	}
	for _, file := range files {
		link, err := a.Follow(file)
		switch {
		case errors.Is(err, ErrNoManifest):
			a.find(file, Stray, "", "no manifest lists it")
		case err != nil:
			file = strings.TrimSuffix(file, Suffix) + Suffix
			a.find(file, Modified, "", strings.TrimPrefix(err.Error(), file+" "))
		case !strings.HasSuffix(file, Suffix) && len(files) > 1:
			if _, listed := link.OutputAt(file); !listed {
				a.find(file, Stray, "", "the manifest beside it does not list it")
			}
		}
	}
	return nil
}

// find records a verdict, unless the file has a graver one.
func (a *auditor) find(file string, verdict Verdict, stage, reason string) {
	if name := a.label(file); slices.Index(verdictsByWeight, verdict) > slices.Index(verdictsByWeight, a.findings[name].Verdict) {
		a.findings[name] = Finding{name, verdict, cmp.Or(stage, a.findings[name].Stage), reason, a.findings[name].Observed}
	}
}

func (a *auditor) hashAll(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	hash := func(l *Link, name string) {
		if file := l.Abs(name); name != "" && a.sums[file] == nil {
			sum := new(fileSum)
			a.sums[file] = sum
			group.Go(func() error {
				sum.digest, sum.err = digest.OfFile(ctx, file)
				return ctx.Err()
			})
		}
	}
	for _, link := range a.Links {
		for _, out := range link.Outputs {
			hash(link, out.Path)
		}
		for _, in := range link.Inputs {
			if !in.Embedded {
				hash(link, in.Path)
			}
		}
		for _, in := range link.Observed.inputs() {
			hash(link, in.Path)
		}
	}
	return group.Wait()
}

func (a *auditor) judge(l *Link) {
	var reasons []string
	if a.Outdated != nil {
		reasons = append(reasons, a.Outdated(l))
	}
	var changes string
	frozen, inputs := false, a
	if a.Frozen != nil {
		changes, frozen = a.Frozen(l)
		if frozen {
			aside := *a // What has become of its inputs is no fault.
			aside.findings, inputs = map[string]Finding{}, &aside
		}
	}
	for i, in := range l.Inputs {
		reasons = append(reasons, inputs.judgeInput(l, in, l.Makers[i]))
	}
	for _, in := range l.Observed.inputs() {
		reasons = append(reasons, inputs.judgeInput(l, in, nil))
	}
	changes = cmp.Or(changes, cmp.Or(reasons...))
	if !frozen {
		a.stale[l] = changes
	}
	if l.ComputeKey() != l.Key {
		for _, file := range l.files {
			a.find(file, Modified, l.Stage, "its inputs, parameters and code do not add up to its key")
		}
	}
	for _, out := range l.Declared {
		if file := l.Abs(out.Path); out.Path != "" && !out.Folder && fspath.Taken(file) && !fspath.Taken(file+Suffix) {
			a.find(file, Stray, l.Stage, "its manifest is gone")
		}
	}
	for _, out := range l.Outputs {
		switch file := l.Abs(out.Path); {
		case out.Path == "" || a.superseded(l, file) || !a.present(l, file, l.Stage, "its manifest lists it"):
		case a.sums[file].digest != out.Digest:
			a.find(file, Modified, l.Stage, "its bytes are not those that "+l.Stage+" wrote")
		case frozen:
			a.find(file, Frozen, l.Stage, cmp.Or(changes, "nothing has changed since"))
		case a.stale[l] != "":
			a.find(file, Stale, l.Stage, a.stale[l])
		default:
			a.find(file, OK, l.Stage, "")
		}
	}
}

// superseded reports whether a later build has taken over one of a link's files, as
// when another of its outputs changed its name and so was left with the old manifest.
func (a *auditor) superseded(l *Link, file string) bool {
	own, err := a.load(file + Suffix)
	return err == nil && own != l && own.Key != l.Key
}

// judgeInput returns why the input makes the link stale, or "".
func (a *auditor) judgeInput(l *Link, in Input, maker *Link) string {
	file := l.Abs(in.Path)
	if in.Observed {
		if filepath.IsAbs(in.Path) && (l.from != "" || a.Built == nil || !a.Built(l.root)) {
			return "" // A copy may be on another machine, whose own files say nothing of it.
		}
		defer a.markObserved(file)
	}
	if maker != nil {
		if out, listed := maker.OutputAt(file); listed && out.Content() != in.Content() {
			return "made from an earlier " + a.label(file)
		} else if _, made := maker.Made(in); !made {
			return "made from an earlier build of " + maker.Stage
		} else if a.stale[maker] != "" {
			return "made from " + maker.Stage + ", which is stale"
		} else if in.Stage != "" {
			return ""
		}
	}
	switch {
	case in.Embedded:
	case in.Path == "":
		a.absent(l, filepath.Join(l.Abs(OutFolder), in.Stage), in.Stage, "no manifest tells what made this input of "+l.Stage)
	case !a.present(l, file, in.Stage, l.Stage+" was made from it"):
	case a.sums[file].digest != in.Digest:
		if a.lister(file) == nil { // An output is judged by its own manifest.
			a.find(file, Modified, in.Stage, "it has changed since "+l.Stage+" read it")
		}
		return a.label(file) + " changed"
	case in.Stage != "":
		a.find(file, Stray, in.Stage, "its manifest is gone")
	default:
		a.find(file, OK, "", "")
	}
	return ""
}

func (a *auditor) markObserved(file string) {
	if finding, found := a.findings[a.label(file)]; found {
		finding.Observed = true
		a.findings[finding.Path] = finding
	}
}

// present reports whether a file could be read, and records it if not.
func (a *auditor) present(l *Link, file, stage, why string) bool {
	switch err := a.sums[file].err; {
	case err == nil:
		return true
	case errors.Is(err, fs.ErrNotExist):
		a.absent(l, file, stage, why)
	default:
		a.find(file, Missing, stage, err.Error())
	}
	return false
}

// absent judges a file that is not there. A copy need hold only what lies in the folder being audited.
func (a *auditor) absent(l *Link, file, stage, why string) {
	asked := slices.ContainsFunc(a.asked, func(path string) bool {
		return strings.HasPrefix(file+string(filepath.Separator), path+string(filepath.Separator))
	})
	if asked || l.from == "" && a.Built != nil && a.Built(l.root) {
		a.find(file, Missing, stage, why)
	} else {
		a.find(file, Unchecked, stage, "it is not in this copy; "+why)
	}
}
