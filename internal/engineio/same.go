// Telling whether two engines are one.

package engineio

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// Same reports whether two engines differ in nothing but their names, and those of their files.
// Two that seem the same may yet show a difference, in a file that they open late.
func Same(files recipe.Files, a, b Settings) bool {
	sameFiles := slices.EqualFunc(files.Inputs(a.Role), files.Inputs(b.Role), func(x, y recipe.File) bool { return x.Digest() == y.Digest() })
	return sameFiles && givenSettings(files, a) == givenSettings(files, b) && openedAlike(opened(files, a), opened(files, b))
}

func opened(files recipe.Files, s Settings) map[string]digest.Digest {
	if inputs := files.Inputs(s.Role); len(inputs) > 0 {
		if binary, ok := inputs[0].(recipe.WatchedFile); ok {
			return binary.Opened()
		}
	}
	return nil
}

// openedAlike passes over a file that only one of two engines has had cause to open.
func openedAlike(a, b map[string]digest.Digest) bool {
	for name, content := range a {
		if other, both := b[name]; both && other != content {
			return false
		}
	}
	return true
}

// givenSettings returns all that an engine is told, with the content of each file in place of its path.
func givenSettings(files recipe.Files, s Settings) string {
	var contents []string
	for _, file := range files.Inputs(s.Role) {
		quoted := fmt.Sprintf("%q", Home+"/"+file.Name())
		contents = append(contents, quoted[1:len(quoted)-1], file.Digest().String())
	}
	return strings.NewReplacer(contents...).Replace(fmt.Sprintf("%q %q %q %q", s.Args, s.Startup, s.Env, s.Options))
}
