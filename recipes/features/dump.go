// Asking the engine about one shard's kings.

package features

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/data/study"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/word"
)

// startsPlainly reports whether a name is one that no spreadsheet takes for a formula.
func startsPlainly(name string) bool { return word.IsPlain(fmt.Sprintf("%.1s", name), "_") }

// A summary is a shard's Side.
type summary struct {
	Names []string `json:"names"`
	// The first position that got a dump, and the first that did not.
	Answered   string `json:"answered"`
	Unanswered string `json:"unanswered"`
}

func (s *summary) unanswered(fen string) { s.Unanswered = cmp.Or(s.Unanswered, fen) }

// answered takes the first dump's names as the columns, and holds later dumps to them.
func (s *summary) answered(fen string, names []string) error {
	if s.Names == nil {
		s.Names, s.Answered = names, fen
	}
	if slices.Equal(names, s.Names) {
		return nil
	}
	at := 0
	for at < min(len(names), len(s.Names)) && names[at] == s.Names[at] {
		at++
	}
	nameAt := func(names []string) string { return append(slices.Clip(names), "missing")[at] }
	return fmt.Errorf("a dump must have the same names in the same order for every position, but value %d is %s for %s and %s for %s",
		at+1, nameAt(s.Names), s.Answered, nameAt(names), fen)
}

func dump(ctx context.Context, s *recipe.Shard, engine engineio.Settings) error {
	rows, err := csv.NewReader(bytes.NewReader(s.Inputs[0])).ReadAll()
	if err != nil {
		return err
	}
	dumps, err := ask(ctx, s, engine, rows)
	if err != nil {
		return err
	}
	var sum summary
	var cells bytes.Buffer
	w := csv.NewWriter(&cells)
	for i, row := range rows {
		if len(dumps[i].Values) == 0 {
			sum.unanswered(row[fenCell])
			continue
		}
		if err := sum.answered(row[fenCell], dumps[i].Names); err != nil {
			return err
		}
		cells.Reset()
		if err := w.WriteAll([][]string{row[questionCells:]}); err != nil {
			return err
		}
		s.Out = appendValues(append(s.Out, cells.Bytes()[:cells.Len()-1]...), dumps[i].Values)
		s.Rows++
	}
	s.Count("positions", int64(len(rows)))
	s.Count("unanswered", int64(len(rows))-s.Rows)
	s.Count("rows", s.Rows)
	s.Side, err = json.Marshal(sum)
	return err
}

func ask(ctx context.Context, s *recipe.Shard, engine engineio.Settings, rows [][]string) (_ []engineio.Dump, err error) {
	kings := make([]engineio.King, len(rows))
	for i, row := range rows {
		if kings[i].Position, err = chess.ParseFEN(row[fenCell]); err != nil {
			return nil, err
		}
		if row[sideCell] == "b" {
			kings[i].Side = chess.Black
		}
		if engine.Dump.WantsMoves() {
			game := new(engineio.History)
			if game.Start, game.Moves, err = study.ParseHistory(row[startCell], row[movesCell], &kings[i].Position); err != nil {
				return nil, err
			}
			kings[i].History = game
		}
	}
	session, err := engineio.Open(s, engine)
	if err != nil {
		return nil, err
	}
	return session.Dumps(ctx, kings)
}

// appendValues ends a row.
func appendValues(row []byte, values []float64) []byte {
	for _, value := range values {
		if whole := int32(value); float64(whole) == value { // much the faster, and the usual case
			row = strconv.AppendInt(append(row, ','), int64(whole), 10)
		} else {
			row = strconv.AppendFloat(append(row, ','), value, 'g', -1, 64)
		}
	}
	return append(row, '\n')
}
