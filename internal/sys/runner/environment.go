package runner

// This file chooses a program's variables. Reading one is no system call, so they
// cannot be watched: each is either keyed, or known to be harmless, or withheld.

import (
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/secret"
	"github.com/kingmaker/kingmaker/internal/sys/toolchain"
)

// unkeyed lists what programs need in order to start, and what is not expected to shape results. A final * stands for anything.
var unkeyed = strings.Fields(`PATH HOME USER LOGNAME TMPDIR TEMP TMP XDG_* LANG LANGUAGE LC_* TZ TERM
	CARGO_HOME RUSTUP_HOME CARGO_NET_* CARGO_HTTP_* CARGO_REGISTR* CCACHE_* SCCACHE_* DISTCC_*
	GOROOT GOPATH GOCACHE GOMODCACHE GOPROXY GOPRIVATE GOSUMDB GONOSUMDB GONOPROXY
	JAVA_HOME DOTNET_ROOT DOTNET_CLI_* DOTNET_NOLOGO NUGET_PACKAGES ZIG_GLOBAL_CACHE_DIR DEVELOPER_DIR PYENV_ROOT VIRTUAL_ENV CONDA_PREFIX CONDA_EXE
	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
	SSL_CERT_* CURL_CA_BUNDLE REQUESTS_CA_BUNDLE SSH_AUTH_SOCK DOCKER_HOST
	CUDA_* NVIDIA_* HIP_* ROCM_* ROCR_* SLURM_*`)

// unkeyedOnWindows holds upper-case names, since case does not matter there.
var unkeyedOnWindows = strings.Fields(`SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT USERPROFILE USERNAME HOMEDRIVE HOMEPATH
	APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES* COMMONPROGRAMFILES* OS PROCESSOR_* NUMBER_OF_PROCESSORS MSYSTEM`)

// searchPaths decide which libraries are found, so they are passed without being mentioned.
var searchPaths = strings.Fields(`LD_LIBRARY_PATH DYLD_LIBRARY_PATH PYTHONPATH PYTHONHOME PYENV_VERSION PERL5LIB CLASSPATH`)

// Interpreter returns the only program that reads a search path, as it appears in the paths of its files, or "" if any program may.
func Interpreter(searchPath string) string {
	return map[string]string{"PYTHONPATH": "python", "PYTHONHOME": "python", "PYENV_VERSION": "python", "PERL5LIB": "perl", "CLASSPATH": "java"}[searchPath]
}

// setByShell are set by the shell or make that started us. A script that mentions one means its own.
var setByShell = strings.Fields(`_ PWD OLDPWD SHLVL SHELL HOSTNAME COLUMNS LINES PS1 IFS
	MAKE MAKEFLAGS GNUMAKEFLAGS MFLAGS MAKELEVEL MAKEOVERRIDES MAKEFILES`)

func listed(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, open := strings.CutSuffix(pattern, "*")
		return name == pattern || open && strings.HasPrefix(name, prefix)
	})
}

func isUnkeyed(name string) bool {
	if runtime.GOOS == "windows" {
		name = strings.ToUpper(name)
		return listed(unkeyed, name) || listed(unkeyedOnWindows, name)
	}
	return listed(unkeyed, name)
}

// SearchPaths returns our variables that say where libraries are found.
func SearchPaths() map[string]string {
	found := map[string]string{}
	for _, name := range searchPaths {
		if value := os.Getenv(name); value != "" {
			found[name] = value
		}
	}
	return found
}

// Wanted returns our variables that a program gets only at the price of a place in its key:
// those that are asked for, where a final * stands for anything, and those that its words or scripts mention.
func Wanted(asked, words []string, scripts []Script) map[string]string {
	all, wanted := toolchain.Variables(), map[string]string{}
	for name, value := range all {
		if listed(asked, name) {
			wanted[name] = value
		}
	}
	texts := slices.Clone(words)
	for _, script := range scripts {
		texts = append(texts, script.Text)
	}
	for _, text := range texts {
		for line := range strings.Lines(text) {
			if strings.HasPrefix(strings.TrimSpace(line), "#") {
				continue
			}
			for word := range strings.FieldsFuncSeq(line, endsName) {
				if value, set := all[word]; set && !isUnkeyed(word) && !slices.Contains(setByShell, word) {
					wanted[word] = value
				}
			}
		}
	}
	return wanted
}

// Recorded returns the form in which one of our variables enters keys, manifests and shard records. The toolchains' own
// say how a result was made, and stay readable. Any other may hold a password, whatever its name, and becomes a token.
func Recorded(name, value string, secretNames ...string) string {
	if toolchain.IsBuildVariable(name) || slices.Contains(searchPaths, name) {
		return secret.Hide(name, value, secretNames...)
	}
	return secret.Variable(name, value)
}

func endsName(r rune) bool {
	return r != '_' && (r < '0' || r > '9') && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z')
}

// Assignments lists variables as NAME=VALUE, by name.
func Assignments(variables map[string]string) (list []string) {
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		list = append(list, name+"="+variables[name])
	}
	return list
}

func (p Program) environment() []string {
	variables := toolchain.Variables()
	maps.DeleteFunc(variables, func(name, _ string) bool { return !isUnkeyed(name) })
	maps.Copy(variables, p.Passed)
	if p.Dir != "" && runtime.GOOS != "windows" {
		variables["PWD"] = p.Dir
	}
	return append(Assignments(variables), p.Env...)
}
