//go:build !amd64 || purego

package shuffle

func prefetch([]byte, int) {}
