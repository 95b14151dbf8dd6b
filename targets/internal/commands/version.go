package commands

// This file is the command version.

import (
	"context"
	"runtime"

	"github.com/kingmaker/kingmaker/internal/sys/code"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

// Version is the command version.
var Version = call.Command{Name: "version", Summary: "Print Kingmaker's version", Example: "kingmaker version", Run: printVersion}

func printVersion(_ context.Context, c *call.Call) error {
	version := struct {
		Version  string `json:"version"`
		Go       string `json:"go"`
		Platform string `json:"platform"`
	}{code.Version(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	return c.Emit(version, func() { c.Printf("kingmaker %s, %s, %s\n", version.Version, version.Go, version.Platform) })
}
