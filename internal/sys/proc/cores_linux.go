package proc

// This file keeps processes on cores of their own, so that the scheduler does not move them during a timed game.

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// ReserveCores takes n of the processors that this process may use, or none if there are not so many free.
func ReserveCores(n int) *Cores {
	cores := &Cores{}
	for _, core := range allowedCores() {
		// A name in the abstract namespace has one holder on the machine, whichever user it is, and is freed when that ends.
		if claim, err := net.ListenPacket("unixgram", fmt.Sprint("@kingmaker-core-", core)); err == nil {
			cores.List, cores.claims = append(cores.List, core), append(cores.claims, claim)
		}
		if len(cores.List) == n {
			return cores
		}
	}
	_ = cores.Close() // The names were never used.
	return cores
}

// allowedCores puts the first hardware thread of each physical core before all the others, which share one.
func allowedCores() []int {
	var allowed unix.CPUSet
	if unix.SchedGetaffinity(os.Getpid(), &allowed) != nil {
		return nil
	}
	var firsts, others []int
	for core := 0; len(firsts)+len(others) < allowed.Count(); core++ {
		if !allowed.IsSet(core) {
			continue
		}
		first := core
		siblings, _ := os.ReadFile(fmt.Sprintf("/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", core))
		_, _ = fmt.Sscanf(string(siblings), "%d", &first) // Without the list, it counts as a core of its own.
		if first == core {
			firsts = append(firsts, core)
		} else {
			others = append(others, core)
		}
	}
	return append(firsts, others...)
}

// KeepOn keeps the process's threads and descendants, present and future, on the cores. With none it does nothing.
func (p *Process) KeepOn(cores []int) {
	if len(cores) == 0 || p.Ended() {
		return
	}
	var set unix.CPUSet
	for _, core := range cores {
		set.Set(core)
	}
	keepOn(strconv.Itoa(p.pid), &set)
}

// keepOn ignores errors, since a thread may end at any moment and an engine plays on wherever it runs.
func keepOn(pid string, set *unix.CPUSet) {
	threads, _ := filepath.Glob("/proc/" + pid + "/task/*")
	for _, thread := range threads {
		if id, err := strconv.Atoi(filepath.Base(thread)); err == nil {
			_ = unix.SchedSetaffinity(id, set)
		}
		children, _ := os.ReadFile(thread + "/children")
		for child := range strings.FieldsSeq(string(children)) {
			keepOn(child, set)
		}
	}
}
