// This file holds the test suite that Kingmaker runs when none is configured.

package sample

import _ "embed" // for the suite

// Suite is positions from Squire's self-play in which Stockfish finds one move far better than any other. It must not be changed.
//
//go:embed squire-tactics.epd
var Suite []byte
