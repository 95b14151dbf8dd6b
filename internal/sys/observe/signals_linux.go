//go:build amd64 || arm64

package observe

// This file keeps signals from failing the calls that wait for the listener.
//
// A signal can interrupt such a call, which then fails with EINTR unless its handler asked for restarts.
// Unwatched, a call such as stat never fails that way, so programs take the failure for a missing file.
// A process with such a handler is therefore traced, and just those calls are restarted.

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// routineSignals come in the ordinary course of a program's work, and not to end it.
var routineSignals = []unix.Signal{unix.SIGCHLD, unix.SIGALRM, unix.SIGVTALRM, unix.SIGPROF, unix.SIGUSR1, unix.SIGUSR2, unix.SIGIO}

// smallShells wait for children in sigsuspend, which is never restarted. So their handler of SIGCHLD can be
// given SA_RESTART with no other effect, which spares tracing the shell of each rule in a Makefile.
var smallShells = []string{"dash", "ash", "busybox", "sh"}

// guardAgainstSignals deals with a call of sigaction.
func (l *listener) guardAgainstSignals() {
	const flagsAt, restart, lastNonHandler = 8, 0x10000000, 1 // in struct sigaction; SIG_DFL is 0 and SIG_IGN is 1
	c := &l.call
	var action [16]byte
	if c.arg(2) == 0 || !c.read(c.arg(2), action[:]) {
		return
	}
	handler, flags := binary.NativeEndian.Uint64(action[:]), binary.NativeEndian.Uint64(action[flagsAt:])
	isSmallShell := unix.Signal(c.arg(1)) == unix.SIGCHLD && slices.Contains(smallShells, filepath.Base(c.executable()))
	switch {
	case handler <= lastNonHandler || flags&restart != 0:
	case l.control(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&c.id)) != 0: // The caller has gone, and its id may be another's.
	case isSmallShell:
		binary.NativeEndian.PutUint64(action[flagsAt:], flags|restart)
		remote := []unix.RemoteIovec{{Base: uintptr(c.arg(2)), Len: len(action)}}
		_, _ = unix.ProcessVMWritev(int(c.thread), []unix.Iovec{{Base: &action[0], Len: uint64(len(action))}}, remote, 0)
	case canRestartCalls && statusOf(c.thread, "TracerPid") == 0:
		attached := make(chan struct{})
		go l.traceSignals(c.thread, attached)
		<-attached
	}
}

// traceSignals traces a process and the children that inherit its handlers, each until it runs another program.
func (l *listener) traceSignals(thread uint32, attached chan<- struct{}) {
	const options = unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK | unix.PTRACE_O_TRACEEXEC
	runtime.LockOSThread() // A tracer is one thread. It ends with this goroutine, and so lets go of all that it traces.
	threads, _ := os.ReadDir(procFile(thread, "task"))
	for _, entry := range threads {
		id, _ := strconv.Atoi(entry.Name())
		ptrace(unix.PTRACE_SEIZE, id, options)
	}
	close(attached)
	for {
		id, ok := nextTracee()
		if !ok {
			return
		}
		var status unix.WaitStatus
		got, _ := unix.Wait4(id, &status, unix.WALL|unix.WNOHANG, nil)
		switch event := int(status >> 16); {
		case got != id || !status.Stopped():
		case event == 0:
			restartCall(id, l.waitedOnlyForUs)
			ptrace(unix.PTRACE_CONT, id, uintptr(status.StopSignal()))
		case event == unix.PTRACE_EVENT_EXEC:
			ptrace(unix.PTRACE_DETACH, id, 0)
		case event == unix.PTRACE_EVENT_STOP && status.StopSignal() != unix.SIGTRAP:
			ptrace(unix.PTRACE_LISTEN, id, 0) // It was stopped by a signal, and stays so until SIGCONT.
		default:
			ptrace(unix.PTRACE_CONT, id, 0)
		}
	}
}

// ptrace ignores failure: a tracee can be killed at any time, and one that cannot be traced runs as it is.
func ptrace(request, thread int, data uintptr) {
	_, _, _ = unix.Syscall6(unix.SYS_PTRACE, uintptr(request), uintptr(thread), 0, data, 0, 0)
}

// nextTracee waits for news of one of this thread's tracees, and leaves that news to be collected.
// It is not ok when none is left, or when the program itself has ended, which package proc must be the one to reap.
func nextTracee() (id int, ok bool) {
	const pidAt, trapped = 16, 4 // in siginfo_t; CLD_TRAPPED
	var info unix.Siginfo
	var err error = unix.EINTR
	for err == unix.EINTR {
		err = unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WNOWAIT|unix.WALL|unix.WNOTHREAD, nil)
	}
	if err != nil {
		return 0, false
	}
	thread := *(*uint32)(unsafe.Add(unsafe.Pointer(&info), pidAt))
	if info.Code == trapped {
		return int(thread), true
	}
	parent := statusOf(thread, "PPid")
	isProgram := parent == uint32(os.Getpid()) && statusOf(thread, "Tgid") == thread
	return int(thread), parent != 0 && !isProgram
}

// waitedOnlyForUs reports whether an interrupted call is one that nothing would have interrupted had it not been watched.
func (l *listener) waitedOnlyForUs(thread uint32, number int32, args [3]uint64) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	last, mayBlock := l.blocking[thread]
	delete(l.blocking, thread)
	_, reported := calls[number]
	return reported && (!mayBlock || last.number != number || [3]uint64(last.args[:]) != args)
}
