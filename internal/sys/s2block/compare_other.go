//go:build !amd64 || purego

package s2block

func differences(x, y *[Window]byte) uint64 { return differencesPortable(x, y) }
