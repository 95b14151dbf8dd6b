package runner

// This file tells the machine's own files, and compilers' caches, from the user's.

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/observe"
	"github.com/kingmaker/kingmaker/internal/sys/toolchain"
)

var (
	// machineState matches what says nothing about a result, and differs from day to day or from machine to machine.
	machineState = regexp.MustCompile(`^/(proc|sys|(var/)?run|var/(cache|lib/sss))(/|$)|^/dev(/[^/]*|/(fd|pts)/.*)?$|` +
		`^/etc/(ld\.so\.|passwd|group|nsswitch|hosts?\b|hostname|resolv|gai\.conf|services|protocols|localtime|timezone|locale|ssl\b|pki\b|` +
		`ca-certificates|crypto-policies|gnutls|selinux|machine-id|os-release|lsb-release|debian_version|mtab|mime\.types|terminfo|fonts\b)|` +
		`^(/usr)?/(lib|lib64|share)/(locale|zoneinfo|terminfo|ssl|ca-certificates|os-release)|/gconv(/|$)|` +
		`/(__pycache__|\.ccache|ccache-tmp)(/|$)|^/tmp/hsperfdata_`)
	systemFile = regexp.MustCompile(`^/usr/include(/|$)|^(/usr)?/lib(32|64)?/([\w-]+-linux-[\w-]+/)?((glibc-hwcaps|tls)/.*|[^/]+\.(so(\.[\d.]+)?|a|o))$`)
	// runtimeLibrary matches the file names of the C and C++ runtimes.
	runtimeLibrary = regexp.MustCompile(`^(ld|ld64|lib(c|m|mvec|dl|pthread|rt|util|anl|resolv|nss_\w+|gcc_s|atomic|unwind|stdc\+\+|c\+\+|c\+\+abi))[.-]`)
	coreUtilities  = strings.Fields(`sh dash bash busybox coreutils env [ test true false echo printf cat cp mv rm ln mkdir rmdir touch chmod install
		mktemp ls pwd basename dirname readlink realpath stat sleep timeout nice nohup stdbuf tee head tail cut paste join comm sort uniq shuf split tr wc
		seq expr od date uname nproc id whoami hostname cksum md5sum sha1sum sha256sum base64 dd du df tac nl fold yes sync truncate
		grep egrep fgrep sed awk gawk mawk find xargs cmp diff which`)
)

// isSystem reports whether a path with no links is one of the system's headers, libraries or core utilities.
func isSystem(path string) bool { return isCoreUtility(path) || systemFile.MatchString(path) }

func isCoreUtility(path string) bool {
	dir, name := filepath.Split(path)
	return (dir == "/usr/bin/" || dir == "/bin/") && slices.Contains(coreUtilities, name)
}

// isOwnLibrary reports whether a file is a library that the user's program loaded, and no part of the C or C++ runtime.
func isOwnLibrary(a observe.Access) bool {
	return slices.ContainsFunc(a.Loaders, func(program string) bool { return !isCoreUtility(program) }) &&
		!runtimeLibrary.MatchString(filepath.Base(a.Real))
}

// isSharedFolder reports whether everybody puts things in a folder.
func isSharedFolder(path string) bool {
	home, _ := os.UserHomeDir()
	return filepath.Dir(path) == filepath.Dir(filepath.Dir(path)) || path == home || path == filepath.Clean(os.TempDir()) ||
		slices.Contains([]string{"/var/tmp", "/dev/shm", "/usr/bin", "/usr/lib", "/usr/local", "/usr/local/bin", "/usr/share"}, path)
}

// caches lists the folders and files in which tools keep what they could make again.
func caches(env []string) []string {
	variable := func(name string) string { return toolchain.ValueIn(env, name) }
	home, _ := os.UserHomeDir()
	cache := cmp.Or(variable("XDG_CACHE_HOME"), filepath.Join(home, ".cache"))
	cargo := cmp.Or(variable("CARGO_HOME"), filepath.Join(home, ".cargo"))
	modules := cmp.Or(variable("GOMODCACHE"), filepath.Join(cmp.Or(variable("GOPATH"), filepath.Join(home, "go")), "pkg", "mod"))
	paths := []string{filepath.Join(modules, "cache"), filepath.Join(cmp.Or(variable("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "go", "telemetry")}
	for _, name := range strings.Fields("CCACHE_DIR CCACHE_TEMPDIR SCCACHE_DIR GOCACHE ZIG_GLOBAL_CACHE_DIR CUDA_CACHE_PATH PYTHONPYCACHEPREFIX") {
		paths = append(paths, variable(name))
	}
	for _, name := range strings.Fields("ccache sccache go-build zig pip fontconfig matplotlib mesa_shader_cache torch/kernels") {
		paths = append(paths, filepath.Join(cache, name))
	}
	for _, name := range strings.Fields("registry/index registry/cache git/db .global-cache .global-cache-journal .global-cache-wal .package-cache .package-cache-mutate") {
		paths = append(paths, filepath.Join(cargo, name))
	}
	paths = append(paths, filepath.Join(home, ".nv"), filepath.Join(home, ".triton", "cache"))
	return slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) })
}
