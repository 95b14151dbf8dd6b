// Text in the encodings and with the line ends that people save it in.

package unpack

import (
	"bufio"
	"bytes"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text undoes the ways of saving text that show at its start: it drops a byte
// order mark, turns UTF-16 that has one into UTF-8, and turns CR into LF where CR alone ends
// the lines. CRLF and Latin-1 pass unchanged; see String.
func Text(r io.Reader) io.Reader {
	buffered, head := peek(r)
	if len(head) > 0 && head[0] >= utf8.RuneSelf { // Other text has no mark, and is spared the copying.
		buffered, head = peek(transform.NewReader(buffered, unicode.BOMOverride(transform.Nop)))
	}
	if bytes.IndexByte(head, '\n') < 0 && bytes.IndexByte(bytes.TrimSuffix(head, []byte{'\r'}), '\r') >= 0 {
		return &lineFeeds{Reader: buffered}
	}
	return buffered
}

// peek returns a reader of all that r holds, and its first bytes.
func peek(r io.Reader) (*bufio.Reader, []byte) {
	buffered := bufio.NewReader(&stickyReader{Reader: r})
	head, _ := buffered.Peek(buffered.Size()) // Reading meets the error again.
	return buffered, head
}

// stickyReader repeats its first error, which a bufio.Reader reports only once.
type stickyReader struct {
	io.Reader
	err error
}

func (r *stickyReader) Read(p []byte) (n int, err error) {
	if r.err == nil {
		n, r.err = r.Reader.Read(p)
	}
	return n, r.err
}

// lineFeeds turns CR, and any CRLF further on, into LF.
type lineFeeds struct {
	io.Reader
	afterCR bool
}

func (r *lineFeeds) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	kept := p[:0]
	for _, c := range p[:n] {
		if c == '\r' {
			kept = append(kept, '\n')
		} else if c != '\n' || !r.afterCR {
			kept = append(kept, c)
		}
		r.afterCR = c == '\r'
	}
	return len(kept), err
}

// String returns text as UTF-8. What is not UTF-8 already is taken for
// Windows-1252, which includes Latin-1.
func String(text []byte) string {
	if utf8.Valid(text) {
		return string(text)
	}
	decoded := make([]byte, 0, 2*len(text))
	for _, c := range text {
		decoded = utf8.AppendRune(decoded, charmap.Windows1252.DecodeByte(c))
	}
	return string(decoded)
}
