// An engine's input and output, used by the caller's own thread.
//
// A quick search takes a tenth of a millisecond. Handing each line from one goroutine to another,
// through Go's poller and its spinning threads, would cost half as much again.
// So would ordinary system calls, since Go's monitor thread polls for as long as they block.

package engineio

import (
	"context"
	"errors"
	"io"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// cancelCheck is how long a read waits before it looks at its context again.
	cancelCheck = 50 * time.Millisecond
	// longestHold is how long it may wait without giving its processor to other goroutines. Go lets any goroutine keep one that long.
	longestHold = 10 * time.Millisecond
	// restOfLine is how long an engine is left to finish a line. The kernel adds up to 50 µs to it.
	restOfLine = 20 * time.Microsecond
)

// A stream never blocks its caller past a deadline, even if the engine stops reading.
type stream struct {
	input, output int
	// unsent holds the messages that the engine's input has had no room for.
	unsent [][]byte
	// midLine means that the last read ended within a line.
	midLine bool
}

// newStream takes over our ends of the engine's pipes.
func newStream(input, output *os.File) (*stream, error) {
	defer closeFiles(input, output)
	in, inErr := outsidePoller(input)
	out, outErr := outsidePoller(output)
	s := &stream{input: in, output: out}
	if err := errors.Join(inErr, outErr); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// outsidePoller returns a copy of a descriptor that does not block, and that wakes no thread of Go's.
func outsidePoller(file *os.File) (int, error) {
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return -1, err
	}
	return fd, unix.SetNonblock(fd, true)
}

// write does not keep the message. It reports false if too many are waiting already.
func (s *stream) write(message []byte) bool {
	if len(s.unsent) == mostUnsent {
		return false
	}
	if len(s.unsent) == 0 {
		message = s.writeSome(message)
	}
	if len(message) > 0 {
		s.unsent = append(s.unsent, append([]byte(nil), message...))
	}
	return true
}

// writeSome returns what is left to write. Nothing is if the engine has gone, which the next read shows.
func (s *stream) writeSome(message []byte) []byte {
	n, errno := transfer(unix.SYS_WRITE, s.input, message)
	if errno != 0 {
		return nil
	}
	return message[n:]
}

// transfer reads or writes what can be without waiting, which may be nothing. A read at the end of the output gives EPIPE.
func transfer(call uintptr, fd int, data []byte) (int, unix.Errno) {
	n, _, errno := unix.RawSyscall(call, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)))
	switch {
	case errno == unix.EAGAIN:
		return 0, 0
	case errno != 0:
		return 0, errno
	case n == 0:
		return 0, unix.EPIPE
	}
	return int(n), 0
}

// read waits for output for at most the given time, and may return nothing sooner. At the end of the output
// it returns io.EOF. With soon, output is expected within moments, and the scheduler is not told of the wait.
func (s *stream) read(ctx context.Context, buffer []byte, wait time.Duration, soon bool) (int, error) {
	if s.midLine {
		// An engine with unbuffered output writes a hundred pieces a move. Each would wake a
		// thread that waits on the pipe, which costs the engine more than the write does.
		nap := unix.NsecToTimespec(int64(restOfLine))
		_, _, _ = unix.RawSyscall(unix.SYS_NANOSLEEP, uintptr(unsafe.Pointer(&nap)), 0, 0)
		s.midLine = false
	}
	waits := [2]unix.PollFd{{Fd: int32(s.output), Events: unix.POLLIN}, {Fd: int32(s.input), Events: unix.POLLOUT}}
	count := 1 + min(len(s.unsent), 1)
	// The only failure is a signal, after which nothing is marked as ready.
	if soon {
		timeout := unix.NsecToTimespec(int64(min(wait, longestHold)))
		_, _, _ = unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&waits)), uintptr(count), uintptr(unsafe.Pointer(&timeout)), 0, 0, 0)
	} else {
		timeout := unix.NsecToTimespec(int64(min(wait, cancelCheck)))
		_, _ = unix.Ppoll(waits[:count], &timeout, nil)
	}
	if waits[1].Revents != 0 {
		s.unsent[0] = s.writeSome(s.unsent[0])
		if len(s.unsent[0]) == 0 {
			s.unsent = s.unsent[1:]
		}
	}
	if err := ctx.Err(); err != nil || waits[0].Revents == 0 {
		return 0, err
	}
	n, errno := transfer(unix.SYS_READ, s.output, buffer)
	if errno != 0 {
		return 0, io.EOF
	}
	s.midLine = n > 0 && n < len(buffer) && buffer[n-1] != '\n'
	return n, nil
}

func (s *stream) close() {
	_, _ = unix.Close(s.input), unix.Close(s.output)
	s.input, s.output = -1, -1 // The numbers will soon be those of other files.
}
