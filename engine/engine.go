// Package engine holds the sources of Squire, the bundled C engine. No recipe
// imports it, not even package build, which compiles engines, so that editing
// Squire is no change to the code of any recipe.
package engine

import (
	"embed"
	"io/fs"
)

//go:embed squire/Makefile squire/*.c squire/*.h
var sources embed.FS

// Squire returns Squire's source files, all in the top folder.
func Squire() fs.FS {
	squire, _ := fs.Sub(sources, "squire") // fails only for an invalid name
	return squire
}
