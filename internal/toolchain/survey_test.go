package toolchain

import (
	"fmt"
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
