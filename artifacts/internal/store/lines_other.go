//go:build !amd64 || purego

package store

func differences(x, y *[window]byte) uint64 { return differencesPortable(x, y) }
