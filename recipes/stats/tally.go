// This file adds up records, in a way that does not depend on the order of the chunks.

package stats

import (
	"io"
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/results/recordstats"
)

const listedFaults = 10

// A row is what the report needs of a record.
type row struct {
	hash    uint64
	score   int16
	result  records.Result
	pieces  uint8
	kings   [2]chess.Square
	turn    chess.Color
	inCheck bool
}

func read(chunk records.Chunk) (rows []row, skipped int64, faults []error) {
	var record records.Record
	rows = make([]row, 0, len(chunk.Data)/32)
	for r, pos := chunk.Reader(), &record.Position; ; {
		if err := r.Next(&record); err == io.EOF {
			return rows, r.Skipped(), faults
		} else if err != nil {
			faults = append(faults, err)
			continue
		}
		rows = append(rows, row{pos.Hash(), record.Score, record.Result, uint8(pos.Occupied().Count()),
			[2]chess.Square{pos.King(chess.White), pos.King(chess.Black)}, pos.Turn(), pos.InCheck()})
	}
}

type fault struct {
	chunk int
	text  string
}

type tally struct {
	report  recordstats.Report
	results [3]int64
	scores  [2*records.MaxCentipawns + 1]int64
	faults  []fault
	unique  sample
}

func (t *tally) add(chunk int, format records.Format, rows []row, skipped int64, faults []error) {
	report := &t.report
	if !slices.Contains(report.Formats, format) {
		report.Formats = append(report.Formats, format)
	}
	report.Rows += int64(len(rows))
	report.Skipped += skipped
	report.Invalid += int64(len(faults))
	for _, err := range faults[:min(len(faults), listedFaults)] {
		t.faults = append(t.faults, fault{chunk, err.Error()})
	}
	slices.SortStableFunc(t.faults, func(a, b fault) int { return a.chunk - b.chunk })
	t.faults = t.faults[:min(len(t.faults), listedFaults)]
	scored := format.Spec().Scores
	for _, r := range rows {
		t.unique.add(r.hash)
		t.results[r.result]++
		report.Pieces[r.pieces]++
		report.Kings[chess.White][r.kings[chess.White]]++
		report.Kings[chess.Black][r.kings[chess.Black]]++
		report.WhiteToMove += int64(r.turn.Other())
		if r.inCheck {
			report.InCheck++
		}
		if scored {
			t.addScore(r.score, r.result)
		}
	}
}

func (t *tally) addScore(score int16, result records.Result) {
	s := &t.report.Scores
	if records.IsMate(score) {
		s.Mates++
	} else {
		s.Count++
		t.scores[int(score)+records.MaxCentipawns]++
	}
	if lean := int(score) * (int(result) - int(records.Draw)); lean > 0 {
		s.Agree++
	} else if lean < 0 {
		s.Disagree++
	}
}

func (t *tally) finish() *recordstats.Report {
	report := &t.report
	report.Version, report.Faults = recordstats.Version, []string{}
	slices.Sort(report.Formats)
	for _, f := range t.faults {
		report.Faults = append(report.Faults, f.text)
	}
	report.Unique, report.UniqueExact = min(int64(len(t.unique.hashes))<<t.unique.level, report.Rows), t.unique.level == 0
	report.Results = recordstats.Results{Wins: t.results[records.Win], Draws: t.results[records.Draw], Losses: t.results[records.Loss]}
	if report.Scores.Count > 0 {
		t.describeScores(&report.Scores)
	}
	return report
}

func (t *tally) describeScores(s *recordstats.Scores) {
	var below, sum, sumAbs int64
	percentiles := map[int64]*int{0: &s.Min, 5: &s.P5, 25: &s.P25, 50: &s.Median, 75: &s.P75, 95: &s.P95, 100: &s.Max}
	for i, n := range t.scores {
		if n == 0 {
			continue
		}
		score := i - records.MaxCentipawns
		below, sum, sumAbs = below+n, sum+n*int64(score), sumAbs+n*int64(max(score, -score))
		for percent, value := range percentiles {
			if below*100 >= percent*s.Count {
				*value = score
				delete(percentiles, percent)
			}
		}
	}
	mean := func(total int64) float64 { return math.Round(float64(total)/float64(s.Count)*100) / 100 }
	s.Mean, s.MeanAbs = mean(sum), mean(sumAbs)
}

// A sample counts distinct hashes in bounded memory. It keeps those with at least
// level leading zeros, and raises the level whenever they exceed the limit.
type sample struct {
	hashes       map[uint64]struct{}
	level, limit int
}

func (s *sample) add(hash uint64) {
	if bits.LeadingZeros64(hash) < s.level {
		return
	}
	for s.hashes[hash] = struct{}{}; len(s.hashes) > s.limit; {
		s.level++
		maps.DeleteFunc(s.hashes, func(h uint64, _ struct{}) bool { return bits.LeadingZeros64(h) < s.level })
	}
}
