package selfplay

// This file writes stored games under the names, and in the form, that are wanted now.

import (
	"fmt"
	"strconv"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/play"
)

var resultCounts = [...]string{chess.WhiteWins: "white_wins", chess.Draw: "draws", chess.BlackWins: "black_wins"}

type writer struct {
	job     recipe.Job
	params  Params
	out     recipe.Output
	earlier map[int]earlierShard
	records *recordWriter // nil for PGN

	written, forfeits int
	// mixed means that another engine played some of the games.
	mixed bool
	text  []byte
}

func (w *writer) add(result recipe.Result) error {
	if w.written == w.params.Games {
		return nil
	}
	name, engine := w.params.Engine.Name, result.Engine
	if old, kept := w.earlier[w.written+1]; kept && result.Reused {
		name, engine, w.mixed = old.name, old.stored.Engine, true
	}
	transcript, err := w.job.Load(result.Out)
	if err != nil {
		return err
	}
	games, err := play.ReadTranscript(transcript)
	if err != nil {
		return err
	}
	games = games[:min(len(games), w.params.Games-w.written)]
	if w.params.Accumulate {
		w.job.Credit(int64(w.written+1), int64(w.written+len(games)), name, engine)
	}
	side := play.Side{Engine: engineio.Settings{Name: name}, Limit: w.params.Limit}
	for _, game := range games {
		game.Seat(side, side)
		if err := w.write(game); err != nil {
			return err
		}
	}
	return w.out.Flush()
}

func (w *writer) write(game *play.Game) error {
	w.written++
	w.job.Count("games", 1)
	w.job.Count(resultCounts[game.Result], 1)
	w.job.Count("plies", int64(game.Plies()))
	w.job.Count(string(game.End), 1)
	if game.End.IsForfeit() {
		// A few are allowed whatever the share, since they may come early.
		const grace = 3
		w.forfeits++
		if float64(w.forfeits) > grace+w.params.MaxForfeits*float64(w.written) {
			return fmt.Errorf("%s crashed or gave an illegal move in %d of the first %d games, which is more than max_forfeits = %g allows; "+
				"set that to 0 to see the first such position", w.params.Engine.Name, w.forfeits, w.written, w.params.MaxForfeits)
		}
		if w.records != nil {
			return nil
		}
	}
	if w.records != nil {
		return w.records.add(game.Records())
	}
	w.out.AddRows(1)
	w.text = game.AppendPGN(w.text[:0], "Self-play", strconv.Itoa(w.written))
	_, err := w.out.Write(w.text)
	return err
}
