package busyfile

import (
	"errors"
	"syscall"
)

const sharingViolation syscall.Errno = 32

// isBusy cannot tell a file that is in use, or on its way out, from one that is forbidden.
func isBusy(err error) bool {
	return errors.Is(err, sharingViolation) || errors.Is(err, syscall.ERROR_ACCESS_DENIED)
}
