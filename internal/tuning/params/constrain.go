// The keys that limit what a tuner may do: fixed, bounds, increasing and decreasing.

package params

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/tuning/lexer"
)

func parseBounds(text string) (name string, r lexer.Range, _ error) {
	boundsPattern := regexp.MustCompile(`^(.+?)\s*=\s*([-+]?\d+(?:\.\d+)?)?\s*\.\.\s*([-+]?\d+(?:\.\d+)?)?$`)
	m := boundsPattern.FindStringSubmatch(strings.TrimSpace(text))
	r = lexer.Range{Min: math.Inf(-1), Max: math.Inf(1)}
	if m != nil && m[2] != "" {
		r.Min, _ = strconv.ParseFloat(m[2], 64)
	}
	if m != nil && m[3] != "" {
		r.Max, _ = strconv.ParseFloat(m[3], 64)
	}
	if m == nil || r.Min > r.Max {
		return "", r, fmt.Errorf(`bounds has %q, but takes NAME = LEAST..MOST, such as "STORM[0-7] = 0..60"`, text)
	}
	return m[1], r, nil
}

// constrain applies the choice's bounds and orders, and takes out the parameters that are held still.
func (s *Set) constrain(c Choice) error {
	var errs []error
	finder := s.Finder()
	each := func(key, name string, change func(i int)) {
		found, err := finder.Find(name)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", key, err))
		}
		for _, i := range found {
			change(i)
		}
	}
	for _, entry := range c.Bounds {
		name, r, _ := parseBounds(entry) // Validate has seen it.
		each("bounds", name, func(i int) {
			p := &s.Parameters[i]
			if p.Value < r.Min || p.Value > r.Max {
				errs = append(errs, fmt.Errorf("bounds: %s is %g now, which %q rules out", p.Name(), p.Value, entry))
			}
			p.Min, p.Max = max(p.Min, r.Min), min(p.Max, r.Max)
		})
	}
	for _, name := range c.Increasing {
		each("increasing", name, func(i int) { s.Parameters[i].Order = 1 })
	}
	for _, name := range c.Decreasing {
		each("decreasing", name, func(i int) { s.Parameters[i].Order = -1 })
	}
	held := make([]bool, len(s.Parameters))
	for _, name := range c.Fixed {
		each("fixed", name, func(i int) { held[i] = true })
	}
	var free []Parameter
	for i, p := range s.Parameters {
		if !held[i] {
			free = append(free, p)
		}
	}
	if len(free) == 0 && len(held) > 0 {
		errs = append(errs, errors.New("fixed holds every parameter still, which leaves nothing to tune"))
	}
	s.Parameters = free
	return errors.Join(errs...)
}

// InOrder returns the nearest values that keep the orders asked for. Entries that break
// one are given their mean, in which each counts by its weight (pool adjacent violators).
func (s *Set) InOrder(values, weights []float64) []float64 {
	type pool struct {
		members      []int
		mean, weight float64
	}
	ordered := append([]float64(nil), values...)
	for _, table := range s.Tables() {
		for _, sequence := range table.Sequences(s) {
			var pools []pool
			for _, i := range sequence {
				order := s.Parameters[i].Order
				next := pool{[]int{i}, values[i], weights[i] + math.SmallestNonzeroFloat32}
				for len(pools) > 0 {
					last := pools[len(pools)-1]
					if s.Parameters[last.members[0]].Order != order || float64(order)*(next.mean-last.mean) >= 0 {
						break
					}
					weight := last.weight + next.weight
					next = pool{append(last.members, next.members...), (last.mean*last.weight + next.mean*next.weight) / weight, weight}
					pools = pools[:len(pools)-1]
				}
				pools = append(pools, next)
			}
			for _, p := range pools {
				for _, i := range p.members {
					ordered[i] = s.Parameters[i].Round(p.mean)
				}
			}
		}
	}
	return ordered
}
