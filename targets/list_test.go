package targets

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/targets/internal/call"
)

// Mage sorts its targets by name, so the groups stand in the magefile's comment, which it prints above them.
func TestMageListsTheSameGroups(t *testing.T) {
	magefile, err := os.ReadFile("../magefile.go")
	if err != nil {
		t.Fatal(err)
	}
	inMage := map[string]call.Group{}
	for _, line := range regexp.MustCompile(`(?m)^//\t(.+): +(.+)$`).FindAllStringSubmatch(string(magefile), -1) {
		for name := range strings.FieldsSeq(line[2]) {
			inMage[name] = call.Group(line[1])
		}
	}
	check := func(name string, group call.Group) {
		if !slices.Contains(call.Groups, group) || inMage[name] != group {
			t.Errorf("help lists %s under %q, and the magefile under %q", name, group, inMage[name])
		}
		delete(inMage, name)
	}
	for _, target := range everyTarget.Targets {
		check(target.Name, target.Group)
	}
	for _, command := range everyTarget.Commands {
		if !command.Hidden {
			check(command.Name, command.Group)
		}
	}
	if len(inMage) > 0 {
		t.Errorf("only the magefile has %v", inMage)
	}
}

func TestTargetsWithArgumentsSayWhatTheyRead(t *testing.T) {
	for _, target := range everyTarget.Targets {
		if (target.Args == "") != (target.Reads == nothing) {
			t.Errorf("%s takes %q, and reads %04b", target.Name, target.Args, target.Reads)
		}
	}
}
