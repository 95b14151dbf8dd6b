//go:build linux || freebsd

package proc

import "syscall"

// dieWithParent covers the moment before the watchdog hears of a child.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
