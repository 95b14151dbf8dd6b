//go:build !amd64 || purego

package quietsearch

// attacks returns every square that the mover attacks.
func (b *board) attacks() set { return b.attacksPortable() }
