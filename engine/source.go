package engine

// Stages that build engines have package build in their code digests.

import (
	"embed"

	"github.com/kingmaker/kingmaker/internal/sys/code"
)

//go:embed *
var ownCode embed.FS

func init() { code.Register("engine", ownCode) }
