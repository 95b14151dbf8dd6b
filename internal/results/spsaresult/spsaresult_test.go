package spsaresult

import (
	"strings"
	"testing"
)

func TestTheSuggestedGateSeesSpeed(t *testing.T) {
	for limit, want := range map[string]string{
		"nodes 5000":                 "--nodes 5000 --set gate.equal_time=true",
		"depth 6":                    "--depth 6",
		"clock 10+0.1":               "--clock 10+0.1",
		"nodes 9000, soft_nodes 500": "--nodes 9000 --set gate.soft_nodes=500",
	} {
		result := Result{Limit: limit}
		if got := strings.Join(result.GateFlags(), " "); got != want {
			t.Errorf("at %s the flags are %q, want %q", limit, got, want)
		}
	}
}
