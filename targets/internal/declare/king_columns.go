package declare

// This file lists the columns that the king study's settings name.

import "github.com/kingmaker/kingmaker/internal/data/study"

// KingColumns returns those of matching and of the model.
func KingColumns(s kingSettings) study.Named {
	return append(s.Matched.Matching.Named(), modelColumns(s)...)
}

func modelColumns(s kingSettings) study.Named {
	return study.Named{}.With("subset_col", s.Model.SubsetCol).With("baseline_col", s.Model.BaselineCol)
}
