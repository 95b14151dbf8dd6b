// Files that the build looks for, that the user's tree has, and that the copy
// lacks because git ignores them. They are copied in, and the build runs again.

package build

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/observe"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
)

func (p Params) find(name string) (file string, copyable bool) {
	if p.Find == nil || !filepath.IsLocal(name) {
		return "", false
	}
	return p.Find(name)
}

// addedBefore spares a build the attempts that the last one needed.
func (a *attempt) addedBefore() []string {
	names, _ := a.lastAdded()
	return strings.FieldsFunc(names, func(r rune) bool { return r == 0 })
}

// lastAdded also returns the question under which to keep another list. Of two answers to one question, a memo may give either.
func (a *attempt) lastAdded() (names, next string) {
	memo := a.job.Memo("lacking")
	for n := 0; ; n++ {
		next = fmt.Sprint(n, " ", a.p.Dir)
		later, ok := memo.Get(next)
		if !ok {
			return names, next
		}
		names = later
	}
}

func (a *attempt) copyAdded() error {
	a.added = slices.DeleteFunc(a.added, func(name string) bool {
		_, copyable := a.p.find(name)
		return !copyable || fspath.Exists(a.path(name))
	})
	a.addedAt = map[string]time.Time{}
	for _, name := range a.added {
		from, _ := a.p.find(name)
		if info, err := os.Stat(from); err == nil {
			a.addedAt[name] = info.ModTime()
		}
		if err := copyIn(from, a.path(name)); err != nil {
			return err
		}
	}
	return nil
}

// copyIn copies a file, or a folder without its files.
func copyIn(from, to string) error {
	if fspath.IsFolder(from) {
		return os.MkdirAll(to, 0o755)
	}
	if err := fspath.Copy(from, to); err != nil {
		return err
	}
	return os.Chtimes(to, epoch, epoch)
}

// sought lists the names in the tree that the build asked for, and that it neither made nor got as inputs.
func (a *attempt) sought() []string {
	names := map[string]bool{}
	if net, ok := a.p.relativeNet(); ok {
		names[net] = true
	}
	if len(a.seen.Unseen) > 0 {
		a.addMentioned(names)
	}
	var made []string
	for _, access := range a.seen.Inside {
		name, inside := strings.CutPrefix(filepath.ToSlash(access.Real), filepath.ToSlash(fspath.Real(a.tree))+"/")
		switch {
		case !inside || strings.HasSuffix(name, ".gch"): // GCC asks for one beside each file, and none is ever copied.
		case access.Written:
			made = append(made, name)
		case access.Kind == observe.Absent && access.Own: // Such names are legion, and often random.
			if file, _ := a.p.find(name); file != "" {
				names[name] = true
			}
		case access.Kind == observe.Absent || slices.Contains(a.added, name):
			names[name] = true
		}
	}
	for _, name := range made {
		delete(names, name)
	}
	maps.DeleteFunc(names, func(name string, _ bool) bool { return !slices.Contains(a.added, name) && fspath.Exists(a.path(name)) })
	return slices.Sorted(maps.Keys(names))
}

// addMentioned stands in for watching, with the files that the build's files and its complaints name, apart from make's targets.
func (a *attempt) addMentioned(names map[string]bool) {
	words, folders := map[string]bool{}, map[string]bool{}
	fileWord := regexp.MustCompile(`[\w./+-]*\w\.[A-Za-z]\w*(\s*:( No such)?)?`)
	for _, script := range append(slices.Clone(a.p.Control.Scripts), runner.Script{Text: strings.Join(a.p.command(), " ") + "\n" + string(a.stderr)}) {
		for _, match := range fileWord.FindAllStringSubmatch(script.Text, -1) {
			word := strings.TrimSuffix(match[0], match[1])
			wanted, met := words[word]
			words[word] = (wanted || !met) && (match[1] == "" || match[2] != "")
		}
	}
	for _, file := range a.sources {
		folders[path.Dir(file.Name())] = true
	}
	for word, wanted := range words {
		if wanted && filepath.IsLocal(word) {
			names[path.Clean(word)] = true
			for folder := range folders {
				if file, _ := a.p.find(path.Join(folder, word)); file != "" {
					names[path.Join(folder, word)] = true
				}
			}
		}
	}
	for _, name := range a.added {
		names[name] = names[name] || !a.seen.Watched
	}
	maps.DeleteFunc(names, func(_ string, wanted bool) bool { return !wanted })
}

// reviseAdded reports whether to try again. What was added on the word of an earlier build goes if this one does not ask for it.
func (a *attempt) reviseAdded(first bool) (again bool) {
	sought := a.sought()
	if first {
		count := len(a.added)
		a.added = slices.DeleteFunc(a.added, func(name string) bool { return !slices.Contains(sought, name) })
		again = len(a.added) < count
	}
	for _, name := range sought {
		if _, copyable := a.p.find(name); copyable && !slices.Contains(a.added, name) {
			a.added, again = append(a.added, name), true
		}
	}
	return again
}

// withheld lists the files that the build looked for, and that only the user's settings or the revision keep from it.
func (a *attempt) withheld() (names []string) {
	for _, name := range a.sought() {
		if file, copyable := a.p.find(name); file != "" && !copyable && fspath.IsFile(file) {
			names = append(names, path.Join(a.p.Dir, name))
		}
	}
	return names[:min(len(names), 5)]
}

// lackingHint is empty if there is nothing to say.
func (a *attempt) lackingHint() string {
	if names := a.withheld(); len(names) > 0 {
		return "the build looked for " + strings.Join(names, ", ") + ", which the revision, sources or exclude leave out; if it needs that, list it in files"
	}
	return ""
}

// reportLacking makes the result depend on the user's tree at each name that was sought.
func (a *attempt) reportLacking() {
	var files []runner.File
	for _, name := range append(a.sought(), a.added...) {
		files = append(files, runner.File{Path: name, By: runner.InTree, Changed: slices.Contains(a.added, name) && a.addedHasChanged(name)})
	}
	a.seen.Add(files...)
	if last, next := a.lastAdded(); last != strings.Join(a.added, "\x00") {
		a.job.Memo("lacking").Put(next, strings.Join(a.added, "\x00"))
	}
	if len(a.added) > 0 {
		a.job.Count("ignored_by_git", int64(len(a.added)))
	}
	if hint := a.lackingHint(); hint != "" {
		a.job.Warn("%s", hint)
	}
}

func (a *attempt) addedHasChanged(name string) bool {
	from, _ := a.p.find(name)
	info, err := os.Stat(from)
	return err != nil || !info.IsDir() && !info.ModTime().Equal(a.addedAt[name])
}

// reportBorrowed gives a folder as an empty file in it, since only files can be passed on.
func (a *attempt) reportBorrowed() error {
	for i := 0; i < len(a.added) && a.p.Borrowed != nil; i++ {
		name := a.added[i]
		from, _ := a.p.find(name)
		if fspath.IsFolder(from) {
			a.p.Borrowed(recipe.MemoryFile(path.Join(name, ".keep"), nil))
			continue
		}
		content, err := os.ReadFile(from)
		if err != nil {
			return err
		}
		a.p.Borrowed(recipe.MemoryFile(name, content))
	}
	return nil
}
