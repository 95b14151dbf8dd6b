//go:build !purego

package store

// differences is differencesPortable in SSE2, which every such processor has.
//
//go:noescape
func differences(x, y *[window]byte) uint64
