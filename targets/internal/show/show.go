// Package show prints the results of built stages for people.
package show

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

// DeclaredPath returns where a built stage's output is, or "" if it has no such file.
func DeclaredPath(o artifacts.Outcome, name string) string {
	for _, out := range o.Manifest.Declared {
		if out.Name == name {
			return out.Path
		}
	}
	return ""
}

// ReadResult decodes the output "result" of a built stage.
func ReadResult(c *call.Call, o artifacts.Outcome, result any) error {
	file := DeclaredPath(o, "result")
	if err := readJSON(c, file, result); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}

func readJSON(c *call.Call, file string, value any) error {
	text, err := os.ReadFile(c.Workspace.Abs(file))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, value)
}
