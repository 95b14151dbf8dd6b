// The end of what a child printed, for the message when it fails.

package proc

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/kingmaker/kingmaker/internal/sys/secret"
)

// A Tail keeps the end of what is written to it. It is safe for concurrent use.
type Tail struct {
	// Show, if set, is given the start of the latest line as it comes.
	Show func(line string)

	mu   sync.Mutex
	text []byte
}

const tailSize = 16 << 10

// Write never fails.
func (t *Tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	t.text = append(t.text, data[max(0, len(data)-tailSize):]...)
	t.text = t.text[max(0, len(t.text)-tailSize):]
	t.mu.Unlock()
	if t.Show != nil {
		for _, line := range t.Lines(1) {
			t.Show(fmt.Sprintf("%.60s", line))
		}
	}
	return len(data), nil
}

// String returns what is kept, less a first line that has lost its start.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := string(t.text)
	if _, rest, _ := strings.Cut(text, "\n"); len(text) == tailSize && strings.TrimSpace(rest) != "" {
		return rest
	}
	return text
}

// terminalCode matches the colours and cursor moves that programs draw progress with.
var terminalCode = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

// Lines returns the last few lines that are not empty, without secrets or control characters.
func (t *Tail) Lines(most int) []string {
	text := strings.ReplaceAll(terminalCode.ReplaceAllString(secret.Mask(t.String()), ""), "\t", " ")
	lines := strings.FieldsFunc(text, unicode.IsControl)
	return lines[max(0, len(lines)-most):]
}
