package nnue

import (
	"math/rand/v2"
	"testing"
)

func TestTheKernelGivesThePortableEvals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	weights := func(n int, largest float32) []float32 {
		values := make([]float32, n)
		for i := range values {
			values[i] = largest * (2*random.Float32() - 1)
		}
		return values
	}
	for _, c := range []struct {
		shape         string
		hidden        int
		largestOutput float32
		fits          bool
	}{
		{"leorik-3.1", 16, MaxWeight, true}, {"leorik-3.1", 208, MaxWeight, true}, {"leorik-3.2", 64, MaxWeight, true},
		{"leorik-3.1", 24, MaxWeight, false}, {"leorik-3.1", 64, 4, false},
	} {
		s, err := Named(c.shape, c.hidden)
		if err != nil {
			t.Fatal(err)
		}
		w := Weights{s, weights(s.Features()*s.Hidden, 0.5), weights(s.Hidden, 1), weights(s.OutputBuckets*2*s.Hidden, c.largestOutput), weights(s.OutputBuckets, 1)}
		net, err := Parse(s, w.File())
		if err != nil {
			t.Fatal(err)
		}
		portable := *net.(*leorikNet)
		if portable.fitsKernel() != c.fits {
			t.Errorf("%+v: fitsKernel is %v", c, !c.fits)
		}
		portable.useKernel = false
		for _, fen := range fens {
			if got, want := net.Eval(boardOf(t, fen)), portable.Eval(boardOf(t, fen)); got != want {
				t.Errorf("%+v gives %d for %s, and portably %d", c, got, fen, want)
			}
		}
	}
}
