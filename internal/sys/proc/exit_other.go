//go:build !linux

package proc

import "time"

func awaitExit(int) time.Duration { return 0 }
