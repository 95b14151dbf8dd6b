package experiment

// This file reads the summaries of a folder of records.

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// Suffix ends the name of every record.
const Suffix = ".json"

// rerunField begins the part of a record that only repeating it needs. It comes last, and is most of the file.
const rerunField = "\n  \"rerun\": {"

// Names lists the records of a workspace by their paths in it. Their names hold their IDs.
func Names(root string) ([]string, error) {
	folder, err := os.Open(filepath.Join(root, Folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	names, err := folder.Readdirnames(0)
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, Suffix) || strings.HasPrefix(name, ".") })
	slices.Sort(names)
	for i, name := range names {
		names[i] = path.Join(Folder, name)
	}
	return names, err
}

// Read returns the results in some records of a workspace, newest first, and what is wrong with each that cannot be read.
func Read(root string, names []string) (results []Summary, problems []error) {
	summaries, errs := make([]Summary, len(names)), make([]error, len(names))
	workers := runtime.GOMAXPROCS(0)
	var group sync.WaitGroup
	for first := range workers {
		group.Go(func() {
			buffer := make([]byte, 4<<10)
			for i := first; i < len(names); i += workers {
				summaries[i], errs[i] = readSummary(root, names[i], buffer)
			}
		})
	}
	group.Wait()
	results = summaries[:0]
	for i, err := range errs {
		if err != nil {
			problems = append(problems, err)
		} else {
			results = append(results, summaries[i])
		}
	}
	return merge(results), problems
}

func readSummary(root, name string, buffer []byte) (s Summary, _ error) {
	file, err := os.Open(filepath.Join(root, name))
	if err != nil {
		return s, err
	}
	defer func() { _ = file.Close() }()
	text := summaryText(file, buffer)
	if text == nil {
		text, err = io.ReadAll(file)
		if err != nil {
			return s, err
		}
	}
	s, err = ParseSummary(name, text)
	s.Files = []string{name}
	return s, err
}

// summaryText returns the start of a record as a JSON object, so that the rest need not be read. It is nil unless
// the summary fits in the buffer, and the file is laid out as it was written and ends as a whole one does.
func summaryText(file *os.File, buffer []byte) []byte {
	info, err := file.Stat()
	if err != nil {
		return nil
	}
	ending := make([]byte, len("\r\n}\r\n"))
	if _, err := file.ReadAt(ending, info.Size()-int64(len(ending))); err != nil || !bytes.HasSuffix(bytes.TrimRight(ending, "\r\n"), []byte("\n}")) {
		return nil
	}
	n, _ := file.ReadAt(buffer, 0) // A short record ends within the buffer.
	start, _, found := bytes.Cut(buffer[:n], []byte(rerunField))
	if !found {
		return nil
	}
	return append(bytes.TrimRight(start, ",\r"), '}')
}

// ParseSummary reads the text of a record. Errors call it by name.
func ParseSummary(name string, text []byte) (s Summary, _ error) {
	err := json.Unmarshal(TrimMark(text), &s)
	switch {
	case s.Version > Version:
		return s, fmt.Errorf("%s has format version %d, and this Kingmaker reads up to %d; upgrade it", name, s.Version, Version)
	case err != nil:
		return s, fmt.Errorf("%s is torn or is not a record (%w); get it back from git, or delete it", name, err)
	case s.Version < 1 || s.ID == "" || s.Target == "":
		return s, fmt.Errorf("%s is not a record: it names no version, id or target", name)
	}
	if s.Engines == nil {
		s.Engines = []Engine{}
	}
	return s, nil
}

// TrimMark drops the byte order mark that an editor may have put before a record.
func TrimMark(text []byte) []byte { return bytes.TrimPrefix(text, []byte("\ufeff")) }
