package engineio

import (
	"slices"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// Otherwise a process's first game would be searched in another way than its
// later ones, and the games would depend on the number of jobs.
func TestAConfiguredMultiPVReturnsAfterATurnWithItsOwn(t *testing.T) {
	for configured, want := range map[string][]string{"": {"4", "1"}, "3": {"3", "4", "3"}} {
		u := &uci{pipe: &pipe{input: make(chan string, 16)}, said: About{Options: []string{"MultiPV"}}}
		if configured != "" {
			u.setOption("MultiPV", configured)
		}
		for _, lines := range []int{0, 4, 4, 0, 0} {
			if _, err := u.search(&game{start: chess.Start(), limit: Limit{Depth: 1}}, Turn{MultiPV: lines}); err != nil {
				t.Fatal(err)
			}
		}
		close(u.pipe.input)
		var got []string
		for sent := range u.pipe.input {
			if value, ok := strings.CutPrefix(sent, "setoption name MultiPV value "); ok {
				got = append(got, strings.TrimSpace(value))
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("with the option %q, MultiPV was set to %q, want %q", configured, got, want)
		}
	}
}
