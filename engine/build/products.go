// Sources that are products of an earlier build, such as a generated header that
// a hand-run make left behind. Times are in no key, so none can vouch for such a
// file, and make is made to redo whatever it has a rule with prerequisites for.

package build

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// remake is read by every GNU make before its own makefile. Each target gets a prerequisite that is newer than
// the sources, and older than placed files and than anything made since. Unlike make -B, this redoes a target only once.
// A target with variables of its own does not get the global one, and a suffix rule must not.
const remake = `ifneq ($(filter extra-prereqs,$(.FEATURES)),)
.EXTRA_PREREQS := %[1]s
%[1]s: ;
$(foreach from,%[3]s,$(addprefix $(from),%[3]s)): .EXTRA_PREREQS :=
kingmaker_own := $(wildcard %[4]s)
$(kingmaker_own):
$(kingmaker_own): .EXTRA_PREREQS := %[1]s
else
MAKEFLAGS += %[2]s
endif
MAKEFILE_LIST :=
`

// mostSuffixes bounds the pairs that each make has to read.
const mostSuffixes = 30

// remakePath is empty if make is to keep everything.
func (a *attempt) remakePath() string {
	if a.keepAll || strings.ContainsAny(a.folder.dir, " \t#$%:=,()") {
		return ""
	}
	return filepath.ToSlash(filepath.Join(a.folder.dir, "remake.mk"))
}

func (a *attempt) writeRemake() error {
	if a.remakePath() == "" {
		return nil
	}
	stamp, date, beforeMake43 := filepath.ToSlash(filepath.Join(a.folder.dir, "stamp")), epoch.Add(time.Hour), ""
	if strings.HasSuffix(a.p.program(), "make") && a.p.program() != "cmake" && len(a.kept)+len(a.standing)+len(a.job.Inputs("files")) == 0 {
		beforeMake43 = "-B"
	}
	suffixes := strings.Fields(".c .cc .cpp .h .s .S .o .obj .lo .d .a")
	plainSuffix := regexp.MustCompile(`^\.\w{1,7}$`)
	for _, file := range a.sources {
		if ext := path.Ext(file.Name()); plainSuffix.MatchString(ext) && !slices.Contains(suffixes, ext) && len(suffixes) < mostSuffixes {
			suffixes = append(suffixes, ext)
		}
	}
	var withVariables []string
	// ownVariable matches a line that gives one target a variable.
	ownVariable := regexp.MustCompile(`(?m)^(\w[\w./+-]*\.\w+) *: *(?:\w+ +)?\w+ *[:+?]?=`)
	for _, script := range a.p.Control.Scripts {
		for _, match := range ownVariable.FindAllStringSubmatch(script.Text, -1) {
			withVariables = append(withVariables, match[1])
		}
	}
	text := fmt.Appendf(nil, remake, stamp, beforeMake43, strings.Join(suffixes, " "), strings.Join(withVariables, " "))
	return errors.Join(os.WriteFile(stamp, nil, 0o644), os.Chtimes(stamp, date, date), os.WriteFile(a.remakePath(), text, 0o644))
}

// remade lists the sources that the build wrote to or removed.
func (a *attempt) remade() (names []string) {
	for _, file := range a.sources {
		if name := file.Name(); !slices.Contains(a.dropped, name) {
			if info, err := os.Stat(a.path(name)); err != nil || info.ModTime().After(placedDate) {
				names = append(names, name)
			}
		}
	}
	return names
}

// unmakeable lists the sources that the build could not make again for want of a tool.
func (a *attempt) unmakeable() (names []string) {
	output := string(a.stdout) + string(a.stderr)
	// missingTool matches the ways to say that a generator is not installed, or cannot reach what it downloads.
	missingTool := regexp.MustCompile(`(?im)not found$|No module named|Can't locate \S+ in @INC|can't open file '|(could not|unable to) resolve host`)
	lacksTool := missingTool.MatchString(output)
	failedTarget := regexp.MustCompile(`\*\*\* \[(?:[^\]]*: )?([^\]]+)\] \S+ (\d+)`)
	for _, match := range failedTarget.FindAllStringSubmatch(output, -1) {
		for _, file := range a.sources {
			target := path.Clean(strings.TrimPrefix(match[1], filepath.ToSlash(a.tree)+"/"))
			if a.err != nil && (lacksTool || match[2] == "127") && strings.HasSuffix("/"+file.Name(), "/"+target) {
				names = append(names, file.Name())
			}
		}
	}
	for _, name := range a.remade() {
		// The failure of any but the last command of a pipeline goes unnoticed.
		if info, err := os.Stat(a.path(name)); lacksTool && err == nil && info.Size() == 0 && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// reviseProducts reports whether to try again.
func (a *attempt) reviseProducts() (again bool) {
	for _, name := range a.remade() {
		if ext := path.Ext(name); ext == ".a" || ext == ".lib" { // An archive is added to, and so keeps members that are gone.
			a.dropped, again = append(a.dropped, name), a.err == nil || again
		}
	}
	if a.keepAll {
		return again
	}
	for _, name := range a.unmakeable() {
		a.keepAll = a.keepAll || slices.Contains(a.kept, name)
		a.kept, again = append(a.kept, name), true
	}
	return again
}

// reportProducts says where the build and the user's tree disagree.
func (a *attempt) reportProducts(ctx context.Context) {
	remade := a.remade()
	for _, file := range a.sources {
		name := path.Join(a.p.Dir, file.Name())
		if slices.Contains(a.kept, file.Name()) {
			a.job.Warn("%s cannot be made again here, since a tool is missing, so it is used as it is", name)
		} else if slices.Contains(remade, file.Name()) {
			if sum, err := digest.OfFile(ctx, a.path(file.Name())); err == nil && sum != file.Digest() {
				a.job.Warn("the build has a rule for %s, and made another in its place; to build with yours, list it in files", name)
			}
		}
	}
}
