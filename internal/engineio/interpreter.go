// Engines that another program runs: jars, scripts and .NET assemblies.

package engineio

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// interpreters holds the command that runs each kind of file.
var interpreters = map[string][]string{
	".jar": {"java", "-jar"},
	".dll": {"dotnet"},
	// Python is to answer at once, and to leave no compiled files among the user's sources.
	".py": {python(), "-u", "-B"},
	".js": {"node"}, ".mjs": {"node"}, ".cjs": {"node"},
}

func python() string {
	if runtime.GOOS == "windows" {
		return "python"
	}
	return "python3"
}

func interpreterOf(name string) []string { return interpreters[strings.ToLower(filepath.Ext(name))] }

// IsInterpreted reports whether an engine in a file of that name need not be executable.
func IsInterpreted(name string) bool { return interpreterOf(name) != nil }

// Command returns the words that start the engine in a file. A script that can run by itself chooses its own interpreter.
func Command(path string) []string {
	if !IsInterpreted(path) || runsByItself(path) {
		return []string{path}
	}
	return append(append([]string{}, interpreterOf(path)...), path)
}

// runsByItself reports whether a file is executable, and starts with #! and a program that is installed.
func runsByItself(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	first, _ := bufio.NewReader(file).ReadSlice('\n') // What is no line names no program.
	line, marked := strings.CutPrefix(string(first), "#!")
	words := strings.Fields(line)
	if !marked || len(words) == 0 || strings.Contains(line, "\r") {
		return false
	}
	programs := []string{path, words[0]}
	if filepath.Base(words[0]) == "env" && len(words) == 2 {
		programs = append(programs, words[1])
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			return false
		}
	}
	return true
}
