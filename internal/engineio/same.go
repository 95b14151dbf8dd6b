// Telling whether two engines are one.

package engineio

import (
	"maps"
	"slices"

	"github.com/kingmaker/kingmaker/internal/recipe"
)

// Same reports whether two engines differ in nothing but their names.
func Same(files recipe.Files, a, b Settings) bool {
	sameFiles := slices.EqualFunc(files.Inputs(a.Role), files.Inputs(b.Role), func(x, y recipe.File) bool { return x.Digest() == y.Digest() })
	return sameFiles && slices.Equal(a.Args, b.Args) && slices.Equal(a.Startup, b.Startup) &&
		maps.Equal(a.Env, b.Env) && maps.Equal(a.Options, b.Options)
}
