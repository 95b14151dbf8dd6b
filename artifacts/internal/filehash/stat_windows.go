package filehash

import (
	"fmt"
	"io/fs"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/kingmaker/kingmaker/internal/sys/busyfile"
)

// basicInfo is FILE_BASIC_INFO, the only place where Windows tells a file's change time.
type basicInfo struct {
	created, accessed, written, changed windows.Filetime
	attributes                          uint32
	_                                   uint32
}

func stat(path string) (Stamp, error) {
	file, err := busyfile.Open(path)
	if err != nil {
		return Stamp{}, err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return Stamp{}, fmt.Errorf("%s %w", path, ErrNotRegular)
	}
	var identity windows.ByHandleFileInformation
	var times basicInfo
	handle := windows.Handle(file.Fd())
	err = windows.GetFileInformationByHandle(handle, &identity)
	if err == nil {
		err = windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&times)), uint32(unsafe.Sizeof(times)))
	}
	if err != nil {
		return Stamp{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	// FAT keeps no change time.
	if times.changed == (windows.Filetime{}) {
		times.changed = times.written
	}
	return Stamp{
		Size:     int64(identity.FileSizeHigh)<<32 | int64(identity.FileSizeLow),
		Modified: times.written.Nanoseconds(),
		Changed:  times.changed.Nanoseconds(),
		Inode:    uint64(identity.FileIndexHigh)<<32 | uint64(identity.FileIndexLow),
	}, nil
}
