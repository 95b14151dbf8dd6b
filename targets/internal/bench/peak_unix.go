//go:build unix

package bench

import (
	"os"
	"runtime"
	"syscall"
)

func peakOf(state *os.ProcessState) int64 {
	usage, ok := state.SysUsage().(*syscall.Rusage)
	if !ok {
		return 0
	}
	if runtime.GOOS == "darwin" {
		return int64(usage.Maxrss) //nolint:unconvert // It is narrower on some systems.
	}
	return int64(usage.Maxrss) << 10 //nolint:unconvert // As above.
}
