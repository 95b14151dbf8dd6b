package engineio

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

func TestCluesHideNoMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(pieces []string, n int) (text string) {
		for range n {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	spared := 0
	for range 3000 {
		p, err := compilePattern(join(strings.Fields(`a ab B é | | (a|Bb) (ab)? b* a+ (?i) ^ \b [ab] (b|)`), 4))
		for i := 0; err == nil && i < 20; i++ {
			if line := join([]string{"a", "A", "b", "B", "é", "É", " "}, 4); !p.mayMatch(strings.ToLower(line)) {
				spared++
				if p.MatchString(line) {
					t.Fatalf("%s matches %q, which has none of %q", p, line, p.clues)
				}
			}
		}
	}
	if spared < 10000 {
		t.Errorf("only %d lines were spared", spared)
	}
}

// BenchmarkLongReply reads what Stockfish says to one `eval`.
func BenchmarkLongReply(b *testing.B) {
	path, found := testkit.FindProgram("stockfish")
	if !found {
		testkit.Missing(b, "the program stockfish")
	}
	output, err := exec.Command(path, "eval").Output()
	script, _ := knownEvals[1].compile()
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(len(output)))
	for b.Loop() {
		l := listener{script: script}
		for line := range strings.Lines(string(output)) {
			l.hear(line)
		}
	}
}
