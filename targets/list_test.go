package targets

import "testing"

func TestTargetsWithArgumentsSayWhatTheyRead(t *testing.T) {
	for _, target := range everyTarget.Targets {
		if (target.Args == "") != (target.Reads == nothing) {
			t.Errorf("%s takes %q, and reads %04b", target.Name, target.Args, target.Reads)
		}
	}
}
