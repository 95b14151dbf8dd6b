// Package toolchain tells which compilers and variables a build depends on.
package toolchain

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/proc"
)

// A Cache spares a run that has nothing to do from starting any program.
type Cache interface {
	Digest(ctx context.Context, path string) (digest.Digest, error)
	// Remember returns what compute gave when it was last asked this question.
	Remember(question string, compute func() (string, error)) (string, error)
}

// NoCache is the Cache of a command that builds nothing. It remembers no answer, and hashes no file.
type NoCache struct{}

// Digest is always zero.
func (NoCache) Digest(context.Context, string) (digest.Digest, error) { return digest.Digest{}, nil }

// Remember always computes.
func (NoCache) Remember(_ string, compute func() (string, error)) (string, error) { return compute() }

var (
	assignment     = regexp.MustCompile(`^[A-Za-z_]\w*=`)
	buildVariables = strings.Fields(`CC CXX CPP AR AS LD CFLAGS CXXFLAGS CPPFLAGS LDFLAGS ASFLAGS EXTRACFLAGS EXTRACXXFLAGS EXTRALDFLAGS LDLIBS LIBS
		CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH PKG_CONFIG_PATH SDKROOT MACOSX_DEPLOYMENT_TARGET
		RUSTFLAGS RUSTC RUSTC_WRAPPER RUSTUP_TOOLCHAIN CARGO_ENCODED_RUSTFLAGS CARGO_BUILD_TARGET CARGO_BUILD_RUSTFLAGS
		CMAKE_BUILD_TYPE CMAKE_GENERATOR CMAKE_TOOLCHAIN_FILE GOFLAGS GOAMD64 GOARM64 GOEXPERIMENT GOTOOLCHAIN ARCH COMP EXE EVALFILE`)
	buildVariableFamily = regexp.MustCompile(`^(CARGO_PROFILE_\w+|CARGO_TARGET_\w+_(RUSTFLAGS|LINKER)|CGO_\w+)$`)
)

// IsAssignment reports whether a flag has the form NAME=VALUE.
func IsAssignment(flag string) bool { return assignment.MatchString(flag) }

// IsBuildVariable reports whether compilers or build tools read a variable of that name.
func IsBuildVariable(name string) bool {
	return slices.Contains(buildVariables, name) || buildVariableFamily.MatchString(name)
}

// Variables returns all the variables of this process.
func Variables() map[string]string {
	all := os.Environ()
	variables := make(map[string]string, len(all))
	for _, variable := range all {
		if name, value, _ := strings.Cut(variable, "="); name != "" {
			variables[name] = value
		}
	}
	return variables
}

// Environment returns the variables of this process that builds read.
func Environment() map[string]string {
	env := Variables()
	maps.DeleteFunc(env, func(name, value string) bool { return value == "" || !IsBuildVariable(name) })
	return env
}

// An Identity tells one compiler from another.
type Identity struct {
	Version string
	// Digests are those of the programs in its command.
	Digests string
}

func (id Identity) String() string { return fmt.Sprintf("%s [%s]", id.Version, id.Digests) }

// Identify returns the zero Identity for a tool that is
// not installed. A tool is a command, such as "ccache gcc". It is asked in dir,
// where a file such as rust-toolchain.toml may choose among versions.
func Identify(ctx context.Context, cache Cache, tool, dir string, env []string) (Identity, error) {
	words := strings.Fields(tool)
	if len(words) == 0 {
		return Identity{}, nil
	}
	var digests, choices string
	steady := true
	for i, word := range words {
		if strings.ContainsAny(word, `/\`) && !filepath.IsAbs(word) {
			word = filepath.Join(dir, word)
		}
		program, err := exec.LookPath(word)
		if err != nil && i == 0 {
			return Identity{}, nil
		} else if err != nil {
			continue // an argument
		}
		sum, err := cache.Digest(ctx, program)
		if err != nil {
			return Identity{}, err
		}
		choice, known := dispatch(program, dir, env)
		words[i], digests, choices, steady = program, digests+" "+sum.String(), choices+choice, steady && known
	}
	ask := func() (string, error) { return version(ctx, words, dir, env) }
	if steady {
		compute := ask
		ask = func() (string, error) {
			return cache.Remember(fmt.Sprint("version ", words, digests, choices), compute)
		}
	}
	text, err := ask()
	return Identity{text, strings.TrimSpace(digests)}, err
}

// version takes the first line that a tool prints, even as a complaint, since
// some have no --version and greet with their version instead.
func version(ctx context.Context, words []string, dir string, env []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	flag := "--version"
	if name := fspath.ProgramName(words[0]); name == "go" || name == "zig" {
		flag = "version"
	}
	cmd := exec.Command(words[0], append(slices.Clone(words[1:]), flag)...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	cmd.Env = append(append(cmd.Environ(), env...), "LC_ALL=C")
	if err := proc.Run(ctx, cmd); ctx.Err() != nil {
		return "", fmt.Errorf("asking %s for its version: %w", words[0], err)
	}
	line, _, _ := strings.Cut(strings.TrimSpace(stdout.String()+stderr.String()), "\n")
	return strings.TrimSpace(line), nil
}

// InstallHint says how to get a missing tool.
func InstallHint(tool string) string {
	const otherwise = ", or give the engine's path instead of its sources"
	switch name := filepath.Base(tool); name {
	case "cargo", "rustc":
		return "install Rust from https://rustup.rs" + otherwise
	case "go", "cmake", "meson", "zig", "dotnet", "javac", "kotlinc", "mvn", "gradle", "npm":
		return "install " + name + " and put it on PATH" + otherwise
	}
	return "install a C compiler and make (" + cmp.Or(map[string]string{
		"darwin":  "`xcode-select --install`",
		"freebsd": "both are in the base system; for GNU make, `pkg install gmake`",
		"windows": "in MSYS2, `pacman -S make mingw-w64-ucrt-x86_64-gcc`",
	}[runtime.GOOS], "`apt install build-essential` or `dnf install gcc gcc-c++ make`") + "), name another with CC" + otherwise
}

// ValueIn returns the value in the last of the settings that has the form NAME=VALUE, or "".
func ValueIn(settings []string, name string) string {
	for _, setting := range slices.Backward(settings) {
		if value, ok := strings.CutPrefix(setting, name+"="); ok {
			return value
		}
	}
	return ""
}
