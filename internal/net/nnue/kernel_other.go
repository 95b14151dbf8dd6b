//go:build !amd64 || purego

package nnue

const hasKernel = false

func viewAVX2(*[8]int32, []int16, []int16, []int16, []uint16, int64) { panic("only on amd64") }
