//go:build !windows

package busyfile

func isBusy(error) bool { return false }
