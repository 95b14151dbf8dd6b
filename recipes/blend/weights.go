// This file draws a share of the positions from each input.

package blend

import (
	"context"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/dataset"
)

// A source is one entry of data, or all of them where there are no weights.
type source struct {
	name            string
	share           *big.Rat
	rows, positions int64
	// left and wanted count what is still to come and to be taken, in the unit of the draw.
	left, wanted int64
	// taken and unused count rows.
	taken, unused int64
}

// sampler reads the input once to count it, and returns what chooses among the rows as they are read again.
func (p Params) sampler(ctx context.Context, job recipe.Job) (*dataset.Sample, error) {
	sources, files, sourceOf := p.sources(job)
	set := dataset.Of(job, p.Layout)
	set.Files = files
	wholeGames := false
	err := set.Each(ctx, func([]byte) error {
		s, positions := sourceOf[set.File], set.Positions()
		s.rows++
		s.positions += positions
		wholeGames = wholeGames || positions != 1
		return nil
	})
	if err != nil {
		return nil, err
	}
	// Where rows are games, the shares are still of positions. They are drawn as such, unless a number of rows is asked for.
	unit, byPositions := "rows", wholeGames && p.Rows == 0
	for _, s := range sources {
		s.left = s.rows
		if byPositions {
			unit, s.left = "positions", s.positions
		}
	}
	if wholeGames && !byPositions {
		shareOutGames(sources)
	}
	if err := apportion(sources, p.Rows, unit); err != nil {
		return nil, err
	}
	return &dataset.Sample{Files: files, Take: drawer(job, sources, sourceOf, p.Seed, byPositions)}, nil
}

// shareOutGames turns shares of the positions into shares of the games, by each source's mean length.
func shareOutGames(sources []*source) {
	sum := new(big.Rat)
	for _, s := range sources {
		if s.positions > 0 {
			s.share.Mul(s.share, big.NewRat(s.rows, s.positions))
		}
		sum.Add(sum, s.share)
	}
	for _, s := range sources {
		s.share.Quo(s.share, sum)
	}
}

// drawer takes each row with the chance of wanted in left. That gives exactly so
// many rows, and any choice of them alike, or so many positions to within a game.
func drawer(job recipe.Job, sources, sourceOf []*source, seed uint64, byPositions bool) func(file int, positions int64) bool {
	random := rand.New(rand.NewPCG(seed, 1))
	for i := range sources {
		if len(sources) > 1 {
			job.Count(fmt.Sprint("from_input_", i+1), 0)
		}
	}
	job.Count("unused", 0)
	return func(file int, positions int64) bool {
		s, size := sourceOf[file], int64(1)
		if byPositions {
			size = positions
		}
		taken := s.wanted > 0 && random.Int64N(s.left) < s.wanted
		s.left -= size
		s.rows--
		if taken {
			s.wanted -= size
			s.taken++
		} else {
			s.unused++
		}
		if s.rows == 0 {
			job.Count("unused", s.unused)
			if len(sources) > 1 {
				job.Count(fmt.Sprint("from_input_", slices.Index(sources, s)+1), s.taken)
			}
		}
		return taken
	}
}

// sources also returns the input files, and the source of each.
func (p Params) sources(job recipe.Job) (sources []*source, files []recipe.File, sourceOf []*source) {
	if len(p.Weights) == 0 {
		files = job.Inputs("data")
		sources = []*source{{name: "the input", share: big.NewRat(1, 1)}}
		return sources, files, slices.Repeat(sources, len(files))
	}
	sum := new(big.Rat)
	for i, weight := range p.Weights {
		// As decimals, 0.1 and 0.3 are in the ratio that was meant.
		share, _ := new(big.Rat).SetString(strconv.FormatFloat(weight, 'g', -1, 64))
		sum.Add(sum, share)
		sources = append(sources, &source{name: fmt.Sprintf("input %d (%s)", i+1, p.Names[i]), share: share})
	}
	for i, s := range sources {
		s.share.Quo(s.share, sum)
		for _, file := range job.Inputs(fmt.Sprint("data_", i+1)) {
			files, sourceOf = append(files, file), append(sourceOf, s)
		}
	}
	return sources, files, sourceOf
}

// apportion divides the total, or for 0 the largest that the sources allow. Rows that
// are left over by rounding down go to the sources that lost most by it.
func apportion(sources []*source, total int64, unit string) error {
	floor := func(r *big.Rat) *big.Int { return new(big.Int).Quo(r.Num(), r.Denom()) }
	var scarcest *source
	var most *big.Int
	for _, s := range sources {
		if s.share.Sign() == 0 {
			continue
		}
		if n := floor(new(big.Rat).Quo(big.NewRat(s.left, 1), s.share)); most == nil || n.Cmp(most) < 0 {
			scarcest, most = s, n
		}
	}
	if total == 0 && scarcest.left == 0 {
		return fmt.Errorf("%s has no rows to give its share", scarcest.name)
	} else if total == 0 {
		total = most.Int64()
	}
	left, remainders := total, map[*source]*big.Rat{}
	for _, s := range sources {
		exact := new(big.Rat).Mul(s.share, big.NewRat(total, 1))
		s.wanted = floor(exact).Int64()
		left, remainders[s] = left-s.wanted, exact.Sub(exact, big.NewRat(s.wanted, 1))
	}
	for _, s := range slices.SortedStableFunc(slices.Values(sources), func(a, b *source) int { return remainders[b].Cmp(remainders[a]) })[:left] {
		s.wanted++
	}
	for _, s := range sources {
		if s.wanted > s.left {
			return fmt.Errorf("%s has %d %s, too few for its share of %d; set rows to at most %d, or change the weights", s.name, s.left, unit, s.wanted, most)
		}
	}
	return nil
}
