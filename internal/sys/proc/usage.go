// What a running child is doing.

package proc

import "time"

// Usage describes a child together with all that it has started.
type Usage struct {
	// CPU is the processor time used so far by those that are still running.
	CPU time.Duration
	// Runnable means that some thread is running, or waiting for a core or a disk.
	Runnable bool
	// Reading means that some thread is blocked on reading a pipe.
	Reading bool
}

// Usage returns false once the child has ended, and on any system but Linux.
func (p *Process) Usage() (Usage, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.group == nil {
		return Usage{}, false
	}
	return p.group.usage()
}
