package manifest

// Recipes that read manifests have this package in their code digests.

import (
	"embed"

	"github.com/kingmaker/kingmaker/internal/sys/code"
)

//go:embed *.go
var sources embed.FS

func init() { code.Register("manifest", sources) }
