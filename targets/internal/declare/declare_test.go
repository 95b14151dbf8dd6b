package declare

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

var registry = call.NewRegistry([]call.Target{Games, Engine, Positions, Selfplay, Shuffle, Split, Net, Gate, Training, Validation}, nil)

// declared returns the stage of a target in a workspace that has the files rows.txt and games.pgn, and a program.
func declared(t *testing.T, config, target string) (*plan.Declaration, error) {
	t.Helper()
	w := &artifacts.Workspace{Root: t.TempDir()}
	for name, text := range map[string]string{plan.ConfigName: config, "rows.txt": "", "games.pgn": "", "program": "#!/bin/sh\n"} {
		if err := os.WriteFile(w.Abs(name), []byte(text), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	cfg, err := plan.LoadConfig(w, registry.Catalog, nil)
	if err != nil {
		t.Fatal(err)
	}
	p, err := plan.New(w, registry.Catalog, cfg, nil)
	if err != nil {
		t.Fatal(err)
	}
	return p.Need(target)
}

func TestWhereAStageGetsItsInput(t *testing.T) {
	const mine = "engines.mine.dir = '.'\n"
	for _, c := range []struct{ config, target, role, want string }{
		{"", "positions", "games", "games"},
		{"games.twic.pgn = 'games.pgn'", "positions", "games", "games:twic"},
		// The sample's scores are Squire's, and would mislead another engine.
		{mine, "positions", "games", "games:selfplay"},
		{mine, "net", "data", "datagen:mine:positions"},
		{mine + "games.pgn = 'games.pgn'", "net", "data", "positions"},
		// Games can be held out exactly only while their rows are in order.
		{"net.data = 'shuffle'", "net", "data", "positions"},
		{"training.validation.count = 10", "training", "held", "validation"},
	} {
		d, err := declared(t, c.config, c.target)
		if err != nil {
			t.Errorf("%s with %q: %v", c.target, c.config, err)
			continue
		}
		if !slices.ContainsFunc(d.Stage.Inputs, func(in artifacts.Input) bool { return in.Role == c.role && in.Stage == c.want }) {
			t.Errorf("%s with %q needs %v, want %s as its %s", c.target, c.config, d.Stage.Needs(), c.want, c.role)
		}
	}
}

func TestContradictionsAreRefusedBeforeAnythingRuns(t *testing.T) {
	for _, c := range []struct{ config, target, want string }{
		{"shuffle.data = 'games.pgn'", "shuffle", "the lines of games.pgn are not rows"},
		{"shuffle = {data = '*.txt', output = 'all.txt'}", "shuffle", "both written and read"},
		{"shuffle = {data = 'rows.txt', output = 'a.gz', compress = 'zst'}", "shuffle", "contradicts the name a.gz"},
		{"games.a.pgn = 'games.pgn'\ngames.b.pgn = 'games.pgn'", "positions", "say which set of games is meant, a or b"},
		{"gate = {equal_time = true, depth = 3}", "gate", "it scales a node limit"},
		{"net.from = '*'", "net", "stands for 4 files; name one"},
		{"training = {games = 'a', fens = 'rows.txt'}", "training", "keep one of the two sources"},
	} {
		if _, err := declared(t, c.config, c.target); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %q gives %v, want %q", c.target, c.config, err, c.want)
		}
	}
}
