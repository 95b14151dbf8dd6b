package posfilter

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

const (
	quiet   = "4k3/pp6/8/8/8/8/PP6/R3K3 w - - 0 30"
	checked = "4k3/pp6/8/8/8/8/PP6/r3K3 w - - 0 30"
	hanging = "4k3/p7/8/8/8/8/q6P/R3K3 w - - 0 30"
	mated   = "R3k3/8/4K3/8/8/8/8/8 b - - 0 60"
)

func record(t *testing.T, fen, move string, score int16, result records.Result) records.Record {
	t.Helper()
	position, err := chess.ParseFEN(fen)
	r := records.Record{Position: position, Score: score, Result: result}
	if err == nil && move != "" {
		r.Move, err = chess.ParseMove(&position, move)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// filter passes records through as a stage does, and returns its shard.
func filter(pass Pass, all ...records.Record) *recipe.Shard {
	shard := new(recipe.Shard)
	f := New(shard, pass)
	for i := range all {
		if r := f.Admit(&all[i], new(records.Record), uint64(i)); r != nil {
			f.Write(r)
		}
	}
	f.Finish()
	return shard
}

func counts(shard *recipe.Shard) string {
	var listed []string
	for _, count := range shard.Counts {
		if count.N > 0 && count.Name != "positions" {
			listed = append(listed, fmt.Sprint(count.Name, " ", count.N))
		}
	}
	return strings.Join(listed, ", ")
}

func TestEachRuleDropsAndCounts(t *testing.T) {
	level := record(t, quiet, "Kd2", 0, records.Draw)
	for _, c := range []struct {
		rules  Rules
		record records.Record
		want   string
	}{
		{Rules{MinPly: new(58)}, level, "written 1"},
		{Rules{MinPly: new(59)}, level, "early 1"},
		{Rules{MinPieces: new(7), MaxPieces: new(7)}, level, "written 1"},
		{Rules{MinPieces: new(8)}, level, "few_pieces 1"},
		{Rules{MaxPieces: new(6)}, level, "many_pieces 1"},
		{Rules{KeepByPieces: map[string]float64{"6-7": 0}}, level, "thinned_by_pieces 1"},
		{Rules{DropTactical: new(true)}, record(t, hanging, "Rxa2", 0, records.Draw), "tactical 1"},
		{Rules{DropCheck: new(true)}, record(t, checked, "Kd2", 0, records.Draw), "in_check 1"},
		{Rules{DropCheck: new(true), MinPly: new(99)}, record(t, checked, "Kd2", 0, records.Draw), "early 1"},
		{Rules{DropMates: new(true)}, record(t, quiet, "", records.MateIn(9, chess.Black), records.Loss), "mate_score 1"},
		{Rules{MaxScore: new(500)}, record(t, quiet, "", -501, records.Loss), "large_score 1"},
		{Rules{MaxContradiction: new(300)}, record(t, quiet, "", 301, records.Win), "written 1"},
		{Rules{MaxContradiction: new(300)}, record(t, quiet, "", 301, records.Draw), "contradicted 1"},
		{Rules{MaxContradiction: new(300)}, record(t, quiet, "", 301, records.NoResult), "written 1"},
	} {
		if got := counts(filter(NewPass(c.rules, records.Scores, 1), c.record)); got != c.want {
			t.Errorf("%v on %s counts %q, want %q", c.rules.Over("none").Keys(), c.record.Position.FEN(), got, c.want)
		}
	}
}

func TestAKeyOverridesOnlyItsPartOfAPreset(t *testing.T) {
	got := Rules{DropCheck: new(false), MaxScore: new(900)}.Over("viri").Keys()
	if want := []string{"min_ply", "drop_tactical", "min_pieces", "drop_mates", "max_score"}; !slices.Equal(got, want) {
		t.Errorf("the rules are %v, want %v", got, want)
	}
}

func TestAQuietLeafKeepsTheLabels(t *testing.T) {
	shard := filter(NewPass(Rules{QuietLeaf: new(true)}, records.Text, 1), record(t, hanging, "h3", 480, records.Win))
	if got, want := string(shard.Out), "4k3/p7/8/8/8/8/R6P/4K3 b - - 0 30 | 480 | 1.0\n"; got != want {
		t.Errorf("the leaf is %q, want %q", got, want)
	}
}

func TestThinningFollowsTheShareAndTheSeed(t *testing.T) {
	var all []records.Record
	for score := range int16(2000) {
		all = append(all, record(t, quiet, "", score, records.Draw))
	}
	thinned := func(seed uint64) string {
		return string(filter(NewPass(Rules{Keep: new(0.25)}, records.Text, seed), all...).Out)
	}
	first, again, other := thinned(1), thinned(1), thinned(2)
	if n := strings.Count(first, "\n"); n < 440 || n > 560 || first != again || first == other {
		t.Errorf("%d of 2000 are kept; the same seed gives the same: %v, and so does another: %v", n, first == again, first == other)
	}
}

func TestRepeatsAreFoundInAnyNumberOfRounds(t *testing.T) {
	a, b := record(t, quiet, "", 1, records.Draw), record(t, hanging, "", 2, records.Draw)
	later := record(t, strings.Replace(quiet, "0 30", "4 32", 1), "", 3, records.Draw)
	pass := NewPass(Rules{DropRepeated: new(true)}, records.Scores, 1)
	survey := pass
	survey.Survey = true
	hashes := filter(survey, a, b, later, b).Side
	for _, rounds := range []uint64{1, 5} {
		pass.Repeats = nil
		for round := range rounds {
			pass.Repeats = markRepeats(pass.Repeats, hashes, map[uint64]struct{}{}, round, rounds)
		}
		if got, want := string(filter(pass, a, b, later, b).Out), quiet+" | 1\n"+hanging+" | 2\n"; got != want {
			t.Errorf("%d rounds leave %q", rounds, got)
		}
	}
}

func TestEveryBinpackRecordForTrainingHasALegalMove(t *testing.T) {
	const castles960 = "4k3/8/8/8/8/8/8/RK6 w A - 0 20"
	shard := new(recipe.Shard)
	f := New(shard, NewPass(Rules{}, records.Binpack, 1))
	for _, r := range []records.Record{
		record(t, hanging, "", 1, records.Win), record(t, castles960, "O-O-O", 2, records.Win), record(t, mated, "", 3, records.Win),
	} {
		f.WriteGame([]records.Record{r}, nil, 0)
	}
	f.Finish()
	if got, want := counts(shard), "no_move 1, written 2, castling_rights_dropped 1, castlings_dropped 1"; got != want {
		t.Errorf("the counts are %q, want %q", got, want)
	}
	block := append(binary.LittleEndian.AppendUint32([]byte("BINP"), uint32(len(shard.Out))), shard.Out...)
	reader, read := records.Chunk{Format: records.Binpack, Data: block}.Reader(), 0
	for r := new(records.Record); reader.Next(r) == nil; read++ {
		if !r.Position.IsLegal(r.Move) || r.Position.IsCapture(r.Move) {
			t.Errorf("%s has the move %s", r.Position.FEN(), r.Move)
		}
	}
	if read != 2 || reader.Skipped() != 1 {
		t.Errorf("%d records are read and %d skipped, want 2 and 1", read, reader.Skipped())
	}
}

func TestSharesByPiecesAreChecked(t *testing.T) {
	for _, shares := range []map[string]float64{{"1": 0.5}, {"6-2": 0.5}, {"33": 1}, {"x": 1}, {"4": 1.5}, {"2-6": 0.5, "6": 1}} {
		if (Rules{KeepByPieces: shares}).Validate() == nil {
			t.Errorf("%v is accepted", shares)
		}
	}
}
