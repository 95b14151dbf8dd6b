package explain

import (
	"fmt"
	"testing"

	"github.com/kingmaker/kingmaker/artifacts"
)

func TestStalenessIsFollowedToItsRootsAndEachIsNamedOnce(t *testing.T) {
	stale := func(name, reason string, waitsFor ...string) artifacts.Outcome {
		return artifacts.Outcome{Name: name, State: artifacts.Stale, Reason: reason, WaitsFor: waitsFor}
	}
	outcomes := ByName([]artifacts.Outcome{
		{Name: "engine", State: artifacts.Fresh},
		stale("games", "never built"),
		stale("positions", "waits for games", "games"),
		stale("net", "waits for positions", "positions", "games", "engine"),
	})
	causes, visited := Causes(&artifacts.Workspace{Root: t.TempDir()}, outcomes, "net", "games")
	if got := fmt.Sprint(causes); got != "[net <- positions <- games <- never built]" || len(visited) != 3 {
		t.Errorf("got %s, by way of %v", got, visited)
	}
}
