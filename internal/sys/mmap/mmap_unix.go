//go:build unix

package mmap

import (
	"os"

	"golang.org/x/sys/unix"
)

func attach(file *os.File, size int) ([]byte, error) {
	data, err := unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED)
	if err == nil {
		_ = unix.Madvise(data, unix.MADV_RANDOM) // Only a hint, which saves reading ahead.
	}
	return data, err
}

func detach(data []byte) error { return unix.Munmap(data) }
