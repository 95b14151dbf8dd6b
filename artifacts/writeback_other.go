//go:build !linux

package artifacts

import "os"

// startWriteback does nothing: only Linux can be asked to begin writing without waiting for it.
func startWriteback(*os.File, int64, int64) {}
