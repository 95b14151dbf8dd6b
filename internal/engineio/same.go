// Telling whether two engines are one.

package engineio

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/recipe"
)

// Same reports whether two engines differ in nothing but their names, and those of their files.
func Same(files recipe.Files, a, b Settings) bool {
	sameFiles := slices.EqualFunc(files.Inputs(a.Role), files.Inputs(b.Role), func(x, y recipe.File) bool { return x.Digest() == y.Digest() })
	return sameFiles && told(files, a) == told(files, b)
}

// told returns all that an engine is told, with the content of each file in place of its path.
func told(files recipe.Files, s Settings) string {
	var contents []string
	for _, file := range files.Inputs(s.Role) {
		quoted := fmt.Sprintf("%q", Home+"/"+file.Name())
		contents = append(contents, quoted[1:len(quoted)-1], file.Digest().String())
	}
	return strings.NewReplacer(contents...).Replace(fmt.Sprintf("%q %q %q %q", s.Args, s.Startup, s.Env, s.Options))
}
