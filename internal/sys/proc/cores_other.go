//go:build !linux

package proc

// ReserveCores returns none on this system.
func ReserveCores(int) *Cores { return &Cores{} }

// KeepOn does nothing on this system.
func (*Process) KeepOn([]int) {}
