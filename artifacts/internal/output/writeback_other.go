//go:build !linux

package output

import "os"

// startWriteback does nothing: only Linux can be asked to begin writing without waiting for it.
func startWriteback(*os.File, int64, int64) {}
