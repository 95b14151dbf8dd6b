//go:build !linux

// An engine's input and output, each used by a goroutine of its own, since not every system has deadlines for pipes.

package engineio

import (
	"bytes"
	"context"
	"io"
	"os"
	"time"
)

// A stream never blocks its caller past a deadline, even if the engine stops reading.
type stream struct {
	files  []*os.File
	input  chan []byte
	output chan []byte // closed at the end of the output
	closed chan struct{}
}

// newStream takes over our ends of the engine's pipes.
func newStream(input, output *os.File) (*stream, error) {
	s := &stream{
		files: []*os.File{input, output}, input: make(chan []byte, mostUnsent), output: make(chan []byte, 4), closed: make(chan struct{}),
	}
	go func() {
		for message := range s.input {
			_, _ = input.Write(message) // The reader sees that the engine has gone.
		}
	}()
	go s.receive(output)
	return s, nil
}

func (s *stream) receive(from *os.File) {
	defer close(s.output)
	buffer := make([]byte, readSize)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		select {
		case s.output <- bytes.Clone(buffer[:n]):
		case <-s.closed:
		}
	}
}

// write does not keep the message. It reports false if too many are waiting already.
func (s *stream) write(message []byte) bool {
	select {
	case s.input <- bytes.Clone(message):
		return true
	default:
		return false
	}
}

// read waits for output for at most the given time. At the end of the output it returns io.EOF.
func (s *stream) read(ctx context.Context, buffer []byte, wait time.Duration, _ bool) (int, error) {
	select {
	case text, open := <-s.output:
		if !open {
			return 0, io.EOF
		}
		return copy(buffer, text), nil
	case <-time.After(wait):
		return 0, nil
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func (s *stream) close() {
	close(s.input)
	close(s.closed)
	closeFiles(s.files...)
}
