package quota

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/recipe"
)

// A tally is a Reporter that keeps counts and warnings.
type tally struct {
	recipe.Reporter
	counts   map[string]int64
	warnings []string
}

func (r *tally) Count(name string, n int64) { r.counts[name] += n }

func (r *tally) Warn(format string, args ...any) {
	r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
}

func TestTheKindsAddUpToTheCount(t *testing.T) {
	for size, want := range map[Size]Rows{{10, 0.3}: {3, 7}, {5, 0.5}: {3, 2}, {7, 1}: {7, 0}, {1, 0.3}: {0, 1}} {
		if got := size.Wanted(); got != want {
			t.Errorf("%v gives %v, want %v", size, got, want)
		}
	}
}

func TestOnlyAShortfallIsWarnedOf(t *testing.T) {
	r := &tally{counts: map[string]int64{}}
	Size{10, 0.3}.Report(r, Rows{Drawn: 1, Decisive: 7})
	if r.counts["rows"] != 8 || len(r.warnings) != 1 || !strings.HasPrefix(r.warnings[0], "3 drawn rows are wanted, but the input has only 1;") {
		t.Errorf("got %v and %q", r.counts, r.warnings)
	}
}
