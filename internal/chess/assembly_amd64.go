//go:build !purego

package chess

import (
	"github.com/klauspost/cpuid/v2"
	"golang.org/x/sys/cpu"
)

// quickBits says that the assembly can be used. Before Zen 3,
// AMD's processors take hundreds of cycles over PDEP and PEXT.
var quickBits = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && (cpuid.CPU.VendorID == cpuid.Intel || cpuid.CPU.Family >= 0x19)

//go:noescape
func gatherBMI2(p *Position, view uint64) (occupied Bitboard, low, high uint64)

//go:noescape
func scatterBMI2(occupied Bitboard, low, high uint64, bit *planes)

//go:noescape
func spreadAVX2(bit *planes, board *[64]Piece)

//go:noescape
func planesAVX2(board *[64]Piece, bit *planes)

// readBoardAVX2 reads a well-formed board that a space ends within length and 64 bytes. For any other text size is 0.
//
//go:noescape
func readBoardAVX2(text *[boardWindow]byte, length int, bit *planes) (occupied Bitboard, size int)

// playBMI does what playPortable does, without a branch that depends on the piece.
//
//go:noescape
func playBMI(p *Position, written []Notation, played []Move) (count int)
