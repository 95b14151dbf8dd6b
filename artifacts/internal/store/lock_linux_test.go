package store

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// NFS refuses an exclusive lock on a descriptor that cannot write, and a shared one on a descriptor that cannot read.
func TestLocksAreOpenForReadingAndWriting(t *testing.T) {
	s := &Store{Dir: t.TempDir()}
	leave, err := s.Join(t.Context(), "test")
	if err != nil {
		t.Fatal(err)
	}
	defer leave()
	release, err := s.Hold(t.Context(), []Claim{{Name: "stage"}, {Name: "input", Shared: true}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	links, _ := filepath.Glob("/proc/self/fd/*")
	locks := 0
	for _, link := range links {
		if target, _ := os.Readlink(link); !strings.HasPrefix(target, s.Dir) {
			continue
		}
		var position, flags int
		info, _ := os.ReadFile(strings.Replace(link, "/fd/", "/fdinfo/", 1))
		if _, err := fmt.Sscanf(string(info), "pos: %d\nflags: %o", &position, &flags); err != nil || flags&syscall.O_ACCMODE != syscall.O_RDWR {
			t.Errorf("a lock is open as\n%s", info)
		}
		locks++
	}
	if locks != 3 {
		t.Errorf("%d locks are held", locks)
	}
}

func TestNoLocksAtAllNamesTheRemedy(t *testing.T) {
	for _, refusal := range []error{syscall.ENOLCK, syscall.ENOSYS, syscall.EOPNOTSUPP} {
		if err := new(Store).lockError(refusal); !strings.Contains(err.Error(), "does not support locks") {
			t.Error(err)
		}
	}
}
