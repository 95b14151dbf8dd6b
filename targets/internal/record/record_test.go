package record

import (
	"bytes"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEditsLeadFromOneTextToTheOther(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "\n", "c\r\n", "@@ -1\n", "+", "-", `\ x`, "d", "1\n2\n3\n4\n5\n6\n7\n8\n"}), 0, 20)
	rapid.Check(t, func(t *rapid.T) {
		before, after := []byte(strings.Join(pieces.Draw(t, "before"), "")), []byte(strings.Join(pieces.Draw(t, "after"), ""))
		if got := Apply(before, Diff(before, after)); got == nil || !bytes.Equal(got, after) {
			t.Fatalf("the edits %v give %q", Diff(before, after), got)
		}
	})
}

func TestEditsThatDoNotFitAreRefused(t *testing.T) {
	for _, edits := range [][]Edit{{{Line: 0}}, {{Line: 9}}, {{Line: 1, Remove: 9}}, {{Line: 1, Remove: -1}}, {{Line: 2}, {Line: 1}}} {
		if got := Apply([]byte("a\nb\n"), edits); got != nil {
			t.Errorf("%v give %q", edits, got)
		}
	}
}

func TestOnlyTextWithoutSecretsIsRecorded(t *testing.T) {
	for text, shareable := range map[string]bool{
		`token = strtok(line, " ");`:         true,
		`if (token == "position") {`:         true,
		`let token: &str = words[0];`:        true,
		`const char *password = "hunter2";`:  false,
		`UPLOAD_TOKEN := hunter2`:            false,
		`NET = https://me:hunter2@host/a.nn`: false,
		"a\x00b":                             false,
		"caf\xe9":                            false,
	} {
		room := maxEdits
		if _, whyNot := shareableEdits("file", nil, []byte(text), &room); (whyNot == "") != shareable {
			t.Errorf("%q is judged so: %q", text, whyNot)
		}
	}
}

func TestARemoteLosesItsCredentialsAndLocalPaths(t *testing.T) {
	for remote, want := range map[string]string{
		"https://me:pw@example.com/a.git?token=x": "https://example.com/a.git",
		"git@example.com:me/a.git":                "git@example.com:me/a.git",
		"/home/me/a":                              "",
		"file:///home/me/a":                       "",
	} {
		if got := publicAddress(remote); got != want {
			t.Errorf("%s becomes %q, want %q", remote, got, want)
		}
	}
}
