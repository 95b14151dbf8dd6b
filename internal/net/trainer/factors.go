package trainer

// This file lets related features learn together.
//
// Left alone, a knight on each square must learn its worth from the few positions
// that have one there. So a feature's weights are taken to be a part of its own
// plus shared factors: one for the piece, one for the piece on that rank, one for
// it on that file or its mirror image and, with king buckets, one for the square.
// The model holds only the sums, so positions cost nothing more and the file is
// unchanged. A factor's gradient is the sum of its members', and its step moves them all.

import "github.com/kingmaker/kingmaker/internal/net/nnue"

// factors holds each strip's factors, one row for each group of features.
type factors struct {
	groups [][]uint16
	// coarse counts the groups that span several squares, which come first.
	coarse int

	weights, gradients, moves []row
	moments
}

// newFactors returns factors that are all zero. Unless they are wanted, there are none.
func newFactors(m *model, wanted bool) *factors {
	f := &factors{}
	if wanted {
		const squares, files = 64, 8
		f.group(m.shape, func(feature int) int { return feature / squares })
		f.group(m.shape, func(feature int) int { return feature / files })
		f.group(m.shape, func(feature int) int { return feature/squares*files + min(feature%files, files-1-feature%files) })
		f.coarse = len(f.groups)
		if m.shape.KingBuckets > 1 {
			f.group(m.shape, func(feature int) int { return feature })
		}
	}
	rows := func() []row { return make([]row, m.strips*len(f.groups)) }
	f.weights, f.gradients, f.moves, f.moments = rows(), rows(), rows(), moments{rows(), rows()}
	return f
}

// group makes a group of the features, in all king buckets, that have the same key.
func (f *factors) group(shape nnue.Shape, key func(feature int) int) {
	var byKey [nnue.PieceSquares][]uint16
	for feature := range shape.Features() {
		k := key(feature % nnue.PieceSquares)
		byKey[k] = append(byKey[k], uint16(feature))
	}
	for _, members := range byKey {
		if members != nil {
			f.groups = append(f.groups, members)
		}
	}
}

// step updates one strip's factors and passes the change on to its weights. The
// features' own update must follow, with s.square.
func (f *factors) step(k kernels, strip int, weights, gradients []row, s *steps) {
	first, end := strip*len(f.groups), (strip+1)*len(f.groups)
	for i, members := range f.groups {
		k.collect(&f.gradients[first+i], gradients, members)
	}
	copy(f.moves[first:end], f.weights[first:end])
	f.apply(k, f.weights, f.gradients, first, first+f.coarse, s.plain)
	f.apply(k, f.weights, f.gradients, first+f.coarse, end, s.square)
	// That update decays the whole sum, so the factors go in enlarged by as much.
	undo := 1 / s.square.keep
	for i, members := range f.groups {
		move, now := &f.moves[first+i], &f.weights[first+i]
		for j := range move {
			move[j] = float32(now[j]*undo) - move[j]
		}
		k.spread(move, weights, members)
	}
}
