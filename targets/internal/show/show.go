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
	return readJSON(c, DeclaredPath(o, "result"), result)
}

// printerOf returns the Show of a target whose output "result" is a T in JSON.
func printerOf[T any](show func(*call.Call, artifacts.Outcome, T)) func(*call.Call, artifacts.Outcome) error {
	return func(c *call.Call, o artifacts.Outcome) error {
		var result T
		if err := ReadResult(c, o, &result); err != nil {
			return err
		}
		show(c, o, result)
		return nil
	}
}

func readJSON(c *call.Call, file string, value any) error {
	text, err := os.ReadFile(c.Workspace.Abs(file))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, value); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}
