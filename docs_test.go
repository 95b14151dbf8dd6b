package main

// These tests keep the manual true.

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/shlex"
	"github.com/rogpeppe/go-internal/testscript"
)

// blocks returns the content of a page's code blocks in one language.
func blocks(page, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(page, -1) {
		found = append(found, match[1])
	}
	return found
}

// follow PAGE runs a page's shell blocks as one script, which stops at the first command that fails.
func follow(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("sh", "-ec", strings.Join(blocks(ts.ReadFile(args[0]), "sh"), "")))
}

// checkDocs expects every link to lead somewhere, every configuration to load, and every call to have valid flags.
func checkDocs(t *testing.T, binary string) {
	pages, _ := filepath.Glob("docs/*.md")
	for _, name := range append(pages, "README.md") {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		page := string(text)
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)(#[\w-]+)?\)`).FindAllStringSubmatch(page, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(name), link[1])); err != nil {
				t.Errorf("%s links to %s: %v", name, link[1], err)
			}
		}
		try := func(what, config string, args ...string) {
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, "kingmaker.toml"), []byte(config), 0o666); err != nil {
				t.Fatal(err)
			}
			if said, err := exec.Command(binary, append(args, "-C", dir)...).CombinedOutput(); err != nil {
				t.Errorf("%s has\n%s\nwhich gives: %s", name, what, said)
			}
		}
		configs := append(blocks(page, "toml"), "")
		for _, config := range configs {
			try(config, config, "config")
		}
		for _, call := range regexp.MustCompile(`(?m)^kingmaker ([^|>&\\\n]*)`).FindAllStringSubmatch(strings.Join(blocks(page, "sh"), ""), -1) {
			if args, err := shlex.Split(call[1]); err == nil {
				try(call[0], configs[0], append([]string{"--help"}, args...)...)
			}
		}
	}
}
