// How the page writes numbers, times and lists.

package report

import (
	"fmt"
	"html/template"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/manifest"
)

func formats() template.FuncMap {
	return template.FuncMap{
		"count":   count[int],
		"count64": count[int64],
		"bytes":   terminal.Bytes,
		"seconds": func(s float64) string { return terminal.Duration(time.Duration(s * float64(time.Second))) },
		"when":    func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") },
		"short":   func(d manifest.Digest) string { return d.String()[:12] },
		"percent": percent,
		"signed":  signed,
		"words":   words,
		"joint":   joint,
		"list":    list,
		"base":    path.Base,
		"some":    someNames,
		"number":  func(format string, x *float64) string { return printf(format, *x) },
		"printf":  printf,
		"buildID": buildID,
		"given":   givenParameters,
	}
}

func count[N int | int64](n N) string { return terminal.Number(int64(n)) }

func percent(share float64) string { return printf("%.1f%%", 100*share) }

var signedZero = regexp.MustCompile(`[-+](0(?:\.0+)?)($|[^.\d])`)

// printf is for numbers, and gives no sign to one that rounds to zero.
func printf(format string, args ...any) string {
	return signedZero.ReplaceAllString(fmt.Sprintf(format, args...), "$1$2")
}

// signed uses a true minus, which is as wide as the plus.
func signed(decimals int, x float64) string {
	return strings.Replace(printf("%+.*f", decimals, x), "-", "−", 1)
}

// words turns the name of a count or check into plain words.
func words(name string) string { return strings.ReplaceAll(name, "_", " ") }

// joint returns what comes before item i of n in a sentence's list.
func joint(i, n int) string {
	switch i {
	case 0:
		return ""
	case n - 1:
		return " and "
	}
	return ", "
}

func list(items []string) string {
	var text strings.Builder
	for i, item := range items {
		text.WriteString(joint(i, len(items)) + item)
	}
	return text.String()
}

func share[N int | int64 | float64](part, whole N) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// titled tells the instances of a target apart.
func titled(title string, s *stage) string {
	if s.instance() == "" {
		return title
	}
	return title + ": " + s.instance()
}
