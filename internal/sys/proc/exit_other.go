//go:build !linux

package proc

func awaitExit(int) {}
