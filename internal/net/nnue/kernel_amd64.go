//go:build !purego

package nnue

import "golang.org/x/sys/cpu"

var hasKernel = cpu.X86.HasAVX2

// viewAVX2 is leorikNet.viewPortable for a net that fitsKernel. The sum of the lanes is the result.
//
//go:noescape
func viewAVX2(lanes *[8]int32, features, biases, outputs []int16, active []uint16, qa int64)
