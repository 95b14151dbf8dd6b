// Package filekind says what a file is, for the error about a file of the wrong kind.
package filekind

import (
	"bytes"
	"fmt"
	"io"
	"regexp"

	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

// A Kind is what a stage may want a file to be.
type Kind string

// The kinds that stages ask for.
const (
	PGN     Kind = "PGN"
	EPD     Kind = "EPD"
	Records Kind = "records"
)

// others are tried in order on the start of a file that holds no records.
var others = []struct {
	kind            Kind
	pattern, advice string
}{
	{"a Git LFS pointer", `^version https://git-lfs`, "`git lfs pull` fetches the file itself"},
	{"a web page", `(?i)^\s*<(!doctype html|html)`, "download the file that it links to"},
	{"a program", `^(\x7fELF|MZ.\x00)`, "an engine goes in a table [engines.NAME]"},
	{PGN, `(?m)^\s*(\[\w+ "|1\. ?[a-hN][a-h]?[34]\b)`, "`kingmaker games --pgn FILE` reads it, and `positions` makes records of it"},
	{EPD, `(?m)^\s*\w+(/\w+){7} [wb] `, "`kingmaker suite` takes it as tests, and `book` and `selfplay` as openings"},
	{"text in UTF-16 with no byte order mark", `^\x00?([\t-~]\x00){8}`, "save it as UTF-8"},
	{"binary data", `\x00`, "if it is a database such as ChessBase's or Scid's, export its games as PGN"},
}

// Explain says what a file is and what takes it, or returns "" if it is of the wanted kind or of none that is known.
func Explain(file unpack.Source, wanted Kind) string {
	kind, title, advice := recognise(file)
	if kind == "" || kind == wanted {
		return ""
	}
	return fmt.Sprintf("%s is %s, not %s; %s", file.Name(), title, wanted, advice)
}

func recognise(file unpack.Source) (kind Kind, title, advice string) {
	stream, err := records.Sniff(file)
	if err != nil {
		return "", "", ""
	}
	defer func() { _ = stream.Close() }()
	if reader, err := stream.Records(records.Auto); err == nil && len(stream.Head) > 0 {
		return Records, fmt.Sprintf("a file of training records (%s)", reader.Format().Spec()), "`kingmaker convert`, `stats` and `net` take those"
	}
	head, _ := io.ReadAll(unpack.Text(bytes.NewReader(stream.Head))) // What was decoded will do.
	for _, other := range others {
		if regexp.MustCompile(other.pattern).Match(head) {
			return other.kind, string(other.kind), other.advice
		}
	}
	return "", "", ""
}
