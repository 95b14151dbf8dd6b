package shell

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

func TestAShellReadsTheWordsBack(t *testing.T) {
	words := []string{"", "a b", "it's", `"\`, "$HOME", "`true`", "*", "~", "~/a", "#a", "a;b", "a\nb", "{a,b}", "HEAD~2", "größe=1"}
	out, err := exec.Command(testkit.Program(t, "sh"), "-c", `printf '%s\0' `+Join(words...)).Output()
	if want := strings.Join(words, "\x00") + "\x00"; err != nil || string(out) != want {
		t.Errorf("the shell read %q (%v), want %q", out, err, want)
	}
}

func TestOrdinaryWordsStayBare(t *testing.T) {
	const line = "kingmaker gate --set gate.baseline=mine@HEAD~2 größe/a.pgn"
	if got := Join(strings.Fields(line)...); got != line {
		t.Errorf("got %s", got)
	}
}
