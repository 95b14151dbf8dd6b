//go:build unix

package filehash

import (
	"fmt"
	"io/fs"

	"golang.org/x/sys/unix"
)

func stat(path string) (Stamp, error) {
	var info unix.Stat_t
	err := unix.Stat(path, &info)
	for err == unix.EINTR {
		err = unix.Stat(path, &info)
	}
	if err != nil {
		return Stamp{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	if info.Mode&unix.S_IFMT != unix.S_IFREG {
		return Stamp{}, fmt.Errorf("%s %w", path, ErrNotRegular)
	}
	return Stamp{Size: info.Size, Modified: info.Mtim.Nano(), Changed: info.Ctim.Nano(), Inode: info.Ino}, nil
}
