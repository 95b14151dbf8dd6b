package shuffle

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

func newShuffler(t testing.TB, seed uint64, memory int64) *Shuffler {
	return New(seed, memory, func() (string, error) { return t.TempDir(), nil })
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func shuffled(t testing.TB, seed uint64, memory int64, rows []string) (out []string) {
	s := newShuffler(t, seed, memory)
	for _, row := range rows {
		must(t, s.Add([]byte(row)))
	}
	must(t, s.Drain(t.Context(), func(row []byte) error {
		out = append(out, string(row))
		return nil
	}))
	must(t, s.Close())
	return out
}

func numbered(n int) []string {
	rows := make([]string, n)
	for i := range rows {
		rows[i] = strconv.Itoa(i)
	}
	return rows
}

func TestSameRowsInTheSameOrderAtAnyBudget(t *testing.T) {
	// The long rows exceed the least budget, and make some files spill a second time.
	rows := append(numbered(20000), "", "", "7", strings.Repeat("x", 2*minMemory), strings.Repeat("y", minMemory))
	want := shuffled(t, 1, 1<<30, rows)
	if !slices.Equal(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(rows))) {
		t.Fatal("the shuffle changed the rows")
	}
	// Datasets are promised their bytes, so the order is pinned to its definition.
	key := func(i int) uint64 { return digest.Mix(digest.Mix(1) + uint64(i+1)*0x9e3779b97f4a7c15) }
	order := make([]int, len(rows))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(key(a), key(b)) })
	if !slices.EqualFunc(want, order, func(row string, i int) bool { return row == rows[i] }) {
		t.Error("the rows are not in the order of their keys")
	}
	for _, memory := range []int64{0, 300 << 10} {
		if !slices.Equal(shuffled(t, 1, memory, rows), want) {
			t.Errorf("a budget of %d bytes gave another order", memory)
		}
	}
	if slices.Equal(shuffled(t, 2, 1<<30, rows), want) {
		t.Error("another seed gave the same order")
	}
	if got := shuffled(t, 1, 0, nil); got != nil {
		t.Errorf("no rows gave %q", got)
	}
}

func TestKeysThatBeginAlikeAreStillSorted(t *testing.T) {
	for _, rows := range []int{5, 3000} {
		s, got := newShuffler(t, 1, 0), []string{}
		for i, row := range slices.Backward(numbered(rows)) {
			must(t, s.put(s.top, uint64(i), []byte(row)))
		}
		must(t, s.Drain(t.Context(), func(row []byte) error {
			got = append(got, string(row))
			return nil
		}))
		if !slices.Equal(got, numbered(rows)) {
			t.Errorf("%d rows came out as %q", rows, got)
		}
	}
}

// checkUniform fails if counts, over so many equally likely cells, are too uneven or too even.
func checkUniform[K comparable](t *testing.T, counts map[K]int, cells, freedom int) {
	t.Helper()
	total, squares := 0.0, 0.0
	for _, n := range counts {
		total, squares = total+float64(n), squares+float64(n)*float64(n)
	}
	chi2 := squares*float64(cells)/total - total
	if p := (distuv.ChiSquared{K: float64(freedom)}).Survival(chi2); p < 0.001 || p > 0.999 {
		t.Errorf("chi-squared is %.1f with %d degrees of freedom: p = %g", chi2, freedom, p)
	}
}

func TestEveryPermutationIsEquallyLikely(t *testing.T) {
	counts := map[string]int{}
	for seed := range uint64(12000) {
		counts[strings.Join(shuffled(t, seed, 0, numbered(5)), "")]++
	}
	checkUniform(t, counts, 120, 119)
}

func TestSpilledRowsForgetTheirPlaceAndNeighbours(t *testing.T) {
	const n, bands = 40000, 20
	places, neighbours, previous := map[[2]int]int{}, map[[2]int]int{}, 0
	for to, row := range shuffled(t, 1, 0, numbered(n)) {
		from, err := strconv.Atoi(row)
		must(t, err)
		places[[2]int{from * bands / n, to * bands / n}]++
		neighbours[[2]int{previous * bands / n, from * bands / n}]++
		previous = from
	}
	checkUniform(t, places, bands*bands, (bands-1)*(bands-1))
	checkUniform(t, neighbours, bands*bands, (bands-1)*(bands-1))
}

func liveHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestTenTimesTheBudgetStaysWithinIt(t *testing.T) {
	const memory, size = 1 << 20, 32
	const n = 10 * memory / size
	seen, row := make([]bool, n), make([]byte, size)
	before, peak := liveHeap(), int64(0)
	sample := func(i uint32) {
		if i%(n/32) == 0 {
			peak = max(peak, liveHeap()-before)
		}
	}
	s := newShuffler(t, 1, memory)
	for i := range uint32(n) {
		binary.LittleEndian.PutUint32(row, i)
		must(t, s.Add(row))
		sample(i)
	}
	out := 0
	must(t, s.Drain(t.Context(), func(row []byte) error {
		i := binary.LittleEndian.Uint32(row)
		seen[i] = true
		out++
		sample(i)
		return nil
	}))
	must(t, s.Close())
	if out != n || slices.Contains(seen, false) {
		t.Errorf("%d rows went in; %d came out, or some were lost", n, out)
	}
	if peak > memory {
		t.Errorf("the heap grew by %d bytes on a budget of %d", peak, memory)
	}
}

func TestInterruptionLeavesNoFiles(t *testing.T) {
	dir := t.TempDir()
	s := New(1, 0, func() (string, error) { return dir, nil })
	for _, row := range numbered(10000) {
		must(t, s.Add([]byte(row)))
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := s.Drain(ctx, func([]byte) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("Drain returned %v", err)
	}
	must(t, s.Close())
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%s was left behind", left[0].Name())
	}
}

func BenchmarkRecords(b *testing.B) {
	for name, memory := range map[string]int64{"memory": 256 << 20, "spilled": 6 << 20} {
		b.Run(name, func(b *testing.B) {
			const n = 2 << 20
			row := make([]byte, 32)
			b.SetBytes(n * 32)
			for b.Loop() {
				s := newShuffler(b, 1, memory)
				for range n {
					if err := s.Add(row); err != nil {
						b.Fatal(err)
					}
				}
				must(b, s.Drain(b.Context(), func([]byte) error { return nil }))
				must(b, s.Close())
			}
		})
	}
}
