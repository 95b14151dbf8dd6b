package observe

import "golang.org/x/sys/unix"

const nativeArch = unix.AUDIT_ARCH_X86_64

var olderCalls = map[int32]signature{
	unix.SYS_OPEN:     {does: opens, path: 1, flags: 2},
	unix.SYS_CREAT:    {does: opens, path: 1},
	unix.SYS_STAT:     {does: looks, path: 1},
	unix.SYS_LSTAT:    {does: looks, path: 1},
	unix.SYS_ACCESS:   {does: looks, path: 1},
	unix.SYS_READLINK: {does: looks, path: 1, room: 3},
	unix.SYS_GETDENTS: {does: lists, folder: 1},
	unix.SYS_MKDIR:    {does: creates, path: 1},
	unix.SYS_MKNOD:    {does: creates, path: 1},
	unix.SYS_SYMLINK:  {does: creates, path: 2},
	unix.SYS_UNLINK:   {does: changes, path: 1},
	unix.SYS_RMDIR:    {does: changes, path: 1},
	unix.SYS_RENAME:   {does: moves, path: 1, toPath: 2},
	unix.SYS_LINK:     {does: links, path: 1, toPath: 2},
}
