//go:build !amd64 || purego

package chess

const quickBits = false

func gatherBMI2(*Position, uint64) (Bitboard, uint64, uint64) { panic("only on amd64") }
func scatterBMI2(Bitboard, uint64, uint64, *planes)           { panic("only on amd64") }
func planesAVX2(*[64]Piece, *planes)                          { panic("only on amd64") }
func spreadAVX2(*planes, *[64]Piece)                          { panic("only on amd64") }

func playBMI(*Position, []Notation, []Move) int { panic("only on amd64") }

func readBoardAVX2(*[boardWindow]byte, int, *planes) (Bitboard, int) { panic("only on amd64") }
