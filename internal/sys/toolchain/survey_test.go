package toolchain

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSurvey(t *testing.T) {
	for _, c := range []struct {
		files, makefile, settings, want string
	}{
		{"a.c", "", "", `["cc"] [] false`},
		{"a.c b.cpp", "", "CC=gcc,CC=ccache clang", `["ccache clang" "c++"] ["gcc" "clang"] false`},
		{"src/main.rs", "", "RUSTFLAGS=-C target-cpu=native", `["rustc" "cc"] [] true`},
		{"a.c", "CC = clang-15 # or tcc\n\t@x86_64-w64-mingw32-gcc a.cc", "", `["cc"] ["clang-15" "x86_64-w64-mingw32-gcc"] false`},
		{"a.c", "CFLAGS = -O3 -march=native", "", `["cc"] [] true`},
		{"a.c", "# CFLAGS = -march=native", "", `["cc"] [] false`},
		{"engine.py", "", "", `[] [] false`},
	} {
		s := Survey{Settings: strings.Split(c.settings, ",")}
		s.Add("Makefile", func() []byte { return []byte(c.makefile) })
		for file := range strings.FieldsSeq(c.files) {
			s.Add(file, nil) // Reading it would panic.
		}
		needed, possible := s.Tools()
		if got := fmt.Sprintf("%q %q %t", needed, possible, s.CPU() != ""); got != c.want {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}

func TestDispatchFollowsRustupsChoice(t *testing.T) {
	root := t.TempDir()
	write := func(name, text string) {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o755)); err != nil {
			t.Fatal(err)
		}
	}
	write("bin/rustup", "rustup")
	write("bin/rustc", "rustup")
	seen := map[string]bool{}
	for _, file := range []string{"bin/cargo", "home/settings.toml", "home/toolchains/nightly/bin/rustc", "rust-toolchain", "crate/rust-toolchain.toml"} {
		write(file, "nightly")
		choice, known := dispatch(filepath.Join(root, "bin", "rustc"), filepath.Join(root, "crate"), []string{"RUSTUP_HOME=" + filepath.Join(root, "home")})
		if !known || seen[choice] {
			t.Errorf("%s went unnoticed", file)
		}
		seen[choice] = true
	}
}
