//go:build amd64 || arm64

package observe

// This file finds our name for a file that a program names in mounts of its own, as under Apptainer or bubblewrap.

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"
)

// inOurMounts returns the path that leads us to what the caller finds at path, or "" if there is none.
func (c *call) inOurMounts(path string) string {
	root, err := unix.Open(procFile(c.thread, "root"), unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer func() { _ = unix.Close(root) }()
	// Of a path that does not exist, the part that does is looked for.
	for end := len(path); end >= 0; end = strings.LastIndexByte(path[:end], '/') {
		existing := cmp.Or(path[:end], "/")
		fd, err := unix.Openat2(root, existing, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_IN_ROOT})
		if err != nil {
			continue
		}
		ours := c.ourPathOf(fd, existing)
		_ = unix.Close(fd)
		if ours == "" {
			return ""
		}
		return ours + path[end:]
	}
	return ""
}

// ourPathOf is inOurMounts for a file that exists, and has been opened by the caller's path for it.
func (c *call) ourPathOf(fd int, theirs string) string {
	file, err := identify(fd, "")
	if err != nil {
		return ""
	}
	isFile := func(path string) bool {
		other, err := identify(unix.AT_FDCWD, path)
		return err == nil && other.Ino == file.Ino && other.Dev_major == file.Dev_major && other.Dev_minor == file.Dev_minor
	}
	resolved := c.readLink("/proc/self/fd/" + strconv.Itoa(fd))
	for _, path := range []string{theirs, resolved} {
		if isFile(path) {
			return path
		}
	}
	theirMounts := mountsOf(c.thread)
	at := slices.IndexFunc(theirMounts, func(m *mountinfo.Info) bool { return uint64(m.ID) == file.Mnt_id })
	if at < 0 {
		return ""
	}
	// A mount shows one folder of a file system, its root. So the file's place in that file system follows, and then our path.
	mount := theirMounts[at]
	below, _ := filepath.Rel(filepath.Join(c.readLink(procFile(c.thread, "root")), mount.Mountpoint), resolved)
	for _, ours := range mountsOf(uint32(os.Getpid())) {
		inside, _ := filepath.Rel(ours.Root, filepath.Join(mount.Root, below))
		path := filepath.Join(ours.Mountpoint, inside)
		if ours.Major == mount.Major && ours.Minor == mount.Minor && filepath.IsLocal(inside) && isFile(path) {
			return path
		}
	}
	// Other file systems that we lack hold what the program wrote, or come from an image that it was seen to open.
	if mount.FSType == "overlay" {
		c.log.noteUnseen("it reads through an overlay file system of its own")
	}
	return ""
}

func identify(folder int, path string) (info unix.Statx_t, err error) {
	flags := 0
	if folder != unix.AT_FDCWD {
		flags = unix.AT_EMPTY_PATH
	}
	err = unix.Statx(folder, path, flags, unix.STATX_INO|unix.STATX_MNT_ID, &info)
	return info, err
}

// mountsOf returns none for a thread that has ended.
func mountsOf(thread uint32) []*mountinfo.Info {
	file, err := os.Open(procFile(thread, "mountinfo"))
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	mounts, _ := mountinfo.GetMountsFromReader(file, nil)
	return mounts
}
