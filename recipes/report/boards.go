// Piece-square tables.

package report

import "slices"

// Boards returns the table as boards if its author set it out so, in lines of eight and blocks of 64, and otherwise nil.
func (t weightTable) Boards() [][][]weight {
	if len(t.Rows)%8 != 0 || slices.ContainsFunc(t.Rows, func(row []weight) bool { return len(row) != 8 }) {
		return nil
	}
	return slices.Collect(slices.Chunk(t.Rows, 8))
}
