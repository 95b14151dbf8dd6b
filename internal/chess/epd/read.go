// Reading a file of EPD lines.

package epd

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

// maxLine is the size of the longest line that is read.
const maxLine = 1 << 20

// A Line is a line of a file that is neither blank nor a comment.
type Line struct {
	Record
	Number int // from 1
	// Fault says why the line is rejected. If it is set, only Text and Number mean anything.
	Fault error
}

// Read yields the lines of a text, such as unpack.OpenText gives, rejected ones
// included. Lines that start with #, %, ; or // are comments. An error ends the stream.
func Read(text io.Reader) iter.Seq2[*Line, error] {
	return func(yield func(*Line, error) bool) {
		scanner := bufio.NewScanner(text)
		scanner.Buffer(nil, maxLine)
		number := 1
		for ; scanner.Scan(); number++ {
			line := strings.TrimFunc(unpack.String(scanner.Bytes()), isSpace)
			if line == "" || strings.Contains("#%;", line[:1]) || strings.HasPrefix(line, "//") {
				continue
			}
			record, fault := Parse(line)
			if !yield(&Line{record, number, fault}, nil) {
				return
			}
		}
		if err := scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(nil, fmt.Errorf("line %d is longer than %d MiB: is this EPD?", number, maxLine>>20))
		} else if err != nil {
			yield(nil, err)
		}
	}
}
