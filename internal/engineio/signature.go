// An engine's signature: the node count of its own benchmark, by OpenBench's convention.

package engineio

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/proc"
)

const (
	benchTimeout = 2 * time.Minute
	summaryLines = 8 // at the end of a benchmark's output
)

// Signature runs `ENGINE bench`, which gets no options, and returns its node count, or 0 if
// the engine has no such command. The memo, which needs no files in its topic, keeps the answer.
func Signature(ctx context.Context, settings Settings, files recipe.Files, scratch func() (string, error), memo recipe.Memo) (int64, error) {
	question := BenchKey(settings, files)
	if answer, ok := memo.Get(question); ok {
		return strconv.ParseInt(answer, 10, 64)
	}
	s := New(settings, files, scratch)
	if err := s.prepareHome(); err != nil {
		return 0, s.errorf("%w", err)
	}
	var output proc.Tail
	timeout := min(benchTimeout, settings.searchTimeout())
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	switch err := s.runOnArguments(limited, &output, &output, "bench"); {
	case ctx.Err() != nil:
		return 0, ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		return 0, s.errorf("`bench` did not end within %s", timeout)
	case err != nil: // It refuses the word, or was killed, which is no answer to keep.
		return 0, nil
	}
	nodes := nodeCount(output.Lines(summaryLines))
	memo.Put(question, strconv.FormatInt(nodes, 10))
	return nodes, nil
}

// BenchKey is equal for engines whose benchmarks are one and the same run.
func BenchKey(settings Settings, files recipe.Files) string {
	key := fmt.Sprintf("%q %q", settings.Args, settings.Env)
	for i, file := range files.Inputs(settings.Role) {
		if i == 0 {
			key += " " + file.Digest().String()
		} else if isBesideBinary(file) || strings.Contains(key, file.Name()) {
			key += fmt.Sprintf(" %q %s", file.Name(), file.Digest())
		}
	}
	return digest.OfString(key).String()
}

// nodeCount reads a benchmark's summary as OpenBench does: it takes the leftmost count on the last line that has one.
// It returns 0 if there is none.
func nodeCount(lines []string) int64 {
	// searchFields matches the counts that a UCI engine's line gives after their names, which are not those of nodes.
	searchFields := regexp.MustCompile(`(?i)\b(?:time|depth|seldepth) \d+ (nodes \d+ nps \d+)`)
	benchNodes := regexp.MustCompile(`(?i)\b(\d+) nodes\b|\bnodes(?: searched)? (\d+)\b`)
	// thousands matches a number whose digits are in groups of three.
	thousands := regexp.MustCompile(`\b\d{1,3}(?:[,'_’]\d{3})+\b`)
	punctuation := regexp.MustCompile(`[^a-zA-Z0-9]+`)
	for _, line := range slices.Backward(lines) {
		if strings.HasPrefix(line, "info ") && !strings.HasPrefix(line, "info string") {
			break // The count of one search is not the total.
		}
		line = thousands.ReplaceAllStringFunc(line, func(number string) string { return punctuation.ReplaceAllString(number, "") })
		line = searchFields.ReplaceAllString(punctuation.ReplaceAllString(line, " "), "$1")
		if found := benchNodes.FindStringSubmatch(line); found != nil {
			nodes, _ := strconv.ParseInt(found[1]+found[2], 10, 64) // One too large to hold is still a signature.
			return nodes
		}
	}
	return 0
}
