package download

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	pinned := "#sha256=" + strings.Repeat("a", 64)
	for ref, want := range map[string]string{
		"https://me:secret@example.org:8443/a.pgn?max=5&token=secret&X-Amz-Signature=secret&id=7": "https://example.org:8443/a.pgn?max=5&token=***&X-Amz-Signature=***&id=7",
		"http://127.0.0.1:80/a.pgn":                   "http://127.0.0.1:80/a.pgn",
		"http://example.org/a.pgn" + pinned:           "http://example.org/a.pgn",
		"http://example.org/a.pgn":                    "",
		"http://me:secret@example.org/a.pgn" + pinned: "",
		"https://example.org/a.pgn#sha256=abc":        "",
		"https://me:secret/x@example.org/a.pgn":       "",
		"https:///a.pgn":                              "",
	} {
		p, err := Parse(ref)
		if p.Address != want || (err == nil) != (want != "") || err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%s gives %q, %v", ref, p.Address, err)
		}
	}
}

func TestAFileCannotBeNamedOutOfItsFolder(t *testing.T) {
	for address, want := range map[string]string{
		"https://example.org/twic/my%20games.zip?x=1": "my-games.zip", "https://example.org/a/%2e%2e": "file",
		"https://example.org": "file", "https://example.org/..%5C..%5Cx": "x",
	} {
		if file, _ := (Params{Address: address}).Names(); file != want {
			t.Errorf("%s gives %s", address, file)
		}
	}
}
