// What a conversion counts, and what it says when little is left.

package shallowguess

import "github.com/kingmaker/kingmaker/internal/recipe"

// A fate is what became of a position.
type fate int

const (
	noResult fate = iota
	setAside
	tooEarly
	tooLate
	inCheck
	notQuiet
	fates
)

var dropped = [fates]struct{ count, reason string }{
	noResult: {"no_result", "their games have no result, a forfeit, or one that the final position contradicts"},
	setAside: {"set_aside", "their games are in the validation set; lower its count"},
	tooEarly: {"too_early", "they come too early in their games; lower skip"},
	tooLate:  {"too_late", "they come too late in their games; raise max"},
	inCheck:  {"in_check", "the side to move is in check"},
	notQuiet: {"not_quiet", "the side to move can win material"},
}

// report counts so that positions = rows + all that was dropped.
func (w *Writer) report() {
	fromGames := w.step.From == Games || w.step.From == FENs
	if fromGames {
		w.shard.Count("games", w.games)
	}
	w.shard.Count("positions", w.positions)
	for f, n := range w.dropped {
		applies := fromGames && w.step.To != FENs
		if fate(f) == setAside {
			applies = applies && w.step.To == Training
		} else if fate(f) >= inCheck {
			applies = w.filters
		}
		if applies {
			w.shard.Count(dropped[f].count, n)
		}
	}
	w.shard.Count("rows", w.shard.Rows)
}

// Explain warns of an empty or thin result, and names the filter that dropped the most.
func Explain(job recipe.Reporter) {
	const thin = 20 // Ordinary games keep two positions in three.
	positions, rows := job.Counted("positions"), job.Counted("rows")
	if positions == 0 {
		job.Warn("the input holds no positions")
	}
	if rows*thin >= positions {
		return
	}
	worst := dropped[0]
	for _, filter := range dropped {
		if job.Counted(filter.count) > job.Counted(worst.count) {
			worst = filter
		}
	}
	job.Warn("only %d of %d positions are kept; %d are dropped because %s", rows, positions, job.Counted(worst.count), worst.reason)
}

// WarnOfLooseEnd reports a file that may be truncated. What is left of a number
// or of a game is still well formed, so only the missing ending shows it.
func WarnOfLooseEnd(job recipe.Reporter, form Form, name string, line int) {
	lack, part := "line break", "row"
	if form == FENs {
		lack, part = "blank line", "game"
	}
	job.Warn("%s:%d: no %s ends the file, so its last %s may be cut short; check that the file is whole", name, line, lack, part)
}
