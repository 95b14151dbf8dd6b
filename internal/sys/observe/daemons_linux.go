//go:build amd64 || arm64

package observe

// This file ends the processes that left the program's group, and so outlive it.

import (
	"os"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// daemons holds each process group that the program made, with when its leader started.
type daemons map[int]string

func (d daemons) add(group int) { _, d[group] = groupAndStart(strconv.Itoa(group)) }

func groupAndStart(pid string) (group int, start string) {
	const groupField, startField = 2, 19 // after the name, in proc_pid_stat(5)
	text, _ := os.ReadFile("/proc/" + pid + "/stat")
	fields := strings.Fields(string(text[strings.LastIndexByte(string(text), ')')+1:]))
	if len(fields) <= startField {
		return 0, ""
	}
	group, _ = strconv.Atoi(fields[groupField])
	return group, fields[startField]
}

// kill takes care that an id has not passed to a stranger: the leader must be
// the same process or gone, and the member must have a filter that we lack.
func (d daemons) kill() {
	if len(d) == 0 {
		return
	}
	entries, _ := os.ReadDir("/proc")
	own := filterCount("self")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		group, _ := groupAndStart(entry.Name())
		if started, ours := d[group]; ours && filterCount(entry.Name()) > own {
			if _, now := groupAndStart(strconv.Itoa(group)); now == "" || now == started {
				_ = unix.Kill(pid, unix.SIGKILL) // It may have ended by itself.
			}
		}
	}
}

func filterCount(pid string) (count int) {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	if match := regexp.MustCompile(`\nSeccomp_filters:\s*(\d+)`).FindSubmatch(status); match != nil {
		count, _ = strconv.Atoi(string(match[1]))
	}
	return count
}
