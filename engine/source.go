package engine

// Stages that build or talk to engines have these packages in their code digests.

import (
	"embed"

	"github.com/kingmaker/kingmaker/internal/code"
)

//go:embed *
var ownCode embed.FS

func init() { code.Register("engine", ownCode) }
