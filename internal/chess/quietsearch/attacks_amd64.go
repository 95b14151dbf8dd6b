//go:build !purego

package quietsearch

import "golang.org/x/sys/cpu"

// attacks returns every square that the mover attacks.
func (b *board) attacks() set {
	if cpu.X86.HasAVX2 {
		return attacksAVX2(b)
	}
	return b.attacksPortable()
}

//go:noescape
func attacksAVX2(b *board) set
