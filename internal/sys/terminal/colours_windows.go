package terminal

import (
	"os"

	"golang.org/x/sys/windows"
)

// takesColours asks a console to obey ANSI codes, which it otherwise prints as text.
func takesColours(console *os.File) bool {
	var mode uint32
	handle := windows.Handle(console.Fd())
	return windows.GetConsoleMode(handle, &mode) == nil && windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
