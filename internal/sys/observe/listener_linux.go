//go:build amd64 || arm64

package observe

// This file takes the kernel's reports, notes each, and lets the call go on.

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/kingmaker/kingmaker/internal/sys/proc"
)

// A response is struct seccomp_notif_resp.
type response struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

// A listener is the Watcher of a program under the filter.
type listener struct {
	fd      int
	process *proc.Process
	copies  map[string]string
	calls   atomic.Int64

	mutex sync.Mutex
	call  call
	log   *fileLog
	// blocking holds each thread's latest call, if that is one which can wait for long by itself.
	blocking map[uint32]request
}

// listen serves the filter's descriptor, which it takes over, until the process ends.
func listen(fd int, process *proc.Process, copies map[string]string) (Watcher, error) {
	stop, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
	if err != nil {
		_ = unix.Close(fd)
		return nil, err
	}
	// From Linux 6.6 this keeps both sides on one core, which is several times quicker.
	_ = unix.IoctlSetInt(fd, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	l := &listener{fd: fd, process: process, copies: copies, log: newFileLog(), blocking: map[uint32]request{}}
	l.call.log = l.log
	var serving sync.WaitGroup
	serving.Go(func() { l.serve(stop) })
	go func() {
		<-process.Done()
		_, _ = unix.Write(stop, binary.NativeEndian.AppendUint64(nil, 1))
		serving.Wait()
		_, _ = unix.Close(stop), unix.Close(fd)
	}()
	return l, nil
}

func (l *listener) Calls() int64 { return l.calls.Load() }

func (l *listener) Trace() Trace {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.log.trace()
}

func (l *listener) serve(stop int) {
	waits := []unix.PollFd{{Fd: int32(l.fd), Events: unix.POLLIN}, {Fd: int32(stop), Events: unix.POLLIN}}
	for {
		if _, err := unix.Poll(waits, -1); err != nil {
			continue // A signal came.
		}
		if waits[0].Revents&unix.POLLHUP != 0 || waits[1].Revents != 0 {
			return
		}
		var r request
		if l.control(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&r)) != 0 {
			continue // The caller was interrupted, and will ask again.
		}
		answer := cmp.Or(l.note(r), &response{id: r.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE})
		for l.control(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(answer)) == unix.EINTR {
		}
	}
}

func (l *listener) control(command uintptr, argument unsafe.Pointer) unix.Errno {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l.fd), command, uintptr(argument))
	return errno
}

// note returns nil if the call is to go on as it is.
func (l *listener) note(r request) (answer *response) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	c := &l.call
	c.request, c.signature = r, calls[r.number]
	delete(l.blocking, c.thread)
	l.log.settle(c.thread)
	switch {
	case c.arch != nativeArch:
		l.log.noteUnseen(c.program() + " is a 32-bit program")
	case c.does == bypasses:
		l.log.noteUnseen(c.program() + " can open files through io_uring")
	case c.does == handles:
		l.guardAgainstSignals()
	case c.does == remounts:
		c.remounted = true
	case c.does == detaches:
		for _, leader := range c.newLeaders() {
			l.process.AddGroup(int(leader))
		}
	case c.does == connects:
		l.blocking[c.thread] = r
		if server := c.server(); server != "" {
			l.log.noteUnseen(c.program() + " talked to " + server)
		}
	default:
		path := c.pathAt(c.folder, c.path)
		if path == "" {
			return nil
		}
		if len(l.copies) > 0 {
			answer = l.guard(c, path)
		}
		if answer == nil {
			l.notePath(c, path)
		}
	}
	l.calls.Add(1)
	return answer
}

func (l *listener) notePath(c *call, path string) {
	switch c.does {
	case opens:
		l.noteOpen(c, path)
	case runs:
		l.log.run(path)
	case looks:
		l.log.look(c.thread, path)
		return
	case enters:
		l.log.enter(path)
	case lists:
		l.log.list(c.thread, path)
	case creates:
		l.log.create(c.thread, path)
	case changes:
		l.log.change(c.thread, path)
	case moves, links:
		to := c.pathAt(c.toFolder, c.toPath)
		if to != "" && c.does == moves {
			l.log.move(c.thread, path, to)
		} else if to != "" {
			l.log.link(c.thread, path, to)
		}
	}
	delete(l.log.looks, c.thread)
}

func (l *listener) noteOpen(c *call, path string) {
	flags := c.openFlags()
	if flags&unix.O_DIRECTORY != 0 {
		l.log.openFolder(c.thread, path, c.executable)
		return
	}
	e := l.log.open(c.thread, path, flags)
	if e.Kind == Special {
		l.blocking[c.thread] = c.request // A named pipe waits for its other end.
	}
	if e.Kind == File && strings.Contains(path, ".so") {
		if loader := c.executable(); !slices.Contains(e.Loaders, loader) {
			e.Loaders = append(e.Loaders, loader)
		}
	}
}
