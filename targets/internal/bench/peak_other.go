//go:build !unix

package bench

import "os"

// peakOf returns 0, which reports leave out: Windows keeps no such figure for a process that has ended.
func peakOf(*os.ProcessState) int64 { return 0 }
