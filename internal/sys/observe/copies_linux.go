//go:build amd64 || arm64

package observe

// This file gives a program a copy of a guarded file once it opens that for writing. Most programs only read their
// inputs, and may look for other files beside them, so they are given the original's path and no copy is made ahead.

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/kingmaker/kingmaker/internal/sys/fspath"
)

// An addedFile is struct seccomp_notif_addfd.
type addedFile struct {
	id           uint64
	_, source, _ uint32
	flags        uint32
}

// guard answers a call that would change a guarded file, or read one that has been copied. It returns nil for any other.
func (l *listener) guard(c *call, path string) *response {
	refusal := &response{id: c.id, errno: -int32(unix.EACCES)}
	switch c.does {
	case changes:
		if l.copies[l.log.place(path)] != "" {
			return refusal
		}
	case moves:
		if to := c.pathAt(c.toFolder, c.toPath); l.copies[l.log.place(path)] != "" || to != "" && l.copies[l.log.place(to)] != "" {
			return refusal
		}
	case opens:
		original, flags := l.log.entry(path).Real, c.openFlags()
		private := l.copies[original]
		if private == "" || flags&(unix.O_PATH|unix.O_DIRECTORY|unix.O_EXCL) != 0 {
			return nil
		}
		if inodeStateOf(private) == (inodeState{}) {
			if flags&(unix.O_ACCMODE|unix.O_TRUNC) == unix.O_RDONLY {
				return nil
			}
			if fspath.Copy(original, private) != nil {
				return refusal
			}
		}
		l.log.open(c.thread, private, flags)
		if fd, ok := l.openFor(c, private, flags); ok {
			return &response{id: c.id, value: int64(fd)}
		}
		return refusal
	}
	return nil
}

// openFor opens a file on the caller's behalf, and returns the caller's descriptor of it. That needs Linux 5.9.
func (l *listener) openFor(c *call, path string, flags uint64) (theirs uintptr, ok bool) {
	ours, err := unix.Open(path, int(flags)|unix.O_CLOEXEC, 0o666)
	if err != nil {
		return 0, false
	}
	defer func() { _ = unix.Close(ours) }()
	added := addedFile{id: c.id, source: uint32(ours), flags: uint32(flags & unix.O_CLOEXEC)}
	errno := unix.EINTR
	for errno == unix.EINTR {
		theirs, _, errno = unix.Syscall(unix.SYS_IOCTL, uintptr(l.fd), unix.SECCOMP_IOCTL_NOTIF_ADDFD, uintptr(unsafe.Pointer(&added)))
	}
	return theirs, errno == 0
}
