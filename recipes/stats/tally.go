// This file adds up records, in a way that does not depend on the order of the chunks.

package stats

import (
	"io"
	"math"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/results/recordstats"
)

const listedFaults = 10

// sums are the counts of some records, which add up.
type sums struct {
	whiteToMove, inCheck, mates, agree, disagree int64

	results [records.NoResult + 1]int64
	pieces  [33]int64
	kings   [2][64]int64
	scores  [2*records.MaxCentipawns + 1]int64
	// outcomes is by score, for the records that have a game's result.
	outcomes outcomes
}

// A part is what one chunk holds. Its room is used again for later chunks.
type part struct {
	sums    sums
	hashes  []uint64
	skipped int64
	faults  []error
}

func (p *part) read(chunk records.Chunk) {
	p.sums, p.hashes, p.faults = sums{}, p.hashes[:0], nil
	var record records.Record
	r, scored := chunk.Reader(), chunk.Format.Spec().Scores
	for err := r.Next(&record); err != io.EOF; err = r.Next(&record) {
		if err != nil {
			p.faults = append(p.faults, err)
			continue
		}
		p.hashes = append(p.hashes, record.Position.Hash())
		p.sums.addPosition(&record)
		if scored {
			p.sums.addScore(record.Score, record.Result)
		}
	}
	p.skipped = r.Skipped()
}

func (s *sums) addPosition(r *records.Record) {
	pos := &r.Position
	s.results[r.Result]++
	s.pieces[pos.Occupied().Count()]++
	s.kings[chess.White][pos.King(chess.White)]++
	s.kings[chess.Black][pos.King(chess.Black)]++
	s.whiteToMove += int64(pos.Turn().Other())
	if pos.InCheck() {
		s.inCheck++
	}
}

func (s *sums) addScore(score int16, result records.Result) {
	if records.IsMate(score) {
		s.mates++
	} else {
		s.scores[int(score)+records.MaxCentipawns]++
	}
	if result > records.Win {
		return
	}
	s.outcomes.add(score, result)
	lean := int64(score) * (int64(result) - int64(records.Draw))
	s.agree += min(max(lean, 0), 1)
	s.disagree += min(max(-lean, 0), 1)
}

func (s *sums) add(other *sums) {
	s.whiteToMove, s.inCheck, s.mates = s.whiteToMove+other.whiteToMove, s.inCheck+other.inCheck, s.mates+other.mates
	s.agree, s.disagree = s.agree+other.agree, s.disagree+other.disagree
	addAll := func(to, from []int64) {
		for i, n := range from {
			to[i] += n
		}
	}
	addAll(s.results[:], other.results[:])
	addAll(s.pieces[:], other.pieces[:])
	addAll(s.kings[chess.White][:], other.kings[chess.White][:])
	addAll(s.kings[chess.Black][:], other.kings[chess.Black][:])
	addAll(s.scores[:], other.scores[:])
	addAll(s.outcomes.records[:], other.outcomes.records[:])
	addAll(s.outcomes.halfPoints[:], other.outcomes.halfPoints[:])
}

type fault struct {
	chunk int
	text  string
}

type tally struct {
	report recordstats.Report
	sums   sums
	faults []fault
	unique sample
}

func (t *tally) add(chunk int, format records.Format, p *part) {
	report := &t.report
	if !slices.Contains(report.Formats, format) {
		report.Formats = append(report.Formats, format)
	}
	report.Rows += int64(len(p.hashes))
	report.Skipped += p.skipped
	report.Invalid += int64(len(p.faults))
	for _, err := range p.faults[:min(len(p.faults), listedFaults)] {
		t.faults = append(t.faults, fault{chunk, err.Error()})
	}
	slices.SortStableFunc(t.faults, func(a, b fault) int { return a.chunk - b.chunk })
	t.faults = t.faults[:min(len(t.faults), listedFaults)]
	t.sums.add(&p.sums)
	t.unique.add(p.hashes)
}

func (t *tally) finish() *recordstats.Report {
	report := &t.report
	report.Version, report.Faults = recordstats.Version, []string{}
	slices.Sort(report.Formats)
	for _, f := range t.faults {
		report.Faults = append(report.Faults, f.text)
	}
	s := &t.sums
	report.Unique, report.UniqueExact = min(int64(t.unique.count)<<t.unique.level, report.Rows), t.unique.level == 0
	report.WhiteToMove, report.InCheck, report.Pieces, report.Kings = s.whiteToMove, s.inCheck, s.pieces, s.kings
	report.Results = recordstats.Results{
		Wins: s.results[records.Win], Draws: s.results[records.Draw], Losses: s.results[records.Loss],
		Fractions: s.results[records.Fraction], None: s.results[records.NoResult],
	}
	report.Scores = recordstats.Scores{Mates: s.mates, Agree: s.agree, Disagree: s.disagree, Scale: s.outcomes.scale()}
	for _, n := range &s.scores {
		report.Scores.Count += n
	}
	if report.Scores.Count > 0 {
		t.describeScores(&report.Scores)
	}
	return report
}

func (t *tally) describeScores(s *recordstats.Scores) {
	var below, sum, sumAbs int64
	percentiles := map[int64]*int{0: &s.Min, 5: &s.P5, 25: &s.P25, 50: &s.Median, 75: &s.P75, 95: &s.P95, 100: &s.Max}
	for i, n := range &t.sums.scores {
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
