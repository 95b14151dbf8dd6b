// What bounds the reading of any file: how far it may expand, and a signal.

package unpack

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
)

const (
	// maxBlank is the longest run of white space. No format has a use for more, and readers' own limits do not count it.
	maxBlank = 32 << 20
	// A file may expand to freeBytes and maxRatio times its size. Games and positions expand far less.
	freeBytes, maxRatio = 4 << 30, 1000
)

// interrupted is the whole process's, as a signal is. A small file can take minutes to read,
// and most readers have no context, so it is here that all of them stop.
var interrupted atomic.Int32

// StopOn makes all reading fail with context.Canceled from when ctx ends until release is called.
func StopOn(ctx context.Context) (release func()) {
	stop := context.AfterFunc(ctx, func() { interrupted.Add(1) })
	return func() {
		if !stop() {
			interrupted.Add(-1)
		}
	}
}

// Resume lets reading go on after an interruption, so that partial results can be saved, until stop is called.
func Resume() (stop func()) {
	interrupted.Add(-1)
	return func() { interrupted.Add(1) }
}

var errBlank = fmt.Errorf("it holds more than %d MiB of nothing but blank lines or spaces", maxBlank>>20)

// A budget follows one source through all of its layers and members.
type budget struct {
	// packed may be counted on another goroutine than the rest.
	packed   atomic.Int64
	unpacked int64
	// blank counts the white space since the last read that held anything else.
	blank int
}

// spend accounts for what a reader is about to be given.
func (b *budget) spend(data []byte) error {
	b.unpacked += int64(len(data))
	b.blank += len(data)
	if len(bytes.TrimLeft(data, " \t\r\n")) > 0 {
		b.blank = 0
	}
	switch {
	case interrupted.Load() > 0:
		return context.Canceled
	case b.blank > maxBlank:
		return errBlank
	case b.unpacked > freeBytes+maxRatio*b.packed.Load():
		return refusal(fmt.Sprintf("it expands past %d GiB and %d times its size", freeBytes>>30, maxRatio))
	}
	return nil
}

// packedReader counts the bytes of the source itself.
type packedReader struct {
	io.Reader
	budget *budget
}

func (r packedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.budget.packed.Add(int64(n))
	return n, err
}

// LineError words the error of a bufio.Scanner that stopped at a line, and whose lines may have so many bytes.
func LineError(err error, line int64, longest int) error {
	if errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than %d KiB, so this is not the kind of file that is wanted here", line, longest>>10)
	}
	return err
}
