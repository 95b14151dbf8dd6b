package placeholder

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func setOf(values ...string) Set {
	return Set{regexp.MustCompile(`\{input\}`), func(string, bool) ([]string, error) { return values, nil }}
}

// Each line prints the value in brackets, from another kind of place.
const everyPlace = `printf '[%s]\n' {input} "{input}" '{input}' "$unset{input}" # {input}
name={input}; printf '[%s]\n' "$name" "$(printf %s {input})" "$(printf %s "{input}")"
cat <<END
[{input}]
END
cat <<'END'
[{input}]
END
`

func TestAValueStaysOneWordInARealShell(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	dir := t.TempDir()
	pieces := []string{" ", "a", "'", `"`, `\`, "$", "$(touch x)", "`touch x`", ";touch x", "*", "[1]", "~", "#", "é", "{input}", "&", ")", "="}
	rapid.Check(t, func(t *rapid.T) {
		value := " " + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 5).Draw(t, "value"), "")
		words, err := setOf(value).Fill([]string{"sh", "-c", everyPlace})
		if err != nil {
			t.Fatal(err)
		}
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir = dir
		got, err := cmd.CombinedOutput()
		left, _ := os.ReadDir(dir)
		if err != nil || string(got) != strings.Repeat("["+value+"]\n", 9) || len(left) > 0 {
			t.Fatalf("%s\nprinted %s(%v) and left %v", words[2], got, err, left)
		}
	})
}

func TestOnlyAShellsScriptIsQuoted(t *testing.T) {
	for command, want := range map[string]string{
		"nice|/bin/bash|-euo|pipefail|-c|cat {input}": "cat 'a b'",
		"sh|-ec|--|cat {input} ${input}":              "cat 'a b' ${input}",
		"bash|-c|echo $'\\t{input}'":                  "echo $'\\t''a b'$''",
		"sh|-c|{input}":                               "'a b'",
		"sh|-c|cat \"$1\"|sh|{input}":                 "a b",
		"sh|script.sh|-c|x{input}":                    "xa b",
		"grep|-c|--file={input}":                      "--file=a b",
		"python3|-c|open('{input}')":                  "open('a b')",
	} {
		words, err := setOf("a b").Fill(strings.Split(command, "|"))
		if err != nil || words[len(words)-1] != want {
			t.Errorf("%s gave %q, %v", command, words, err)
		}
	}
}

func TestWhatCannotStayTextIsRefused(t *testing.T) {
	for _, command := range []string{
		"sh|-c|echo `cat {input}`", "sh|-c|echo $(( {input} ))", "sh|-c|echo ${x:-{input}}", `sh|-c|echo \{input}`,
		"sh|-c|cat <<END\n{input}\nEND", "sh|-c|echo '{input}", "python3|-c|open('{input}')",
	} {
		if words, err := setOf("a'\nEND\ntouch x").Fill(strings.Split(command, "|")); err == nil {
			t.Errorf("%s gave %q", command, words)
		}
	}
}

func TestAListAloneBecomesSeveralWords(t *testing.T) {
	words, err := setOf("a b", Path("-c")).Fill([]string{"cat", "{input}", "{other}"})
	if err != nil || !slices.Equal(words, []string{"cat", "a b", "./-c", "{other}"}) {
		t.Errorf("got %q, %v", words, err)
	}
}
