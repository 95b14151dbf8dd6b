// Package sample holds the games that Kingmaker reads when none are configured.
// They are Squire's self-play, so a first run needs nothing downloaded. The
// kingmaker.toml in this folder is what made them.
package sample

import _ "embed" // for the games

// Name is what messages and manifests call the sample.
const Name = "squire-selfplay.pgn.zst"

// PGN is the games, compressed with zstd. It must not be changed.
//
//go:embed squire-selfplay.pgn.zst
var PGN []byte
