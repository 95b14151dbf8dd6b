// Package proc runs child processes that cannot outlive this one.
//
// Each child leads a group that holds whatever it starts in turn. The group is
// killed when the child exits, when it is told to stop, and when this process
// ends in any way, SIGKILL included.
package proc

import (
	"context"
	"errors"
	"os/exec"
	"sync"
	"time"
)

// outputGrace is how long a child's leftovers may keep its output open.
const outputGrace = 5 * time.Second

// A Process is a started child. It is reaped whether or not Wait is called.
type Process struct {
	pid    int
	done   chan struct{}
	err    error
	ownCPU time.Duration

	mu    sync.Mutex
	group *group // nil once released, when its id may be another's
}

// Start starts cmd, which must come from exec.Command. The caller must not call
// cmd.Wait, and so cannot use cmd.StdoutPipe: give it one end of an os.Pipe.
func Start(cmd *exec.Cmd) (*Process, error) {
	if cmd.WaitDelay == 0 {
		cmd.WaitDelay = outputGrace
	}
	noticePauses()
	g, err := startGroup(cmd)
	if err != nil {
		return nil, err
	}
	p := &Process{pid: cmd.Process.Pid, done: make(chan struct{}), group: g}
	go p.reap(cmd)
	return p, nil
}

func (p *Process) reap(cmd *exec.Cmd) {
	defer close(p.done)
	p.ownCPU = awaitExit(cmd.Process.Pid)
	if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		p.err = err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.group.kill()
	p.group.release()
	p.group = nil
}

// Kill ends the child and all that it started, without waiting for them.
func (p *Process) Kill() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.group != nil {
		p.group.kill()
	}
}

// Done is closed once the child has been reaped.
func (p *Process) Done() <-chan struct{} { return p.done }

// Ended reports whether the child has been reaped.
func (p *Process) Ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Wait waits for the child and returns what exec.Cmd.Wait did. It may be called
// any number of times.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// OwnCPU waits for the child, and returns its processor time without that of its children. It is 0 on any system but Linux.
func (p *Process) OwnCPU() time.Duration {
	<-p.done
	return p.ownCPU
}

// Run starts cmd and waits for it. If ctx ends first, it kills the child and
// returns the context's error.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	p, err := Start(cmd)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, p.Kill)()
	err = p.Wait()
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}
