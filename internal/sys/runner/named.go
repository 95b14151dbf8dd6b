package runner

// This file is the rule for a program that could not be watched: whatever is named counts, whatever it is called.

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/fspath"
)

// maxFolderFiles is how many files of a named folder count by their content.
const maxFolderFiles = 2000

func endsPath(r rune) bool { return r <= ' ' || strings.ContainsRune("=\"'`,;()<>|&[]", r) }

// pathWords lists what may be paths in an argument or a value: all of it, what follows =, each word and each part of a list.
func pathWords(text string) []string {
	_, value, _ := strings.Cut(text, "=")
	words := []string{text, value}
	for word := range strings.FieldsFuncSeq(text, endsPath) {
		for _, part := range filepath.SplitList(word) {
			words = append(words, part, strings.TrimPrefix(part, "@"))
			if slash := strings.IndexAny(part, "/."); slash > 0 && part[0] == '-' {
				words = append(words, part[slash:]) // -I/abs/include
			}
		}
	}
	slices.Sort(words)
	return slices.DeleteFunc(slices.Compact(words), func(word string) bool { return word == "" })
}

func withHome(word string) string {
	return fspath.ExpandHome(homeVariable.ReplaceAllLiteralString(word, "~/"))
}

var homeVariable = regexp.MustCompile(`^\$(HOME|\{HOME\})/`)

func absolute(dir, word string) string {
	word = withHome(word)
	if filepath.IsAbs(word) {
		return filepath.Clean(word)
	}
	return filepath.Join(dir, word)
}

// settings lists all that the user has told the program.
func (p Program) settings() []string {
	return slices.Concat(p.Words[1:], p.Env, Assignments(p.Passed), p.Told)
}

// literalPaths lists the absolute paths that its settings and scripts spell out.
func (p Program) literalPaths() (paths []string) {
	// A search path is keyed as moving with the workspace.
	texts := slices.DeleteFunc(p.settings(), func(setting string) bool {
		name, value, _ := strings.Cut(setting, "=")
		return slices.Contains(searchPaths, name) && value == os.Getenv(name)
	})
	for _, script := range p.Scripts {
		texts = append(texts, script.Text)
	}
	for _, text := range texts {
		for _, word := range pathWords(text) {
			word = withHome(word)
			if filepath.IsAbs(word) && !strings.Contains(word, "\n") {
				paths = append(paths, filepath.Clean(word))
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// NamedFolders lists the folders that its arguments and options name by their whole paths.
func (p Program) NamedFolders() []string {
	return slices.DeleteFunc(Program{Words: p.Words, Told: p.Told}.literalPaths(), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.IsDir() || isSharedFolder(path) || fspath.Within(path, p.Private...) || fspath.Within(p.Dir, path)
	})
}

// A namedFile is a path that would count, as it was before the run. info is nil if it was absent.
type namedFile struct {
	File
	info fs.FileInfo
}

// named lists what is named. Whether that is needed may turn out only when the program has run.
func (s *classifier) named() (files []namedFile) {
	p := s.program
	paths := slices.Clone(s.seen.Literal)
	for _, text := range p.settings() {
		for _, word := range pathWords(text) {
			if path := absolute(p.Dir, word); fspath.Exists(path) {
				paths = append(paths, path)
			}
		}
	}
	for _, script := range p.Scripts {
		if script.Path != "" {
			paths = append(paths, script.Path)
		}
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		info, err := os.Stat(path)
		switch {
		case s.excludes(path) || isSystem(path):
		case err != nil:
			if parent := filepath.Dir(path); fspath.Exists(parent) && parent != filepath.Dir(parent) {
				files = append(files, namedFile{File: File{Path: path, By: Absence}})
			}
		case info.Mode().IsRegular():
			files = append(files, namedFile{File{Path: path, By: Content}, info})
		case info.IsDir() && !fspath.Within(p.Dir, path) && !isSharedFolder(path):
			files = append(files, s.inFolder(path)...)
		}
	}
	return files
}

func (s *classifier) inFolder(folder string) (files []namedFile) {
	// The final separator makes the walk enter a folder that is a link.
	_ = filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry fs.DirEntry, _ error) error {
		path = filepath.Clean(path)
		switch info, err := os.Stat(path); {
		case err != nil || entry == nil: // The program cannot read it either.
		case entry.IsDir() && (entry.Name() == ".git" || s.excludes(path)):
			return fs.SkipDir
		case len(files) == maxFolderFiles:
			s.tooLarge = append(s.tooLarge, folder+" holds too many files to count them all")
			return fs.SkipAll
		case entry.IsDir():
			files = append(files, namedFile{File{Path: path, By: Names}, info})
		case info.Mode().IsRegular():
			files = append(files, namedFile{File{Path: path, By: byLook(path, info.Size())}, info})
		}
		return nil
	})
	return files
}

// addNamedLinks adds the links along each path that is spelt out, which a build may resolve unseen.
func (s *classifier) addNamedLinks() {
	for _, path := range s.seen.Literal {
		for ; !isSharedFolder(path) && !s.excludes(path); path = filepath.Dir(path) {
			if target, _ := os.Readlink(path); target != "" {
				s.add(File{Path: path, By: Link})
			}
		}
	}
}

// addNamed takes whatever changed during the run for the program's own output.
func (s *classifier) addNamed(files []namedFile) {
	s.seen.Unseen = append(s.seen.Unseen, s.tooLarge...)
	for _, file := range files {
		now, err := os.Stat(file.Path)
		if err != nil && file.info == nil || err == nil && file.info != nil && now.Size() == file.info.Size() && now.ModTime().Equal(file.info.ModTime()) {
			s.add(file.File)
		} else {
			s.seen.written = append(s.seen.written, file.Path)
		}
	}
}
