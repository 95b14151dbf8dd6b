// Package recipes only embeds the sources of the packages below it, from which stages take their code digests.
package recipes

import (
	"embed"

	"github.com/kingmaker/kingmaker/internal/sys/code"
)

//go:embed *
var sources embed.FS

func init() { code.Register("recipes", sources) }
