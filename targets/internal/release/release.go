// Package release builds Kingmaker for other machines, and packs each binary with the manual.
package release

import (
	"bytes"
	"context"
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/code"
	"github.com/kingmaker/kingmaker/internal/sys/proc"
	"github.com/kingmaker/kingmaker/internal/sys/wholefile"
)

// Platforms are those that a release covers.
var Platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "freebsd/amd64", "windows/amd64"}

// SumsName is the file that lists the archives' SHA-256 digests.
const SumsName = "SHA256SUMS"

// Make builds the checkout in source for each platform, and writes the archives into dir. It tells wrote of each file.
func Make(ctx context.Context, source, dir string, platforms []string, wrote func(name string)) error {
	if module, _ := os.ReadFile(filepath.Join(source, "go.mod")); !bytes.Contains(module, []byte("module "+code.Module+"\n")) {
		return fmt.Errorf("%s is not a checkout of Kingmaker, which is what a release is built from", source)
	}
	scratch, err := os.MkdirTemp("", "kingmaker-release-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	var sums []byte
	for _, platform := range platforms {
		name, archive, err := build(ctx, source, filepath.Join(scratch, "binary"), platform)
		if err == nil {
			err = wholefile.Write(filepath.Join(dir, name), archive)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		wrote(name)
	}
	err = wholefile.Write(filepath.Join(dir, SumsName), sums)
	if err == nil {
		wrote(SumsName)
	}
	return err
}

func goCommand(ctx context.Context, source string, env []string, args ...string) (string, error) {
	var stdout, stderr strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = source, append(os.Environ(), env...), &stdout, &stderr
	if err := proc.Run(ctx, cmd); err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, stderr.String())
	}
	return stdout.String(), nil
}

func build(ctx context.Context, source, binary, platform string) (name string, archive []byte, _ error) {
	system, arch, _ := strings.Cut(platform, "/")
	env := []string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + arch}
	if _, err := goCommand(ctx, source, env, "build", "-trimpath", "-buildvcs=auto", "-ldflags=-s -w", "-o", binary, "."); err != nil {
		return "", nil, err
	}
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return "", nil, err
	}
	name = fmt.Sprintf("kingmaker-%s-%s-%s", strings.Trim(info.Main.Version, "()"), system, arch)
	program, pack, suffix := "kingmaker", packTar, ".tar.gz"
	if system == "windows" {
		program, pack, suffix = "kingmaker.exe", packZip, ".zip"
	}
	files := map[string]member{}
	add := func(as, file string, mode fs.FileMode) {
		if err == nil {
			var data []byte
			data, err = os.ReadFile(file)
			files[path.Join(name, as)] = member{data, mode}
		}
	}
	add(program, binary, 0o755)
	manual, _ := fs.Glob(os.DirFS(source), "docs/*.*") // The pattern is valid.
	for _, file := range append(manual, "README.md", "CHANGELOG.md", "LICENSE") {
		add(file, filepath.Join(source, file), 0o644)
	}
	if err != nil {
		return "", nil, err
	}
	// The licences of the libraries inside ask to be passed on with it.
	modules, err := goCommand(ctx, source, env, "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", ".")
	for line := range strings.Lines(modules) {
		module, folder, listed := strings.Cut(strings.TrimSpace(line), " ")
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if upper := strings.ToUpper(entry.Name()); listed && !entry.IsDir() && (strings.Contains(upper, "LICENSE") || strings.HasPrefix(upper, "NOTICE")) {
				add(path.Join("licenses", module, entry.Name()), filepath.Join(folder, entry.Name()), 0o644)
			}
		}
	}
	if err == nil {
		archive, err = pack(files)
	}
	return name + suffix, archive, err
}
