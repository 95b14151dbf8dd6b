// Mates that are written as centipawns.

package chess

const (
	// LeastMateScore is above what engines give for a tablebase win, and below all their mates.
	LeastMateScore = 29_000
	// FarMate stands for the distance of a mate whose score does not tell it.
	FarMate = 500
)

// MatePlies returns the plies to mate for a score of at least LeastMateScore either way, with its sign.
func MatePlies(centipawns int) int {
	const longest, xboardMate = 300, 100_000
	size, plies := max(centipawns, -centipawns), FarMate
	for _, mateNow := range [...]int{30_000, 31_000, 32_000, 32_767, xboardMate, 1_000_000} {
		if size <= mateNow && size > mateNow-longest {
			plies = max(mateNow-size, 1)
		}
	}
	if moves := size - xboardMate; moves > 0 && moves < longest/2 {
		// The xboard protocol counts moves, and upwards.
		plies = 2 * moves
		if centipawns > 0 {
			plies--
		}
	}
	if centipawns < 0 {
		return -plies
	}
	return plies
}
