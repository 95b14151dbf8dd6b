package declare

// This file reads the results that targets print.

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

// declaredPath returns where a built stage's output is, or "" if it has no such file.
func declaredPath(o artifacts.Outcome, name string) string {
	for _, out := range o.Manifest.Declared {
		if out.Name == name {
			return out.Path
		}
	}
	return ""
}

// readResult decodes the output "result" of a built stage.
func readResult(c *call.Call, o artifacts.Outcome, result any) error {
	file := declaredPath(o, "result")
	text, err := os.ReadFile(c.Workspace.Abs(file))
	if err == nil {
		err = json.Unmarshal(text, result)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}
