package runner

// This file turns what a program did into what its result depends on.

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/observe"
	"github.com/kingmaker/kingmaker/internal/sys/toolchain"
)

// By says what about a path counts. Manifests hold these words.
type By string

// The ways in which a path can count.
const (
	Content By = ""
	// Size is for a file too large to hash, of which little or nothing was read.
	Size     By = "size"
	Presence By = "presence"
	Absence  By = "absence"
	// Link is where a symbolic link leads.
	Link By = "link"
	// Names are those in a folder, Modules those that Python could import, and Sizes the names with their sizes.
	Names   By = "names"
	Modules By = "modules"
	Sizes   By = "sizes"
	// OwnNames are those in a folder where an engine keeps files of its own, such as logs. They
	// are no input, but when they change the engine may have another file to read.
	OwnNames By = "own names"
	// Rewritten marks a file that an engine reads and then writes to. It cannot hold still, so nothing of it counts.
	Rewritten By = "rewritten"
	// Location is the folder of an engine's program or named file, which decides what the engine finds beside it.
	Location By = "location"
	// OnPath is the content of the program that PATH leads to. Its path is just its name.
	OnPath By = "program"
	// InTree is the content of a file that the user's source tree has and the list of sources lacks. Its path is within the tree.
	InTree By = "tree"
)

// A File is a path that a program depended on.
type File struct {
	Path string
	By   By
	// System marks one that is worth recording but not keying.
	System bool
	// Writable means that the program opened it for writing too, Rewritten that it did write to it, and Changed that something else did.
	Writable, Rewritten, Changed bool
}

// Seen is what one run depended on.
type Seen struct {
	// Files are sorted by path.
	Files []File
	// Unseen says what could not be watched. If there is any, Files also holds whatever was named.
	Unseen []string
	// Literal lists the absolute paths that were spelt out, and so stay where they are if the workspace moves.
	Literal []string
	// Created lists the paths that it made where there was nothing.
	Created []string
	// Inside is what happened in the private folders.
	Inside []observe.Access
	// Watched is false if nothing at all was seen.
	Watched bool
	// Native marks a result that suits only this kind of processor.
	Native bool

	written []string
	setuid  string
}

// A classifier decides whether each path is an input, and what about it counts.
type classifier struct {
	program         Program
	private, caches []string
	files           map[fileID]File
	seen            Seen
	tooLarge        []string
	// ownFolders are those in which a program of many processes writes.
	ownFolders map[string]bool
}

type fileID struct {
	path string
	by   By
}

func (p Program) newClassifier() *classifier {
	s := &classifier{program: p, caches: caches(p.environment()), files: map[fileID]File{}, seen: Seen{Literal: p.literalPaths()}}
	for _, dir := range p.Private {
		s.private = append(s.private, dir, fspath.Real(dir))
	}
	return s
}

func (s *classifier) conclude(trace observe.Trace, named []namedFile) Seen {
	s.seen.Unseen, s.seen.Watched, s.seen.setuid = trace.Unseen, trace.Refused == "", trace.Setuid
	s.ownFolders = map[string]bool{}
	for _, access := range trace.Accesses {
		if access.Written && s.program.ManyProcesses {
			s.ownFolders[filepath.Dir(access.Real)] = true
		}
	}
	for _, access := range trace.Accesses {
		s.classify(access)
	}
	if trace.Refused != "" {
		s.seen.Unseen = append(s.seen.Unseen, trace.Refused)
	}
	if len(s.seen.Unseen) > 0 {
		s.addNamed(named)
	}
	if toolchain.ValueIn(s.program.environment(), "PATH") == os.Getenv("PATH") {
		s.foldSearches()
	}
	s.foldFolders()
	for _, file := range s.files {
		s.seen.Files = append(s.seen.Files, file)
	}
	s.seen.sortFiles()
	return s.seen
}

func (s *Seen) sortFiles() {
	slices.SortStableFunc(s.Files, func(a, b File) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.By, b.By)) })
	s.Files = slices.CompactFunc(s.Files, func(a, b File) bool { return a.Path == b.Path && a.By == b.By })
}

// Add adds files that the caller knows to count.
func (s *Seen) Add(files ...File) {
	s.Files = append(s.Files, files...)
	s.sortFiles()
}

// Join adds what another run of the same program depended on.
func (s *Seen) Join(other Seen) {
	s.Add(other.Files...)
	s.Literal, s.written = other.Literal, append(s.written, other.written...)
	for _, what := range other.Unseen {
		if !slices.Contains(s.Unseen, what) {
			s.Unseen = append(s.Unseen, what)
		}
	}
}

// WroteIn reports whether the program was seen to write below a folder.
func (s *Seen) WroteIn(dir string) bool {
	return slices.ContainsFunc(s.written, func(path string) bool { return fspath.Within(path, dir) })
}

func (s *classifier) excludes(path string) bool {
	// Removable disks are mounted below /run/media.
	return fspath.Within(path, s.private...) || fspath.Within(path, s.caches...) || machineState.MatchString(path) && !fspath.Within(path, "/run/media")
}

func (s *classifier) add(file File) {
	id := fileID{file.Path, file.By}
	if _, known := s.files[id]; !known {
		s.files[id] = file
	}
}

func (s *classifier) classify(a observe.Access) {
	if fspath.Within(a.Real, s.private...) {
		s.seen.Inside = append(s.seen.Inside, a)
		return
	}
	if a.Written {
		s.seen.written = append(s.seen.written, a.Path)
	}
	if a.Written && a.Kind == observe.Absent {
		s.seen.Created = append(s.seen.Created, a.Path)
	}
	if fspath.Within(a.Path, s.private...) || s.throughOwnLink(a) {
		a.Path = a.Real
	}
	if a.Own || a.Written && (!a.Read || a.Kind != observe.File) || s.excludes(a.Path) || s.excludes(a.Real) {
		return
	}
	file := File{Path: a.Path, System: !s.program.Compiles && isSystem(a.Real) && !isOwnLibrary(a), Writable: a.Writable, Rewritten: a.Written, Changed: a.Changed}
	add := func(by By) {
		file.By = by
		s.add(file)
	}
	switch {
	case a.Kind == observe.Absent && !file.System:
		add(Absence)
	case a.Kind == observe.File && a.Written && s.program.ManyProcesses:
		add(Rewritten)
	case a.Kind == observe.File && a.Read:
		add(byRead(a.Real))
	case a.Kind == observe.File && !s.ownFolders[filepath.Dir(a.Real)]:
		// Make and ccache take a look at a file for proof that their own copy of it is good.
		if info, err := os.Stat(a.Real); err == nil {
			add(byLook(a.Real, info.Size()))
		}
	case a.Kind == observe.Folder && !isSharedFolder(a.Path) && !isSystem(a.Real):
		switch {
		case a.Listed && s.ownFolders[a.Real]:
			add(OwnNames)
		case a.Listed:
			add(Names)
		case a.Imported:
			add(Modules)
		}
		if target, _ := os.Readlink(a.Path); target != "" {
			add(Link)
		} else {
			add(Presence)
		}
	}
}

// throughOwnLink reports whether the path that was named no longer leads to the file, as when the program made a link and removed it.
func (s *classifier) throughOwnLink(a observe.Access) bool {
	return a.Path != a.Real && a.Kind != observe.Absent && !fspath.Exists(a.Path) && fspath.Exists(a.Real)
}

// tablebase matches endgame tables, of which an engine opens hundreds of gigabytes just to see that they are there.
var tablebase = regexp.MustCompile(`\.(rtb[wz]|gtb\.cp\d|nb[wb]\.emd)$`)

func byRead(path string) By {
	if tablebase.MatchString(path) {
		return Size
	}
	return Content
}

func byLook(path string, size int64) By {
	const largest = 256 << 20
	if size > largest {
		return Size
	}
	return byRead(path)
}

// foldSearches turns each search along PATH into one entry, which holds when PATH changes and still leads to the same program.
func (s *classifier) foldSearches() {
	dirs := filepath.SplitList(os.Getenv("PATH"))
	for i, dir := range dirs {
		dirs[i] = filepath.Clean(dir)
		if !filepath.IsAbs(dir) {
			return
		}
	}
	var names []string
	for id := range s.files {
		if len(dirs) > 0 && filepath.Dir(id.path) == dirs[0] && (id.by == Content || id.by == Absence) {
			names = append(names, filepath.Base(id.path))
		}
	}
	for _, name := range names {
		found, _ := exec.LookPath(name)
		if _, seen := s.files[fileID{found, Content}]; found != "" && !seen || found == "" && fspath.Exists(filepath.Join(dirs[0], name)) {
			continue // That was no search for a program.
		}
		file := s.files[fileID{found, Content}]
		for _, dir := range dirs {
			delete(s.files, fileID{filepath.Join(dir, name), Absence})
		}
		if !file.System {
			delete(s.files, fileID{found, Content})
			s.add(File{Path: name, By: OnPath, Changed: file.Changed})
		}
	}
}

// foldFolders drops the folders that other entries vouch for. Of the system's missing
// paths it keeps only the missing folder, since a compiler tries hundreds in each.
func (s *classifier) foldFolders() {
	var missing []File
	for id, file := range s.files {
		if id.by == Absence && (strings.HasPrefix(id.path, "/usr/lib/gcc/") || strings.HasPrefix(id.path, "/usr/") && strings.HasSuffix(id.path, ".gch")) {
			delete(s.files, id) // Only another compiler would put anything there.
		} else if id.by == Absence && strings.HasPrefix(id.path, "/usr/") {
			for delete(s.files, id); !fspath.Exists(filepath.Dir(file.Path)); {
				file.Path = filepath.Dir(file.Path)
			}
			missing = append(missing, file)
		}
	}
	for _, file := range missing {
		s.add(file)
	}
	above := map[string]bool{}
	mark := func(path string) {
		for ; !above[path]; path = filepath.Dir(path) {
			above[path] = true
		}
	}
	for id := range s.files {
		if id.by == Names || id.by == OwnNames || id.by == Modules {
			mark(id.path)
		} else if id.by != Absence && id.by != OnPath {
			mark(filepath.Dir(id.path))
		}
	}
	for path := range above {
		delete(s.files, fileID{path, Presence})
	}
	// Programs climb from their working folder, whose place must not count.
	for _, dir := range append(slices.Concat(s.private, s.caches), s.program.Dir) {
		for last := ""; dir != last; dir, last = filepath.Dir(dir), dir {
			delete(s.files, fileID{dir, Presence})
			delete(s.files, fileID{dir, Link})
		}
	}
}
