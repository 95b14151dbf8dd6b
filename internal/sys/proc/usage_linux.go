package proc

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

func (g *group) usage() (Usage, bool) {
	var u Usage
	found := u.add(g.ids[0])
	return u, found
}

// cpuOf returns the processor time of one process.
func cpuOf(pid int) (time.Duration, error) {
	// This is the clock that clock_getcpuclockid gives. It counts nanoseconds, where /proc counts in steps of 10 ms.
	const schedulerClock = 2
	var used unix.Timespec
	err := unix.ClockGettime(int32(^pid<<3|schedulerClock), &used)
	return time.Duration(used.Nano()), err
}

// add counts a process and its descendants, such as the engine under a wrapper script.
func (u *Usage) add(pid int) bool {
	used, err := cpuOf(pid)
	if err != nil {
		return false
	}
	u.CPU += used
	threads, _ := filepath.Glob("/proc/" + strconv.Itoa(pid) + "/task/*") // The pattern is well formed.
	for _, thread := range threads {
		read := func(name string) string {
			text, _ := os.ReadFile(filepath.Join(thread, name)) // A thread may end at any time.
			return string(text)
		}
		stat := read("stat")
		afterName := stat[strings.LastIndexByte(stat, ')')+1:]
		u.Runnable = u.Runnable || strings.HasPrefix(afterName, " R") || strings.HasPrefix(afterName, " D")
		waitsIn := read("wchan")
		u.Reading = u.Reading || strings.Contains(waitsIn, "pipe_read") || strings.Contains(waitsIn, "pipe_wait")
		for word := range strings.FieldsSeq(read("children")) {
			if child, err := strconv.Atoi(word); err == nil {
				u.add(child)
			}
		}
	}
	return true
}
