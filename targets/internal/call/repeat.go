package call

// This file writes the command that builds a stage as it was built before.

import (
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/internal/sys/shell"
	"github.com/kingmaker/kingmaker/manifest"
)

// commonFlagKeys holds the keys of the flags that every target takes.
var commonFlagKeys = map[string]string{"pgn": "games.pgn", "seed": "seed"}

// FlagWords returns the words with which a target sets the keys that flags once set. Their secrets stay hidden.
func (r *Registry) FlagWords(target string, flags []manifest.Flag) []string {
	var words []string
	aim := &Call{Registry: r, Word: target}
	t, _ := r.Target(target)
	for _, f := range flags {
		own := Flag{}
		if t != nil {
			if i := slices.IndexFunc(t.Flags, func(own Flag) bool { return own.Key != "" && aim.InstanceKey(own.Key) == f.Key }); i >= 0 {
				own = t.Flags[i]
			}
		}
		switch value := strings.Join(f.Values, ","); {
		case own.Name != "" && f.Name == "" && (value == "" || value == "0"):
			// Another of its flags clears this key, as --depth does nodes.
		case own.Name == f.Name && own.Kind == SwitchFlag && value == "true":
			words = append(words, "--"+f.Name)
		case own.Name == f.Name && f.Name != "" && own.Kind != SwitchFlag, commonFlagKeys[f.Name] != "" && aim.InstanceKey(commonFlagKeys[f.Name]) == f.Key:
			for _, one := range f.Values {
				words = append(words, "--"+f.Name, one)
			}
		case len(f.Values) == 1:
			words = append(words, "--set", f.Key+"="+value)
		default:
			var items []string
			for _, one := range f.Values {
				items = append(items, settings.NewText("", one).TOML())
			}
			words = append(words, "--set", f.Key+"=["+strings.Join(items, ", ")+"]")
		}
	}
	return words
}

// CommandLine writes a command of the binary.
func CommandLine(words ...string) string { return "kingmaker " + shell.Join(words...) }
