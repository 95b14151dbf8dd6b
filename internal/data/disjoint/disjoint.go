// Package disjoint is union-find: it joins the numbers from 0 up into sets.
package disjoint

// Sets holds for each number an earlier one of its set, or else the number itself.
type Sets []int32

// New puts each of n numbers in a set of its own.
func New(n int) Sets {
	sets := make(Sets, n)
	for i := range sets {
		sets[i] = int32(i)
	}
	return sets
}

// First returns the smallest number in the set of i.
func (s Sets) First(i int32) int32 {
	for s[i] != i {
		s[i] = s[s[i]]
		i = s[i]
	}
	return i
}

// Join makes one set of those of a and b.
func (s Sets) Join(a, b int32) {
	a, b = s.First(a), s.First(b)
	s[max(a, b)] = min(a, b)
}
