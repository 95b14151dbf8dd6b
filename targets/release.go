package targets

// This file holds the command that packs Kingmaker for other machines.

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/kingmaker/kingmaker/targets/internal/release"
)

func init() {
	register(command{
		name: "release", summary: "In a checkout, build archives of Kingmaker for Linux, macOS, FreeBSD and Windows",
		example: "kingmaker release --platforms linux/amd64", run: makeRelease,
		flags: []flag{
			{name: "platforms", kind: listFlag, help: "build for these `PLATFORMS`, by default " + strings.Join(release.Platforms, ",")},
			{name: "output", help: "write into this `DIR` (dist)"},
		},
	})
}

func makeRelease(ctx context.Context, c *call) error {
	if err := c.wantArgs(0, 0); err != nil {
		return err
	}
	platforms, dir := c.flags["platforms"], cleanPath(cmp.Or(c.flag("output"), "dist"))
	if platforms == nil {
		platforms = release.Platforms
	}
	var result struct {
		Files []string `json:"files"`
	}
	err := release.Make(ctx, c.workspace.Root, c.workspace.Abs(dir), platforms, func(name string) {
		result.Files = append(result.Files, path.Join(dir, name))
		c.printf("wrote %s\n", path.Join(dir, name))
	})
	if err != nil {
		return err
	}
	return c.emit(result, func() {})
}
