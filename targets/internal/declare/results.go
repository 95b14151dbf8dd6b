package declare

import "github.com/kingmaker/kingmaker/targets/internal/show"

var readResult = show.ReadResult
