package busyfile

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
	"time"
)

func TestOnlyABusyFileIsTriedAgain(t *testing.T) {
	inUse := errors.New("in use")
	try := func(results ...error) (tries int, err error) {
		err = retry(func() error {
			tries++
			return results[min(tries, len(results))-1]
		}, func(err error) bool { return err == inUse }, 10*time.Millisecond)
		return tries, err
	}
	if tries, err := try(inUse, inUse, nil); tries != 3 || err != nil {
		t.Errorf("a file that is let go: %v after %d tries", err, tries)
	}
	if tries, err := try(fs.ErrNotExist, nil); tries != 1 || err != fs.ErrNotExist {
		t.Errorf("a missing file: %v after %d tries", err, tries)
	}
	if _, err := try(inUse); !errors.Is(err, inUse) || !strings.Contains(err.Error(), "close it") {
		t.Errorf("a file that stays open: %v", err)
	}
}
