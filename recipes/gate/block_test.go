package gate

import (
	"testing"

	"github.com/kingmaker/kingmaker/internal/engineio"
)

func TestTheBlockGivesTheWholeTimeControl(t *testing.T) {
	for clock, want := range map[string]string{"10+0.1": "10+0.1s", "1:30": "90+0s", "40/10+0.1": "40/10+0.1s"} {
		if got := limitText(engineio.Limit{Clock: clock}); got != want {
			t.Errorf("%s is written as %s, want %s", clock, got, want)
		}
	}
}
