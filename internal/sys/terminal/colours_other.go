//go:build !windows

package terminal

import "os"

func takesColours(*os.File) bool { return true }
