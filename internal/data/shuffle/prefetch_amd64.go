//go:build !purego

package shuffle

// prefetch asks for the cache lines at and after data[at], without waiting for them. The place need not exist.
//
//go:noescape
func prefetch(data []byte, at int)
