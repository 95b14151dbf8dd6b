package study

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type testKing struct{ label, minors, army, ply int }

func poolOf(t rapid.TB, kings []testKing, m Matching) (pool *Pool) {
	text := []byte("fen,label,minors,army,ply\n")
	for i, k := range kings {
		text = fmt.Appendf(text, "board%d w,%d,%d,%d,%d\n", i, k.label, k.minors, k.army, k.ply)
	}
	err := Scan("in.csv", strings.NewReader(string(text)), func(t *Table) (err error) {
		if pool, err = NewPool(t, m, 2); err != nil {
			return err
		}
		return t.Each(func(t *Table, row *Row) error { return pool.Add(t, row, 1) })
	})
	if err != nil {
		t.Fatal(err)
	}
	return pool
}

func TestPairsAreFairAndNoneIsMissed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		upTo := func(t *rapid.T, n int) int { return rapid.IntRange(0, n).Draw(t, "value") }
		kings := rapid.SliceOf(rapid.Custom(func(t *rapid.T) testKing {
			return testKing{upTo(t, 1), upTo(t, 1), upTo(t, 8), upTo(t, 30)}
		})).Draw(t, "kings")
		plies := float64(upTo(t, 40)) / 2
		fits := func(a, b testKing) bool {
			return a.label == 1 && b.label == 0 && a.minors == b.minors &&
				math.Abs(float64(a.army-b.army)) <= 2 && math.Abs(float64(a.ply-b.ply)) <= plies
		}
		pool := poolOf(t, kings, Matching{ExactCols: []string{"minors"}, RadiusCols: []string{"army"}, Radii: map[string]float64{"ply": plies}})
		pairs, err := pool.Match(t.Context(), upTo(t, 3))
		if err != nil {
			t.Fatal(err)
		}
		used := map[int]bool{}
		for _, p := range pairs {
			if !fits(kings[p.Positive], kings[p.Control]) || used[p.Positive] || used[p.Control] {
				t.Fatalf("bad pair %v", p)
			}
			used[p.Positive], used[p.Control] = true, true
		}
		for i := range kings {
			for j := range kings {
				if !used[i] && !used[j] && fits(kings[i], kings[j]) {
					t.Fatalf("rows %d and %d could have been paired", i, j)
				}
			}
		}
	})
}

func TestDrawsUseAllControlsAlike(t *testing.T) {
	pool := poolOf(t, []testKing{{}, {}, {}, {}, {label: 1}}, Matching{})
	var taken [4]int
	for draw := range 400 {
		pairs, _ := pool.Match(t.Context(), draw)
		taken[pairs[0].Control]++
	}
	if slices.Min(taken[:]) < 70 {
		t.Errorf("four equal controls were taken %v times", taken)
	}
}
