//go:build amd64 || arm64

package observe

// This file starts a program under the filter. A process can only install a filter
// on itself, so this binary is started again, installs it, hands its listener back
// over a socket, and then becomes the program.

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/kingmaker/kingmaker/internal/sys/proc"
)

const (
	helperName = "kingmaker-watch-helper"
	// helperSocket is the first descriptor after the standard ones.
	helperSocket = 3
	self         = "/proc/self/exe"
)

// The helper takes over here, since main may be Mage's, a test's or a user's own.
func init() {
	if len(os.Args) > 3 && os.Args[0] == helperName {
		becomeProgram(Detail(os.Args[1]), os.Args[2], os.Args[3:])
	}
}

// becomeProgram sends one byte, the error of installing the filter, and a second if the program cannot be run.
func becomeProgram(detail Detail, path string, args []string) {
	runtime.LockOSThread() // The filter is on one thread, the one that survives exec.
	unix.CloseOnExec(helperSocket)
	listener, errno := installFilter(detail)
	var rights []byte
	if errno == 0 {
		rights = unix.UnixRights(listener) // It closes on exec.
	}
	if unix.Sendmsg(helperSocket, []byte{byte(errno)}, rights, nil, 0) == nil {
		errors.As(syscall.Exec(path, args, os.Environ()), &errno)
		_, _ = unix.Write(helperSocket, []byte{byte(errno)})
	}
	os.Exit(127)
}

func installFilter(detail Detail) (listener int, _ syscall.Errno) {
	instructions := filter(detail)
	program := unix.SockFprog{Len: uint16(len(instructions)), Filter: &instructions[0]}
	// Without SPEC_ALLOW, older kernels slow a filtered process down with guards against speculation.
	flags := uintptr(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if _, _, errno := unix.RawSyscall6(unix.SYS_PRCTL, unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0, 0); errno != 0 {
		return 0, errno
	}
	for {
		fd, _, errno := unix.RawSyscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
		if errno != unix.EINVAL || flags&unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV == 0 {
			return int(fd), errno
		}
		flags &^= unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV // It came with Linux 5.19.
	}
}

var unsupported = sync.OnceValue(func() string {
	var major, minor int
	_, _ = fmt.Sscanf(kernelRelease(), "%d.%d", &major, &minor)
	if major < 5 || major == 5 && minor < 8 {
		return fmt.Sprintf("watching programs needs Linux 5.8, and this is %d.%d", major, minor)
	}
	if unix.Access(self, unix.X_OK) != nil {
		return "watching programs needs /proc"
	}
	return ""
})

func kernelRelease() string {
	var system unix.Utsname
	_ = unix.Uname(&system) // It cannot fail.
	return unix.ByteSliceToString(system.Release[:])
}

// listenerTaken explains that this process is already under a filter with a listener, of which Linux allows one.
func listenerTaken(release string) Unwatched {
	if strings.Contains(release, "WSL2") {
		return "WSL2's mirrored networking takes the one seccomp listener that Linux allows; " +
			"set networkingMode=NAT under [wsl2] in .wslconfig and run `wsl --shutdown`"
	}
	return "Kingmaker is itself being watched, and watchers cannot nest"
}

func start(cmd *exec.Cmd, options Options) (*proc.Process, Watcher, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	ours, theirs, program := pair[0], os.NewFile(uintptr(pair[1]), helperName), cmd.Path
	defer func() { _ = unix.Close(ours) }()
	cmd.Path, cmd.Args, cmd.ExtraFiles = self, append([]string{helperName, string(options.Detail), program}, cmd.Args...), []*os.File{theirs}
	process, err := proc.Start(cmd)
	_ = theirs.Close()
	if err != nil {
		return nil, nil, err
	}
	var w Watcher
	var failure syscall.Errno
	switch errno, listener, ok := receive(ours); {
	case !ok:
		failure = unix.ECHILD
	case errno == unix.EBUSY:
		w = listenerTaken(kernelRelease())
	case errno != 0:
		w = Unwatched("the system refuses a seccomp listener: " + errno.Error())
	case listener < 0:
		failure = unix.EMFILE
	default:
		w, err = listen(listener, process, options.Copies)
		errors.As(err, &failure)
	}
	if failure == 0 {
		failure, _, _ = receive(ours) // A successful exec closes the socket.
	}
	if failure != 0 {
		process.Kill()
		_ = process.Wait()
		return nil, nil, &os.PathError{Op: "fork/exec", Path: program, Err: failure}
	}
	return process, w, nil
}

// receive returns one of the helper's messages, and the descriptor that came with it or -1.
func receive(socket int) (_ syscall.Errno, fd int, ok bool) {
	message, control := make([]byte, 1), make([]byte, unix.CmsgSpace(4))
	n, controlSize, _, _, err := unix.Recvmsg(socket, message, control, unix.MSG_CMSG_CLOEXEC)
	if err == unix.EINTR {
		return receive(socket)
	} else if err != nil || n == 0 {
		return 0, -1, false
	}
	if controls, _ := unix.ParseSocketControlMessage(control[:controlSize]); len(controls) == 1 {
		if fds, _ := unix.ParseUnixRights(&controls[0]); len(fds) == 1 {
			return syscall.Errno(message[0]), fds[0], true
		}
	}
	return syscall.Errno(message[0]), -1, true
}
