//go:build amd64 || arm64

package observe

// This file lists the system calls that are reported, and builds the filter from that list.

import (
	"maps"
	"slices"

	"golang.org/x/sys/unix"
)

// An action is what a system call does with its path.
type action int

const (
	opens action = iota
	runs
	looks   // stat, access, readlink
	enters  // chdir
	lists   // has a descriptor and no path
	creates // fails if the path exists
	changes
	moves // from its first path to its second
	links // likewise
	connects
	detaches // leaves its process group
	handles  // sets what a signal does
	remounts // may give paths another meaning than they have for us
	bypasses // may open files with no system call
)

// A signature says which arguments of a system call hold what, counted from 1. With no folder, a path is relative to the working one.
type signature struct {
	does                action
	folder, path, flags int
	toFolder, toPath    int
	// room is the size of the buffer for a link's target.
	room int
	// indirect means that flags points to the flags.
	indirect bool
}

// calls holds those of every architecture, and olderCalls those that arm64 never had.
var calls = func() map[int32]signature {
	all := map[int32]signature{
		unix.SYS_OPENAT:         {does: opens, folder: 1, path: 2, flags: 3},
		unix.SYS_OPENAT2:        {does: opens, folder: 1, path: 2, flags: 3, indirect: true},
		unix.SYS_EXECVE:         {does: runs, path: 1},
		unix.SYS_EXECVEAT:       {does: runs, folder: 1, path: 2},
		unix.SYS_NEWFSTATAT:     {does: looks, folder: 1, path: 2, flags: 4},
		unix.SYS_STATX:          {does: looks, folder: 1, path: 2},
		unix.SYS_FACCESSAT:      {does: looks, folder: 1, path: 2},
		unix.SYS_FACCESSAT2:     {does: looks, folder: 1, path: 2},
		unix.SYS_READLINKAT:     {does: looks, folder: 1, path: 2, room: 4},
		unix.SYS_CHDIR:          {does: enters, path: 1},
		unix.SYS_GETDENTS64:     {does: lists, folder: 1},
		unix.SYS_MKDIRAT:        {does: creates, folder: 1, path: 2},
		unix.SYS_MKNODAT:        {does: creates, folder: 1, path: 2},
		unix.SYS_SYMLINKAT:      {does: creates, folder: 2, path: 3},
		unix.SYS_UNLINKAT:       {does: changes, folder: 1, path: 2},
		unix.SYS_TRUNCATE:       {does: changes, path: 1},
		unix.SYS_RENAMEAT:       {does: moves, folder: 1, path: 2, toFolder: 3, toPath: 4},
		unix.SYS_RENAMEAT2:      {does: moves, folder: 1, path: 2, toFolder: 3, toPath: 4},
		unix.SYS_LINKAT:         {does: links, folder: 1, path: 2, toFolder: 3, toPath: 4},
		unix.SYS_CONNECT:        {does: connects},
		unix.SYS_SETSID:         {does: detaches},
		unix.SYS_SETPGID:        {does: detaches},
		unix.SYS_RT_SIGACTION:   {does: handles},
		unix.SYS_MOUNT:          {does: remounts},
		unix.SYS_MOVE_MOUNT:     {does: remounts},
		unix.SYS_PIVOT_ROOT:     {does: remounts},
		unix.SYS_CHROOT:         {does: remounts},
		unix.SYS_SETNS:          {does: remounts},
		unix.SYS_IO_URING_SETUP: {does: bypasses},
	}
	maps.Copy(all, olderCalls)
	return all
}()

// foreignBrk is brk in the 32-bit instruction sets, which every program calls as it starts.
const foreignBrk = 45

// realpathRoom is the size of buffer by which the C library's realpath is known.
const realpathRoom = 1023

func filter(detail Detail) []unix.SockFilter {
	const (
		numberAt, archAt, argsAt = 0, 4, 16 // within struct seccomp_data
		load                     = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		ifEqual                  = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		ifSet                    = unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K
	)
	allow := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW}
	report := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF}
	program := []unix.SockFilter{
		{Code: load, K: archAt},
		{Code: ifEqual, K: nativeArch, Jt: 4},
		{Code: load, K: numberAt},
		{Code: ifEqual, K: foreignBrk, Jf: 1}, report, allow,
		{Code: load, K: numberAt},
	}
	for _, number := range slices.Sorted(maps.Keys(calls)) {
		verdict := []unix.SockFilter{report}
		if c := calls[number]; c.does == looks && c.flags > 0 {
			// This is how the C library asks about a file that is already open.
			verdict = []unix.SockFilter{{Code: load, K: argsAt + 8*uint32(c.flags-1)}, {Code: ifSet, K: unix.AT_EMPTY_PATH, Jf: 1}, allow, report}
		} else if c.room > 0 && detail == NoRealpath {
			verdict = []unix.SockFilter{{Code: load, K: argsAt + 8*uint32(c.room-1)}, {Code: ifEqual, K: realpathRoom, Jf: 1}, allow, report}
		} else if c.does == handles {
			verdict = []unix.SockFilter{{Code: load, K: argsAt}}
			for i, signal := range routineSignals {
				verdict = append(verdict, unix.SockFilter{Code: ifEqual, K: uint32(signal), Jt: uint8(len(routineSignals) - i)})
			}
			verdict = append(verdict, allow, report)
		}
		program = append(append(program, unix.SockFilter{Code: ifEqual, K: uint32(number), Jf: uint8(len(verdict))}), verdict...)
	}
	return append(program, allow)
}
