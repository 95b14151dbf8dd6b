package proc

import (
	"os"
	"os/exec"
	"testing"
	"time"
)

func TestUsageCoversWhatAChildStarts(t *testing.T) {
	for script, reached := range map[string]func(Usage) bool{
		"(while :; do :; done); exit": func(u Usage) bool { return u.Runnable && u.CPU > 30*time.Millisecond },
		"cat; exit":                   func(u Usage) bool { return u.Reading && !u.Runnable },
	} {
		theirs, ours, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		cmd := exec.Command("sh", "-c", script)
		cmd.Stdin = theirs
		p, err := Start(cmd)
		if err != nil {
			t.Fatal(err)
		}
		deadline := time.Now().Add(time.Minute)
		for u, _ := p.Usage(); !reached(u); u, _ = p.Usage() {
			if time.Now().After(deadline) {
				t.Errorf("%q stays at %+v", script, u)
				break
			}
			time.Sleep(5 * time.Millisecond)
		}
		p.Kill()
		_, _, _ = p.Wait(), theirs.Close(), ours.Close()
		if _, known := p.Usage(); known {
			t.Errorf("%q has a usage after its end", script)
		}
	}
}
