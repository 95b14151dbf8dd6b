//go:build unix

// Process groups, and the watchdog that kills them when this process dies.

package proc

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// A group holds the id of the child's own process group, and then those that its descendants have made.
type group struct{ ids []int }

func startGroup(cmd *exec.Cmd) (*group, error) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid = true
	dieWithParent(cmd.SysProcAttr)

	started := make(chan error)
	starter() <- func() { started <- cmd.Start() }
	if err := <-started; err != nil {
		return nil, err
	}
	watchdog.set(cmd.Process.Pid, true)
	return &group{[]int{cmd.Process.Pid}}, nil
}

func (g *group) kill() {
	for _, id := range g.ids {
		_ = syscall.Kill(-id, syscall.SIGKILL)
	}
}

func (g *group) release() {
	for _, id := range g.ids {
		watchdog.set(id, false)
	}
}

// AddGroup makes the group that a descendant is about to lead, as a daemon does, end with the child's own.
func (p *Process) AddGroup(leader int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.group != nil && !slices.Contains(p.group.ids, leader) {
		p.group.ids = append(p.group.ids, leader)
		watchdog.set(leader, true)
		p.forgetWhenGone(leader)
	}
}

// forgetWhenGone drops an added group soon after its end, long before its id can have passed to a stranger.
func (p *Process) forgetWhenGone(id int) {
	time.AfterFunc(beatInterval, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		switch {
		case p.group == nil:
		case syscall.Kill(id, 0) == nil || syscall.Kill(-id, 0) == nil:
			p.forgetWhenGone(id)
		default:
			p.group.ids = slices.DeleteFunc(p.group.ids, func(other int) bool { return other == id })
			watchdog.set(id, false)
		}
	})
}

func notifyResumed(to chan<- os.Signal) { signal.Notify(to, syscall.SIGCONT) }

// KilledFromOutside reports whether an error of Wait is for a signal that
// programs do not bring on themselves, or for a shell's report of one.
func KilledFromOutside(err error) bool {
	var exit *exec.ExitError
	if !errors.As(err, &exit) {
		return false
	}
	const shellOffset = 128
	cause := syscall.Signal(exit.ExitCode() - shellOffset)
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		cause = status.Signal()
	}
	return cause == syscall.SIGKILL || cause == syscall.SIGTERM || cause == syscall.SIGINT || cause == syscall.SIGHUP
}

// starter runs functions on a thread that never ends. Linux sends the
// parent-death signal when the thread that started a child ends, not its process.
//
// Starting one child at a time also means that none is between its fork and its
// exec, holding open a program that was just written, when that program is run.
var starter = sync.OnceValue(func() chan<- func() {
	calls := make(chan func())
	go func() {
		runtime.LockOSThread()
		watchdog.start()
		for call := range calls {
			call()
		}
	}()
	return calls
})

// watchScript keeps the last whole line that it reads, a list of groups, and
// kills them when its input closes. The parent-death signal is not enough:
// macOS has none, and it never reaches the compiler under make or the engine
// under a wrapper script.
const watchScript = `trap '' INT TERM HUP
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done`

var watchdog = watcher{groups: map[int]bool{}}

type watcher struct {
	mu     sync.Mutex
	pipe   *os.File // nil on a system with no shell
	groups map[int]bool
}

func (w *watcher) start() {
	r, pipe, err := os.Pipe()
	if err != nil {
		return
	}
	cmd := exec.Command("/bin/sh", "-c", watchScript, "kingmaker-watchdog")
	cmd.Stdin, cmd.Dir = r, "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if errors.Join(cmd.Start(), r.Close()) != nil {
		_ = pipe.Close()
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pipe = pipe
}

func (w *watcher) set(id int, alive bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if alive {
		w.groups[id] = true
	} else {
		delete(w.groups, id)
	}
	if w.pipe == nil {
		return
	}
	var line []byte
	for id := range w.groups {
		line = append(strconv.AppendInt(line, int64(id), 10), ' ')
	}
	_ = w.pipe.SetWriteDeadline(time.Now().Add(outputGrace))
	_, _ = w.pipe.Write(append(line, '\n'))
}
