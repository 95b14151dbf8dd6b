//go:build !purego

package pgn

import "golang.org/x/sys/cpu"

var hasBMI = cpu.X86.HasBMI1 && cpu.X86.HasBMI2

// readUsualBMI is the loop of readRun, but stops at castling and at the rarer move numbers too.
//
//go:noescape
func readUsualBMI(text []byte, at int, run *run, count, room int) (end, newCount int)
