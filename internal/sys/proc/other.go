//go:build !linux

// What only Linux can do.

package proc

import "time"

// ReserveCores returns none on this system.
func ReserveCores(int) *Cores { return &Cores{} }

// KeepOn does nothing on this system.
func (*Process) KeepOn([]int) {}

func awaitExit(int) time.Duration { return 0 }

func (g *group) usage() (Usage, bool) { return Usage{}, false }
