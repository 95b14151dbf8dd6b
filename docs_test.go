package main

// These tests keep the manual true.

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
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

// manualPages returns the text of the README and of each page in docs, by path.
func manualPages(t *testing.T) map[string]string {
	names, _ := filepath.Glob("docs/*.md")
	pages := map[string]string{}
	for _, name := range append(names, "README.md") {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		pages[name] = string(text)
	}
	return pages
}

// anchors returns the names by which links reach a page's headings, as GitHub spells them.
func anchors(page string) (names []string) {
	prose := regexp.MustCompile("(?ms)^```.*?^```").ReplaceAllString(page, "")
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(prose, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func TestLinksLeadToAFileAndAHeading(t *testing.T) {
	pages := manualPages(t)
	for name, page := range pages {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(page, -1) {
			file, anchor := name, link[2]
			if link[1] != "" {
				file = filepath.Join(filepath.Dir(name), link[1])
			}
			if _, err := os.Stat(file); err != nil {
				t.Errorf("%s links to %s: %v", name, link[1], err)
			}
			if target, isPage := pages[file]; isPage && anchor != "" && !slices.Contains(anchors(target), anchor) {
				t.Errorf("%s links to #%s, which is no heading of %s", name, anchor, file)
			}
		}
	}
}

// checkDocs expects every configuration to load, and every call to have valid flags.
func checkDocs(t *testing.T, binary string) {
	for name, page := range manualPages(t) {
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
