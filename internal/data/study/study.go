// Package study holds what the stages of the king-safety study share: the CSV
// files that pass between them, and the data checks on those files.
package study

import "slices"

// The columns that describe a row. All others are features.
const (
	FEN        = "fen"
	Label      = "label"
	Color      = "mated_color_or_sampled_color"
	GameID     = "game_id"
	Ply        = "ply"
	TotalPlies = "total_plies"
	PairID     = "pair_id"
	Split      = "split"
	GameStart  = "game_start"
	GameMoves  = "game_moves"
)

// Describes reports whether a column describes its row, and so is no feature.
func Describes(column string) bool {
	return slices.Contains([]string{FEN, Label, Color, GameID, Ply, TotalPlies, PairID, Split, GameStart, GameMoves}, column)
}

// A Row is one king. It is valid until the next row is read.
type Row struct {
	Cells []string
	Line  int
	FEN   string
	Mated bool // a positive, not a control
	Black bool // the defender
	// Game names the row's game. In a file without game ids it is the FEN.
	Game string
	// Ply and TotalPlies are -1 in a file that lacks them.
	Ply, TotalPlies int
}

// Side returns the defender as a FEN writes it.
func (r *Row) Side() string {
	if r.Black {
		return "b"
	}
	return "w"
}
