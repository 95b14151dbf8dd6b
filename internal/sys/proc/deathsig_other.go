//go:build unix && !linux && !freebsd

package proc

import "syscall"

// dieWithParent has no signal to ask for here, so the watchdog does it all.
func dieWithParent(*syscall.SysProcAttr) {}
