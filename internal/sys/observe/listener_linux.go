//go:build amd64 || arm64

package observe

// This file takes the kernel's reports, and reads each call's arguments out of the process that waits on it.

import (
	"bytes"
	"encoding/binary"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A request is struct seccomp_notif.
type request struct {
	id          uint64
	thread, _   uint32
	number      int32
	arch        uint32
	instruction uint64
	args        [6]uint64
}

// A response is struct seccomp_notif_resp.
type response struct {
	id    uint64
	_     int64
	_     int32
	flags uint32
}

type listener struct {
	fd      int
	request request
	buffer  [unix.PathMax]byte
	log     *fileLog
	daemons daemons
}

// listen serves the filter's descriptor, which it takes over, until finish is called.
func listen(fd int) (finish func() Trace, _ error) {
	stop, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
	if err != nil {
		_ = unix.Close(fd)
		return nil, err
	}
	// From Linux 6.6 this keeps both sides on one core, which is several times quicker.
	_ = unix.IoctlSetInt(fd, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	l, done := &listener{fd: fd, log: newFileLog(), daemons: daemons{}}, make(chan struct{})
	go func() {
		defer close(done)
		if survivors := l.serve(stop); survivors {
			l.daemons.kill()
		}
	}()
	return func() Trace {
		_, _ = unix.Write(stop, binary.NativeEndian.AppendUint64(nil, 1))
		<-done
		_, _ = unix.Close(stop), unix.Close(fd)
		return l.log.finish()
	}, nil
}

// serve reports whether some process was still under the filter when it was stopped.
func (l *listener) serve(stop int) (survivors bool) {
	waits := []unix.PollFd{{Fd: int32(l.fd), Events: unix.POLLIN}, {Fd: int32(stop), Events: unix.POLLIN}}
	for {
		switch _, err := unix.Poll(waits, -1); {
		case err != nil: // A signal came.
			continue
		case waits[0].Revents&unix.POLLHUP != 0:
			return false
		case waits[1].Revents != 0:
			return true
		}
		l.request = request{}
		if l.control(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&l.request)) != 0 {
			continue // The caller was interrupted, and will ask again.
		}
		l.note()
		answer := response{id: l.request.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		for l.control(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer)) == unix.EINTR {
		}
	}
}

func (l *listener) control(command uintptr, argument unsafe.Pointer) unix.Errno {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l.fd), command, uintptr(argument))
	return errno
}

func (l *listener) arg(place int) uint64 { return l.request.args[place-1] }

func (l *listener) procFile(name string) string {
	return "/proc/" + strconv.Itoa(int(l.request.thread)) + "/" + name
}

func (l *listener) program() string {
	name, _ := os.ReadFile(l.procFile("comm")) // It may have ended.
	return strings.TrimSpace(string(name))
}

func (l *listener) note() {
	c := calls[l.request.number]
	switch {
	case l.request.arch != nativeArch:
		l.log.miss(l.program() + " is a 32-bit program")
	case c.does == bypasses:
		l.log.miss(l.program() + " can open files through io_uring")
	case c.does == handles:
		l.restartAfterChildren()
	case c.does == detaches:
		l.daemons.add(l.newGroup())
	case c.does == connects:
		if server := l.server(); server != "" {
			l.log.miss(l.program() + " talked to " + server)
		}
	default:
		if path := l.path(c.folder, c.path); path != "" {
			l.notePath(c, path)
		}
	}
}

func (l *listener) notePath(c call, path string) {
	thread := l.request.thread
	switch c.does {
	case opens:
		flags := l.openFlags(c)
		if flags&unix.O_DIRECTORY != 0 {
			l.log.openFolder(thread, path, l.program)
		} else {
			l.log.open(path, flags)
		}
	case runs:
		l.log.run(path)
	case looks:
		l.log.look(thread, path)
		return
	case enters:
		l.log.enter(path)
	case lists:
		l.log.list(thread, path)
	case creates:
		l.log.create(path)
	case changes:
		l.log.change(path)
	case moves, links:
		if to := l.path(c.toFolder, c.toPath); to != "" {
			l.log.move(path, to, c.does == moves)
		}
	}
	delete(l.log.looks, thread)
}

func (l *listener) openFlags(c call) uint64 {
	switch {
	case c.flags == 0:
		return unix.O_WRONLY | unix.O_CREAT | unix.O_TRUNC
	case !c.indirect:
		return l.arg(c.flags)
	}
	var flags [8]byte
	l.read(l.arg(c.flags), flags[:])
	return binary.NativeEndian.Uint64(flags[:])
}

// read fills to from the caller's memory. A bad address is the caller's own trouble, but a refusal hides a file.
func (l *listener) read(address uint64, to []byte) bool {
	local := []unix.Iovec{{Base: &to[0], Len: uint64(len(to))}}
	n, err := unix.ProcessVMReadv(int(l.request.thread), local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(to)}}, 0)
	if err != nil && err != unix.EFAULT && err != unix.ESRCH {
		l.log.miss("the system hides which files " + l.program() + " opens: " + err.Error())
	}
	return n == len(to)
}

// text reads a C string in blocks that never cross a page, since the next one may not exist.
func (l *listener) text(address uint64) (_ string, ok bool) {
	const block = 256
	for have := 0; have+block <= len(l.buffer); {
		next := l.buffer[have:][:block-(address+uint64(have))%block]
		if !l.read(address+uint64(have), next) {
			break
		}
		if end := bytes.IndexByte(next, 0); end >= 0 {
			return string(l.buffer[:have+end]), true
		}
		have += len(next)
	}
	return "", false
}

// path returns the absolute path that a call's arguments name, or "" if that is no file of interest.
func (l *listener) path(folder, place int) (path string) {
	if place > 0 {
		var ok bool
		path, ok = l.text(l.arg(place))
		if !ok || path == "" && calls[l.request.number].does != runs {
			return ""
		}
	}
	if !strings.HasPrefix(path, "/") {
		link := "cwd"
		if folder > 0 && int32(l.arg(folder)) != unix.AT_FDCWD {
			link = "fd/" + strconv.Itoa(int(int32(l.arg(folder))))
		}
		n, err := unix.Readlink(l.procFile(link), l.buffer[:])
		if err != nil || l.buffer[0] != '/' {
			return ""
		}
		path = string(l.buffer[:n]) + "/" + path
	}
	return l.log.clean(path)
}

// systemServer matches the sockets of name lookup, logging, the desktop and graphics drivers.
var systemServer = regexp.MustCompile(`^(/var)?/run/(nscd|systemd|dbus|nvidia|user/\d+/bus)|^/dev/log$|^/var/lib/sss/|/\.X11-unix/|nvidia-mps`)

// server describes what the caller connects to, unless that cannot read files for it.
func (l *listener) server() string {
	const familySize, nameLookup = 2, 53
	address := l.buffer[:min(uint32(l.arg(3)), unix.SizeofSockaddrAny)]
	if len(address) <= familySize || !l.read(l.arg(2), address) {
		return ""
	}
	var host netip.Addr
	switch family := binary.NativeEndian.Uint16(address); {
	case family == unix.AF_UNIX:
		name := unix.ByteSliceToString(bytes.TrimPrefix(address[familySize:], []byte{0}))
		missing := strings.HasPrefix(name, "/") && address[familySize] != 0 && unix.Access(name, unix.F_OK) != nil
		if missing || systemServer.MatchString(name) || l.log.madeAbove(name) {
			return ""
		}
		return "the server at " + strconv.Quote(name)
	case family == unix.AF_INET && len(address) >= unix.SizeofSockaddrInet4:
		host = netip.AddrFrom4([4]byte(address[4:]))
	case family == unix.AF_INET6 && len(address) >= 24:
		host = netip.AddrFrom16([16]byte(address[8:])).Unmap()
	default:
		return ""
	}
	switch port := binary.BigEndian.Uint16(address[familySize:]); {
	case port == nameLookup || port == 0:
		return ""
	case host.IsLoopback():
		return "a server on this machine"
	}
	return "the network"
}

// restartAfterChildren adds SA_RESTART to a small shell's handler of SIGCHLD. A signal can interrupt a call that waits
// for us, which it never does otherwise, and `test -f` would then miss a file whenever a background job ended.
// These shells wait for children in sigsuspend, which is never restarted, so nothing else changes.
func (l *listener) restartAfterChildren() {
	const flagsAt, restart = 8, 0x10000000 // in struct sigaction
	var flags [8]byte
	if l.arg(2) == 0 {
		return
	}
	program, _ := os.Readlink(l.procFile("exe"))
	if !slices.Contains([]string{"dash", "ash", "busybox", "sh"}, filepath.Base(program)) || !l.read(l.arg(2)+flagsAt, flags[:]) {
		return
	}
	binary.NativeEndian.PutUint64(flags[:], binary.NativeEndian.Uint64(flags[:])|restart)
	if l.control(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&l.request.id)) == 0 { // It is still waiting, so the memory is still that call's.
		remote := []unix.RemoteIovec{{Base: uintptr(l.arg(2) + flagsAt), Len: len(flags)}}
		_, _ = unix.ProcessVMWritev(int(l.request.thread), []unix.Iovec{{Base: &flags[0], Len: uint64(len(flags))}}, remote, 0)
	}
}

// newGroup returns the process group that a call of setsid or setpgid leads to.
func (l *listener) newGroup() int {
	if l.request.number == unix.SYS_SETPGID {
		for _, id := range []int32{int32(l.arg(2)), int32(l.arg(1))} {
			if id > 0 {
				return int(id)
			}
		}
	}
	return int(l.request.thread)
}
