package show

// This file prints how to run an engine that was built.

import (
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
)

// Engine points out a program that has files, since the bare one beside its folder may not run.
func Engine(c *call.Call, o artifacts.Outcome) error {
	if strings.HasSuffix(o.Name, engineconfig.InstallPart) {
		c.Printf("To run it with its files: cd %s && ./%s\n", o.Manifest.Declared[0].Path, terminal.Clean(o.Manifest.Inputs[0].Name))
	}
	return nil
}
