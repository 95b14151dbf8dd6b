// This file draws a share of the rows from each input.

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
	name         string
	share        *big.Rat
	rows, wanted int64
}

// sampler reads the input once to count it, and returns what chooses among the rows as they are read again.
func (p Params) sampler(ctx context.Context, job recipe.Job) (*dataset.Sample, error) {
	sources, files, sourceOf := p.sources(job)
	set := dataset.Of(job, p.Layout)
	set.Files = files
	err := set.Each(ctx, func([]byte) error {
		sourceOf[set.File].rows++
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := apportion(sources, p.Rows); err != nil {
		return nil, err
	}
	var unused int64
	for i, s := range sources {
		unused += s.rows - s.wanted
		if len(sources) > 1 {
			job.Count(fmt.Sprint("from_input_", i+1), s.wanted)
		}
	}
	job.Count("unused", unused)
	// Taking each row with the chance of wanted in remaining gives exactly that many, and any choice of them alike.
	random := rand.New(rand.NewPCG(p.Seed, 1))
	return &dataset.Sample{Files: files, Take: func(file int) bool {
		s := sourceOf[file]
		taken := s.wanted > 0 && random.Int64N(s.rows) < s.wanted
		s.rows--
		if taken {
			s.wanted--
		}
		return taken
	}}, nil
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
func apportion(sources []*source, total int64) error {
	floor := func(r *big.Rat) *big.Int { return new(big.Int).Quo(r.Num(), r.Denom()) }
	var scarcest *source
	var most *big.Int
	for _, s := range sources {
		if s.share.Sign() == 0 {
			continue
		}
		if n := floor(new(big.Rat).Quo(big.NewRat(s.rows, 1), s.share)); most == nil || n.Cmp(most) < 0 {
			scarcest, most = s, n
		}
	}
	if total == 0 && scarcest.rows == 0 {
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
		if s.wanted > s.rows {
			return fmt.Errorf("%s has %d rows, too few for its share of %d; set rows to at most %d, or change the weights", s.name, s.rows, s.wanted, most)
		}
	}
	return nil
}
