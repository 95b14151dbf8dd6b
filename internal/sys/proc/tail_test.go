package proc

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestTailKeepsTheLastLinesAsPlainText(t *testing.T) {
	var shown string
	tail := &Tail{Show: func(line string) { shown = line }}
	for _, text := range []string{strings.Repeat("early\n", tailSize), "\x1b[32m10%\r20", "%\x1b[0m\n\n\tdone\n"} {
		_, _ = fmt.Fprint(tail, text)
	}
	if got, want := tail.Lines(3), []string{"10%", "20%", " done"}; !slices.Equal(got, want) || shown != " done" {
		t.Errorf("the tail has %q and showed %q, want %q and the last of them", got, shown, want)
	}
	if len(tail.text) > tailSize {
		t.Errorf("the tail holds %d bytes", len(tail.text))
	}
}
