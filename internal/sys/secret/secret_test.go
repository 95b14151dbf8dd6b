package secret

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestHidingCanBeUndoneAndRepeated(t *testing.T) {
	for _, text := range []string{
		"--password=hunter2 --depth=3",
		"https://me:hunter2@example.com/a",
		"https://hunter2@example.com/a@b",
		"Authorization: Bearer hunter2",
		"setoption name Licence value hunter2",
		"--licence=https://me:hunter2@example.com",
		`curl --token "hunter2 and more"`,
	} {
		hidden := Hide("args", text, "licence")
		if strings.Contains(hidden, "hunter2") || Reveal(hidden) != text || Hide("args", hidden, "licence") != hidden {
			t.Errorf("%s became %s, then %s, and is revealed as %s", text, hidden, Hide("args", hidden, "licence"), Reveal(hidden))
		}
	}
}

func TestOrdinarySettingsStayReadable(t *testing.T) {
	for _, text := range []string{"http://localhost:8080/games.pgn", "http://localhost:8080", "-O2 -DKEY=3", "passed pawn"} {
		if got := Hide("args", text); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestTheWordAfterAFlag(t *testing.T) {
	got := HideList("args", []string{"--pin", "hunter2", "--depth", "3"}, "pin")
	if !slices.Equal(got, []string{"--pin", token("hunter2"), "--depth", "3"}) {
		t.Errorf("got %q", got)
	}
}

// Stored keys hold tokens, so the digest must never change.
func TestTokenIsArgon2id(t *testing.T) {
	if got := token("hunter2"); got != "hidden:argon2_c736151375b3fa29c6d764cde93b330e" {
		t.Errorf("got %s", got)
	}
}

func TestMask(t *testing.T) {
	Hide("url", "https://me:hunter2@example.com/a")
	Variable("HOOK", "hunter2/hook")
	Variable("N", "3")
	if got := Mask("3 tries: hunter2/hook, hunter2"); got != "3 tries: $HOOK, ***" {
		t.Errorf("got %s", got)
	}
}

func TestAWorkerRevealsFromItsEnvironment(t *testing.T) {
	foreign := tokenPrefix + strings.Repeat("0", 32)
	if err := Check("plain", "--pin="+foreign); !errors.Is(err, ErrUnknown) {
		t.Errorf("an unknown token gave %v", err)
	}
	t.Setenv(variableOf(foreign), "swordfish")
	if got := Reveal("--pin=" + foreign); got != "--pin=swordfish" || Check(foreign) != nil || Mask("swordfish") != "***" {
		t.Errorf("got %s", got)
	}
	if got := Environment("--pin=" + foreign); len(got) != 1 || got[variableOf(foreign)] != "swordfish" {
		t.Errorf("got %v", got)
	}
}
