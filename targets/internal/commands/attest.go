package commands

// This file is the command attest.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/kingmaker/kingmaker/engine"
	"github.com/kingmaker/kingmaker/internal/sample"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

// Attest is the command attest.
var Attest = call.Command{
	Name: "attest", Args: "PATH", Summary: "Print an output's chain as an in-toto statement with SLSA provenance",
	Example: "kingmaker attest out/king/model.json > model.intoto.json", Run: attest,
}

func attest(ctx context.Context, c *call.Call) error {
	file := outputNamed(c, c.Args[0])
	text, unread, err := chainOf(c).Attest(ctx, file, func(in manifest.Input) ([]byte, bool) { return contentOf(c, in) })
	if errors.Is(err, manifest.ErrNoManifest) && fspath.IsFolder(file) {
		return call.Usagef("the folder %s is not one output; name a file in it", c.Args[0])
	} else if err != nil {
		return err
	}
	if len(unread) > 0 {
		_, err = fmt.Fprintf(c.Stderr, "kingmaker: these inputs have changed or are not here, so they have no SHA-256: %s\n", terminal.Clean(strings.Join(unread, ", ")))
	}
	c.Emitted = true
	_, writeErr := c.Stdout.Write(text)
	return errors.Join(err, writeErr)
}

// contentOf returns what may be the bytes of an input that is not on disk.
func contentOf(c *call.Call, in manifest.Input) ([]byte, bool) {
	if in.Stage != "" {
		data, err := c.Workspace.ReadInput(in)
		return data, err == nil
	}
	if in.Name == sample.Name {
		return sample.PGN, true
	}
	data, err := fs.ReadFile(engine.Squire(), in.Name)
	return data, err == nil
}
