package commands

// This file holds the command that packs Kingmaker for other machines.

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
	"github.com/kingmaker/kingmaker/targets/internal/release"
)

// Release is the command release.
var Release = call.Command{
	Name: "release", Summary: "In a checkout, build archives of Kingmaker for Linux, macOS, FreeBSD and Windows",
	Example: "kingmaker release --platforms linux/amd64", Run: makeRelease,
	Flags: []call.Flag{
		{Name: "platforms", Kind: call.ListFlag, Help: "build for these `PLATFORMS`, by default " + strings.Join(release.Platforms, ",")},
		{Name: "output", Help: "write into this `DIR` (dist)"},
	},
}

func makeRelease(ctx context.Context, c *call.Call) error {
	platforms, dir := c.Flags["platforms"], plan.CleanPath(cmp.Or(c.Flag("output"), "dist"))
	if platforms == nil {
		platforms = release.Platforms
	}
	var result struct {
		Files []string `json:"files"`
	}
	err := release.Make(ctx, c.Workspace.Root, c.Workspace.Abs(dir), platforms, func(name string) {
		result.Files = append(result.Files, path.Join(dir, name))
		c.Printf("wrote %s\n", path.Join(dir, name))
	})
	if err != nil {
		return err
	}
	return c.Emit(result, func() {})
}
