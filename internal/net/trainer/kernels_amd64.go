//go:build !purego

package trainer

import "golang.org/x/sys/cpu"

// fastest returns the best kernels that this processor can run.
func fastest() kernels {
	if cpu.X86.HasAVX2 {
		return kernels{forwardAVX2, backwardAVX2, drainAVX2, collectAVX2, spreadAVX2, adamAVX2}
	}
	return portable
}

//go:noescape
func forwardAVX2(v *view) float32

//go:noescape
func backwardAVX2(v *view, outputGradients *row, slope float32)

//go:noescape
func drainAVX2(to, from []row)

//go:noescape
func collectAVX2(to *row, table []row, members []uint16)

//go:noescape
func spreadAVX2(from *row, table []row, members []uint16)

//go:noescape
func adamAVX2(weights, means, squares, gradients []row, s *adamStep)
