package proc

import (
	"time"

	"golang.org/x/sys/unix"
)

// awaitExit returns the processor time of a child once that has ended, without reaping it. If a thread of this
// process traces the child, os.Process.Wait would take the first stop under ptrace for its end.
func awaitExit(pid int) time.Duration {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return 0 // A system this old watches no programs, and so traces none.
	}
	defer func() { _ = unix.Close(fd) }()
	for {
		if _, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, -1); err != unix.EINTR {
			used, _ := cpuOf(pid)
			return used
		}
	}
}
