// Package busyfile handles files that another process may have open.
//
// Windows refuses to replace or remove such a file, and to open one that is being replaced
// or removed. Another run, a virus scanner or an indexer soon lets go, so these functions wait
// a little. On other systems they are those of package os. robustio has no way to wait for an Open or a lock.
package busyfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/rogpeppe/go-internal/robustio"
)

const patience = 5 * time.Second

// Retry repeats an action for as long as its file seems to be in use.
func Retry(act func() error) error { return retry(act, isBusy, patience) }

// isBusy leaves out a missing file, for which robustio also waits. Here that is an answer, and a frequent one.
func isBusy(err error) bool { return robustio.IsEphemeralError(err) && !errors.Is(err, fs.ErrNotExist) }

func retry(act func() error, busy func(error) bool, patience time.Duration) error {
	for pause, waited := time.Millisecond, time.Duration(0); ; pause = min(2*pause, 100*time.Millisecond) {
		err := act()
		if err == nil || !busy(err) {
			return err
		}
		waited += pause
		if waited > patience {
			return fmt.Errorf("%w (if another program has the file open, close it there and run again)", err)
		}
		time.Sleep(pause)
	}
}

// Open is os.Open.
func Open(path string) (*os.File, error) { return get(os.Open, path) }

// ReadFile is os.ReadFile.
func ReadFile(path string) ([]byte, error) { return get(os.ReadFile, path) }

// Rename is os.Rename.
func Rename(from, to string) error { return Retry(func() error { return os.Rename(from, to) }) }

// Remove is os.Remove.
func Remove(path string) error { return Retry(func() error { return os.Remove(path) }) }

func get[T any](from func(string) (T, error), path string) (result T, err error) {
	err = Retry(func() error {
		result, err = from(path)
		return err
	})
	return result, err
}
