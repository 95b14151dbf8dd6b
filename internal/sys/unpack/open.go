// A source as one stream, of bytes or of text.

package unpack

import (
	"bytes"
	"io"
	"iter"
)

// Open returns a source's unpacked bytes. The files of an archive follow one another.
func Open(source Source) (io.ReadCloser, error) { return join(source, false) }

// OpenText is Open for text: each file passes through Text, and the files of an
// archive start on new lines.
func OpenText(source Source) (io.ReadCloser, error) { return join(source, true) }

func join(source Source, text bool) (io.ReadCloser, error) {
	j := &joined{text: text, last: '\n'}
	j.next, j.stop = iter.Pull2(Members(source))
	j.advance()
	if j.err != nil && j.err != io.EOF {
		j.stop()
		return nil, j.err
	}
	return j, nil
}

type joined struct {
	next    func() (Member, error, bool)
	stop    func()
	text    bool
	current io.Reader
	last    byte
	err     error
}

func (j *joined) advance() {
	member, err, ok := j.next()
	switch {
	case !ok:
		j.err = io.EOF
	case err != nil:
		j.err = err
	case !j.text:
		j.current = member
	case j.last == '\n':
		j.current = Text(member)
	default:
		j.current = io.MultiReader(bytes.NewReader([]byte{'\n'}), Text(member))
	}
}

func (j *joined) Read(p []byte) (n int, err error) {
	for n == 0 && j.err == nil && len(p) > 0 {
		n, j.err = j.current.Read(p)
		if n > 0 {
			j.last = p[n-1]
		}
		if j.err == io.EOF {
			j.err = nil
			j.advance()
		}
	}
	return n, j.err
}

func (j *joined) Close() error {
	j.stop()
	return nil
}
