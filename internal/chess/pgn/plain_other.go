//go:build !amd64 || purego

package pgn

const hasBMI = false

func readUsualBMI([]byte, int, *run, int, int) (int, int) { panic("only on amd64") }
