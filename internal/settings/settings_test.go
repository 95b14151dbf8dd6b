package settings

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

type limits struct {
	Nodes int `key:"nodes" default:"5000" min:"1"`
}

type example struct {
	Files  []string          `key:"files"`
	Format string            `key:"format" default:"text" oneof:"text bullet"`
	Share  *float64          `key:"share" min:"0" max:"1"`
	Env    map[string]string `key:"env"`
	Memory int               `key:"memory" default:"256" hash:"-"`
	Limits limits            `key:",inline"`
}

// load reads the table [t] of a file, with overrides written KEY=VALUE.
func load(text string, overrides ...string) (value example, err error) {
	tree, err := Parse("f.toml", []byte("[t]\n"+text))
	for _, override := range overrides {
		if key, text, _ := strings.Cut(override, "="); err == nil {
			err = tree.Set("--set", key, text)
		}
	}
	Defaults(&value)
	if err == nil {
		err = Decode(tree.Get("t"), "t", &value)
	}
	return value, err
}

func TestErrorsNameTheLineAndTheRemedy(t *testing.T) {
	for text, want := range map[string]string{
		"\nnode = 1":            `f.toml:3: .*"t.nodes"`,
		"nodes = 0":             "f.toml:2: .*t.nodes",
		"nodes = 1.5":           "f.toml:2: .*t.nodes",
		"share = 2":             "f.toml:2: .*t.share",
		"share = nan":           "f.toml:2: .*t.share",
		`format = "bulet"`:      "f.toml:2: .*bullet",
		"format = bullet":       "f.toml:2: .*in quotes",
		`files = "C:\games"`:    "f.toml:2: .*single quotes",
		"nodes =\u00a01":        "f.toml:2: .*U+00A0",
		"format = \u201ctext\"": "f.toml:2: .*U+201C",
	} {
		_, err := load(text)
		start, rest, _ := strings.Cut(want, ".*")
		if got := fmt.Sprint(err); !strings.HasPrefix(got, start) || !strings.Contains(got, rest) {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestEqualSettingsFlattenAlikeHoweverTheyAreGiven(t *testing.T) {
	flat := func(text string, overrides ...string) map[string]string {
		value, err := load(text, overrides...)
		if err != nil {
			t.Fatal(err)
		}
		return Flatten("t", value)
	}
	want := flat("files = [\"a b.pgn\"]\nshare = 1.0")
	for _, got := range []map[string]string{
		flat("share = 1\r\nfiles = 'a b.pgn'\r\nnodes = 5000\r\nmemory = 1"),
		flat("share = 0.5", "t.share=1", "t.files=a b.pgn"),
		flat("", `t.files=["a b.pgn"]`, "t.share=1.0"),
	} {
		if !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	if want["t.nodes"] != "5000" || maps.Equal(want, flat(`files = ["a", "b.pgn"]`+"\nshare = 1")) {
		t.Errorf("a default is left out, or two lists are confused: %v", want)
	}
}

func TestSecretsAreHiddenButStillCount(t *testing.T) {
	flat := func(secret string) string {
		return fmt.Sprint(Flatten("t", example{
			Env:   map[string]string{"API_TOKEN": secret},
			Files: []string{"https://me:" + secret + "@example.com/a", "PASSWORD=" + secret},
		}))
	}
	if a, b := flat("hunter2"), flat("hunter3"); strings.Contains(a, "hunter") || a == b {
		t.Errorf("got %s and %s", a, b)
	}
}
