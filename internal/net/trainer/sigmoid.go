package trainer

// This file has the one function of training that is not plain arithmetic.

import "math"

// ln2High has so few bits that its product with a whole number is exact.
const (
	ln2High = 11629080.0 / (1 << 24)
	ln2Low  = math.Ln2 - ln2High
)

// Sigmoid turns a network's output into a winning chance, with the same bits on every processor.
//
// The last bit of math.Exp depends on the processor, and in a long training one such bit would
// change the whole net. Products are converted explicitly, as in the kernels.
func Sigmoid(x float64) float64 {
	// e^-x is 2^k e^r, and for so small an r, e^r is (even + odd) / (even - odd): Padé's approximant of degree 6.
	x = min(max(-x, -700), 700)
	k := math.Floor(float64(x*math.Log2E) + 0.5)
	r := x - float64(k*ln2High) - float64(k*ln2Low)
	r2 := float64(r * r)
	r4 := float64(r2 * r2)
	even := 1 + float64(r2*(5.0/44)) + float64(r4*(1.0/792+float64(r2*(1.0/665280))))
	odd := float64(r * (0.5 + float64(r2*(1.0/66)) + float64(r4*(1.0/15840))))
	power := math.Float64frombits(uint64(int64(k)+1023) << 52)
	return (even - odd) / (even - odd + float64(power*(even+odd)))
}
