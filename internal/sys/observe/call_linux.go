//go:build amd64 || arm64

package observe

// This file reads the arguments of a call out of the process that waits on it.

import (
	"bytes"
	"encoding/binary"
	"net/netip"
	"os"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A request is struct seccomp_notif.
type request struct {
	id          uint64
	thread, _   uint32
	number      int32
	arch        uint32
	instruction uint64
	args        [6]uint64
}

// A call is the request that is being served.
type call struct {
	request
	signature
	log    *fileLog
	buffer [unix.PathMax]byte
	// remounted means that some process has changed its mounts or its root.
	remounted bool
}

func (c *call) arg(place int) uint64 { return c.args[place-1] }

func procFile(thread uint32, name string) string {
	return "/proc/" + strconv.Itoa(int(thread)) + "/" + name
}

// statusOf returns a number from proc_pid_status(5), or 0 if the thread has ended.
func statusOf(thread uint32, field string) uint32 {
	text, _ := os.ReadFile(procFile(thread, "status"))
	_, rest, _ := strings.Cut(string(text), "\n"+field+":\t")
	value, _, _ := strings.Cut(rest, "\n")
	number, _ := strconv.ParseUint(value, 10, 32)
	return uint32(number)
}

// program is the caller's name for messages. For a script it is the script's.
func (c *call) program() string {
	name, _ := os.ReadFile(procFile(c.thread, "comm")) // It may have ended.
	return strings.TrimSpace(string(name))
}

// executable is the path of the caller's binary. For a script it is the interpreter's.
func (c *call) executable() string { return c.readLink(procFile(c.thread, "exe")) }

// readLink returns "" unless the link leads to a path.
func (c *call) readLink(link string) string {
	n, err := unix.Readlink(link, c.buffer[:])
	if err != nil || c.buffer[0] != '/' {
		return ""
	}
	return string(c.buffer[:n])
}

func (c *call) openFlags() uint64 {
	switch {
	case c.flags == 0:
		return unix.O_WRONLY | unix.O_CREAT | unix.O_TRUNC
	case !c.indirect:
		return c.arg(c.flags)
	}
	var flags [8]byte
	c.read(c.arg(c.flags), flags[:])
	return binary.NativeEndian.Uint64(flags[:])
}

// read fills to from the caller's memory. A bad address is the caller's own trouble, but a refusal hides a file.
func (c *call) read(address uint64, to []byte) bool {
	local := []unix.Iovec{{Base: &to[0], Len: uint64(len(to))}}
	n, err := unix.ProcessVMReadv(int(c.thread), local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(to)}}, 0)
	if err != nil && err != unix.EFAULT && err != unix.ESRCH {
		c.log.noteUnseen("the system hides which files " + c.program() + " opens: " + err.Error())
	}
	return n == len(to)
}

// text reads a C string in blocks that never cross a page, since the next one may not exist.
func (c *call) text(address uint64) (_ string, ok bool) {
	const block = 256
	for have := 0; have+block <= len(c.buffer); {
		next := c.buffer[have:][:block-(address+uint64(have))%block]
		if !c.read(address+uint64(have), next) {
			break
		}
		if end := bytes.IndexByte(next, 0); end >= 0 {
			return string(c.buffer[:have+end]), true
		}
		have += len(next)
	}
	return "", false
}

// throughProc matches a path that starts from a process's working folder, root or open folder. It captures
// the process, that link, the descriptor of the form with /dev/fd, and the rest of the path.
var throughProc = regexp.MustCompile(`(?s)^/(?:proc/(self|thread-self|\d+)/(cwd|root|fd/\d+)|dev/(fd/\d+))/(.*)$`)

// pathAt returns the absolute path, as we would name it, that two of the arguments name. It is "" for no file of interest.
func (c *call) pathAt(folder, place int) (path string) {
	if place > 0 {
		var ok bool
		path, ok = c.text(c.arg(place))
		if !ok || path == "" && c.does != runs {
			return ""
		}
	}
	thread, link := c.thread, ""
	switch {
	case strings.HasPrefix(path, "/proc/") || strings.HasPrefix(path, "/dev/fd/"):
		parts := throughProc.FindStringSubmatch(path)
		if parts == nil {
			return ""
		}
		// In a container, the number of a process is not the one that we know it by.
		if number, err := strconv.ParseUint(parts[1], 10, 32); err == nil && !c.remounted {
			thread = uint32(number)
		}
		link, path = parts[2]+parts[3], parts[4]
	case strings.HasPrefix(path, "/"):
	case folder > 0 && int32(c.arg(folder)) != unix.AT_FDCWD:
		link = "fd/" + strconv.Itoa(int(int32(c.arg(folder))))
	default:
		link = "cwd"
	}
	if link != "" {
		start := c.readLink(procFile(thread, link))
		if start == "" {
			return ""
		}
		if c.remounted { // After chroot, the link still shows the whole path.
			start = strings.TrimPrefix(start, strings.TrimSuffix(c.readLink(procFile(thread, "root")), "/"))
		}
		path = start + "/" + path
	}
	if c.remounted {
		path = c.inOurMounts(path)
	}
	if path == "" {
		return ""
	}
	return c.log.clean(path)
}

// newLeaders returns the processes that a call of setsid or setpgid may make the leaders of groups: the caller and a child of it.
func (c *call) newLeaders() []uint32 {
	leaders := []uint32{statusOf(c.thread, "Tgid")}
	if child := uint32(c.arg(1)); c.number == unix.SYS_SETPGID && statusOf(child, "PPid") == leaders[0] {
		leaders = append(leaders, child)
	}
	if leaders[0] == 0 {
		return nil
	}
	return leaders
}

// server describes what the caller connects to, unless that cannot read files for it.
func (c *call) server() string {
	const familySize, nameLookup = 2, 53
	address := make([]byte, min(uint32(c.arg(3)), unix.SizeofSockaddrAny))
	if len(address) <= familySize || !c.read(c.arg(2), address) {
		return ""
	}
	var host netip.Addr
	switch family := binary.NativeEndian.Uint16(address); {
	case family == unix.AF_UNIX:
		// systemServer matches the sockets of name lookup, logging, the desktop and graphics drivers.
		systemServer := regexp.MustCompile(`^(/var)?/run/(nscd|systemd|dbus|nvidia|user/\d+/bus)|^/dev/log$|^/var/lib/sss/|/\.X11-unix/|nvidia-mps`)
		name := unix.ByteSliceToString(bytes.TrimPrefix(address[familySize:], []byte{0}))
		missing := strings.HasPrefix(name, "/") && address[familySize] != 0 && unix.Access(name, unix.F_OK) != nil
		if missing || systemServer.MatchString(name) || c.log.madeAbove(name) {
			return ""
		}
		return "the server at " + strconv.Quote(name)
	case family == unix.AF_INET && len(address) >= unix.SizeofSockaddrInet4:
		host = netip.AddrFrom4([4]byte(address[4:]))
	case family == unix.AF_INET6 && len(address) >= 24:
		host = netip.AddrFrom16([16]byte(address[8:])).Unmap()
	default:
		return ""
	}
	switch port := binary.BigEndian.Uint16(address[familySize:]); {
	case port == nameLookup || port == 0:
		return ""
	case host.IsLoopback():
		return "a server on this machine"
	}
	return "the network"
}
