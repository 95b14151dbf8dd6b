package report

import (
	"testing"

	"github.com/kingmaker/kingmaker/internal/results/tuneresult"
)

func TestOnlyTablesSetOutAsBoardsAreDrawnSo(t *testing.T) {
	for _, c := range []struct{ entries, inALine, boards int }{{64, 8, 1}, {128, 8, 2}, {64, 16, 0}, {48, 8, 0}} {
		parameters := make([]tuneresult.Parameter, c.entries)
		for i := range parameters {
			parameters[i].Index, parameters[i].Line = i, i/c.inALine
		}
		if boards := newWeightTable(parameters).Boards(); len(boards) != c.boards {
			t.Errorf("%d entries in lines of %d gave %d boards", c.entries, c.inALine, len(boards))
		}
	}
}
