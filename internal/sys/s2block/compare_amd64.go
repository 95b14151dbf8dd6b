//go:build !purego

package s2block

// differences is differencesPortable in SSE2, which every such processor has.
//
//go:noescape
func differences(x, y *[Window]byte) uint64
