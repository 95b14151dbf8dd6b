//go:build amd64 || arm64

package observe

// This file keeps account of the paths that a program names. Each is looked at
// while the program waits, so that it is found as the program is about to find it.

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/kingmaker/kingmaker/internal/sys/fspath"
)

type fileLog struct {
	entries map[string]*entry
	// replaced holds the entries of what once stood at a path.
	replaced []*entry
	// made, written and writable hold real paths. What is made owes nothing to what stood there before.
	made, written, writable map[string]bool
	realFolders             map[string]string
	// attempts are the changes that have been asked for, and may yet fail.
	attempts []attempt
	// looks holds what each thread has just looked at, and importing the threads that are finding Python's modules.
	looks     map[uint32]repeatedLook
	importing map[uint32]bool
	unseen    []string
	setuid    string
}

// An attempt is a call that would change what stands at a path. A call is reported before
// it runs, and its result never is, so only the path itself can show that it succeeded.
type attempt struct {
	thread    uint32
	place     string
	before    inodeState
	succeeded func()
}

// An inodeState is zero where nothing stands. It does not follow a link.
type inodeState struct {
	inode   uint64
	size    int64
	changed unix.Timespec
}

type entry struct {
	Access
	first stamp
	ran   bool
	// imported is the folder as it was when Python last listed it.
	imported stamp
}

type repeatedLook struct {
	path  string
	times int
}

type stamp struct {
	kind     Kind
	size     int64
	modified unix.Timespec
	inode    uint64
}

func newFileLog() *fileLog {
	return &fileLog{
		entries: map[string]*entry{}, made: map[string]bool{}, written: map[string]bool{}, writable: map[string]bool{},
		realFolders: map[string]string{}, looks: map[uint32]repeatedLook{}, importing: map[uint32]bool{},
	}
}

func stampOf(path string) (s stamp, isLink bool) {
	var info unix.Stat_t
	err := unix.Lstat(path, &info)
	isLink = err == nil && info.Mode&unix.S_IFMT == unix.S_IFLNK
	if isLink {
		err = unix.Stat(path, &info)
	}
	if err != nil {
		return stamp{}, isLink
	}
	s = stamp{Special, info.Size, info.Mtim, info.Ino}
	switch info.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		s.kind = File
	case unix.S_IFDIR:
		s.kind = Folder
	}
	return s, isLink
}

func inodeStateOf(path string) inodeState {
	var info unix.Stat_t
	if unix.Lstat(path, &info) != nil {
		return inodeState{}
	}
	return inodeState{info.Ino, info.Size, info.Ctim}
}

func (f *fileLog) try(thread uint32, place string, succeeded func()) {
	f.attempts = append(f.attempts, attempt{thread, place, inodeStateOf(place), succeeded})
}

// settle notes the attempts that have succeeded. One has failed if its thread has ended, or is the caller of a new call.
func (f *fileLog) settle(caller uint32) {
	f.attempts = slices.DeleteFunc(f.attempts, func(a attempt) bool {
		over := a.thread == caller || unix.Kill(int(a.thread), 0) == unix.ESRCH
		if inodeStateOf(a.place) == a.before {
			return over
		}
		a.succeeded()
		return true
	})
}

// clean returns "" for the kernel's own files. It resolves ".." as the kernel does, after the links before it.
func (f *fileLog) clean(path string) string {
	if at := strings.LastIndex(path+"/", "/../"); at >= 0 {
		path = f.realFolder(path[:at+3]) + path[at+3:]
	}
	path = filepath.Clean(path)
	top, rest, _ := strings.Cut(path[1:], "/")
	if top == "proc" || top == "sys" || top == "dev" && !strings.HasPrefix(rest, "shm/") {
		return ""
	}
	return path
}

func (f *fileLog) realFolder(folder string) string {
	real, known := f.realFolders[folder]
	if !known {
		var err error
		if real, err = filepath.EvalSymlinks(folder); err != nil {
			real = filepath.Clean(folder)
			if parent := filepath.Dir(real); parent != real {
				real = filepath.Join(f.realFolder(parent), filepath.Base(real))
			}
		}
		f.realFolders[folder] = real
	}
	return real
}

// place returns a path with no link but, perhaps, its last part.
func (f *fileLog) place(path string) string {
	return filepath.Join(f.realFolder(filepath.Dir(path)), filepath.Base(path))
}

func (f *fileLog) madeAbove(real string) bool {
	for ; len(real) > 1; real = filepath.Dir(real) {
		if f.made[real] {
			return true
		}
	}
	return false
}

func (f *fileLog) entry(path string) *entry {
	e := f.entries[path]
	if e == nil {
		first, isLink := stampOf(path)
		e = &entry{Access: Access{Path: path, Real: f.place(path), Kind: first.kind}, first: first}
		if isLink {
			e.Real = linkEnd(e.Real)
		}
		e.Own, f.entries[path] = f.madeAbove(e.Real), e
	}
	return e
}

// linkEnd returns where a link leads, even if nothing is there.
func linkEnd(link string) string {
	if real, err := filepath.EvalSymlinks(link); err == nil {
		return real
	}
	target, _ := os.Readlink(link)
	if filepath.IsAbs(target) {
		return filepath.Clean(target)
	}
	return filepath.Join(filepath.Dir(link), target)
}

func (f *fileLog) noteUnseen(what string) {
	const most = 5
	if len(f.unseen) < most && !slices.Contains(f.unseen, what) {
		f.unseen = append(f.unseen, what)
	}
}

func (f *fileLog) look(thread uint32, path string) {
	if f.entry(path).Kind == Folder {
		f.enter(path)
	}
	if last := f.looks[thread]; last.path == path {
		f.looks[thread] = repeatedLook{path, last.times + 1}
	} else {
		f.looks[thread] = repeatedLook{path, 1}
	}
}

// compiledModule matches a file in Python's cache, and captures the folder and the name of its module.
var compiledModule = regexp.MustCompile(`^(.*)/__pycache__/([^./]+)\.[^/]*pyc$`)

func (f *fileLog) open(thread uint32, path string, flags uint64) *entry {
	e, mode := f.entry(path), flags&unix.O_ACCMODE
	made := func() { f.made[e.Real], f.written[e.Real] = true, true }
	switch {
	case flags&unix.O_PATH != 0:
	case flags&unix.O_TRUNC != 0 && e.Kind != Absent:
		f.try(thread, e.Real, made)
	case flags&unix.O_CREAT != 0 && e.Kind == Absent:
		f.attempts = append(f.attempts, attempt{thread: thread, place: e.Real, succeeded: made})
	case e.Kind == Absent && mode != unix.O_RDONLY:
	case mode == unix.O_WRONLY:
		f.written[e.Real] = true
	default:
		e.Read = e.Read || !f.made[e.Real]
		f.writable[e.Real] = f.writable[e.Real] || mode == unix.O_RDWR
	}
	// Python has only looked at the module, but reads it in this form.
	if strings.HasSuffix(path, ".pyc") {
		if source := f.entries[compiledModule.ReplaceAllString(path, "$1/$2.py")]; source != nil && source != e {
			source.Read = source.Read || !f.made[source.Real]
		}
	}
	return e
}

// enter notes each step to a folder. Later paths are relative to the folder itself, and so lack the links that led there.
func (f *fileLog) enter(path string) {
	for e := f.entry(path); e.Path != e.Real && len(path) > 1; e = f.entry(path) {
		path = filepath.Dir(path)
	}
}

// openFolder tells Python's search for modules from a listing by the script. The search looks at
// the folder several times over first, and comes back after one look if the folder has changed.
func (f *fileLog) openFolder(thread uint32, path string, executable func() string) {
	f.enter(path)
	delete(f.importing, thread)
	if last := f.looks[thread]; last.path == path && strings.HasPrefix(filepath.Base(executable()), "python") {
		e := f.entry(path)
		if now, _ := stampOf(path); last.times > 2 || e.imported != (stamp{}) && e.imported != now {
			f.importing[thread], e.imported = true, now
		}
	}
}

func (f *fileLog) list(thread uint32, path string) {
	if e := f.entry(path); f.importing[thread] {
		e.Imported = true
	} else {
		e.Listed = true
	}
}

// run also notes a script's interpreter, which the kernel opens by itself.
func (f *fileLog) run(path string) {
	e := f.entry(path)
	if e.ran {
		return
	}
	e.Read = e.Read || !f.made[e.Real]
	var info unix.Stat_t
	if unix.Stat(path, &info) != nil || info.Mode&unix.S_IFMT != unix.S_IFREG {
		return
	}
	e.ran = true
	if info.Mode&unix.S_ISUID != 0 && int(info.Uid) != os.Geteuid() {
		f.setuid = path
	}
	line, _, _ := strings.Cut(string(fspath.Head(path, 256)), "\n")
	if rest, isScript := strings.CutPrefix(line, "#!"); isScript {
		if words := strings.Fields(rest); len(words) > 0 && filepath.IsAbs(words[0]) {
			f.run(filepath.Clean(words[0]))
		}
	}
}

func (f *fileLog) create(thread uint32, path string) {
	if place := f.place(path); inodeStateOf(place) == (inodeState{}) {
		f.try(thread, place, func() { f.replace(path) })
	}
}

// replace notes a new thing at a path. It may be a link, so what was known of the path no longer holds.
func (f *fileLog) replace(path string) {
	place := f.place(path)
	f.made[place], f.written[place] = true, true
	if e := f.entries[path]; e != nil {
		if !e.Own {
			f.replaced = append(f.replaced, e)
		}
		delete(f.entries, path)
	}
	if _, known := f.realFolders[path]; known {
		clear(f.realFolders)
	}
}

func (f *fileLog) change(thread uint32, path string) {
	place := f.place(path)
	f.try(thread, place, func() { f.written[place] = true })
}

func (f *fileLog) move(thread uint32, from, to string) {
	f.open(thread, from, unix.O_RDONLY)
	f.change(thread, from)
	f.try(thread, f.place(to), func() { f.replace(to) })
}

func (f *fileLog) link(thread uint32, from, to string) {
	f.open(thread, from, unix.O_RDONLY)
	f.create(thread, to)
}

// trace returns what has been done so far. The log can go on afterwards.
func (f *fileLog) trace() Trace {
	f.settle(0)
	trace := Trace{Unseen: slices.Clone(f.unseen), Setuid: f.setuid}
	for _, e := range slices.AppendSeq(slices.Clone(f.replaced), maps.Values(f.entries)) {
		access := e.Access
		access.Written, access.Writable = f.written[e.Real] || e.Kind == Absent && f.made[e.Real], f.writable[e.Real]
		if !access.Written && !e.Own {
			now, _ := stampOf(e.Real)
			changed := now.kind != e.Kind || e.Kind == File && now != e.first
			// What was absent may have come with a folder that the program moved into place.
			access.Written = changed && (access.Writable || e.Kind == Absent && f.madeAbove(e.Real))
			access.Changed = changed && !access.Written
		}
		trace.Accesses = append(trace.Accesses, access)
	}
	slices.SortStableFunc(trace.Accesses, func(a, b Access) int { return strings.Compare(a.Path, b.Path) })
	return trace
}
