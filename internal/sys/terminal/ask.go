package terminal

// This file reads a yes or a no.

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// CanAsk reports whether somebody would see a question written to w, and could answer it.
func CanAsk(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && term.IsTerminal(int(os.Stdin.Fd()))
}

// Agrees waits for a line on standard input, and reports whether it says yes.
func Agrees(ctx context.Context) bool {
	line := make(chan string, 1)
	go func() {
		var word string
		_, _ = fmt.Scanln(&word) // No word is no.
		line <- strings.ToLower(word)
	}()
	select {
	case word := <-line:
		return word == "y" || word == "yes"
	case <-ctx.Done():
		return false
	}
}
