//go:build !amd64 || purego

package store

func packSteps(dst, data, alphabet []byte) bool { return packPortable(dst, data, alphabet) }
