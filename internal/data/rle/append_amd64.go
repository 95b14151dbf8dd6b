//go:build !purego

package rle

import "golang.org/x/sys/cpu"

func (p *Planes) write(text *[room + 4]byte) (size, last int) {
	if cpu.X86.HasBMI1 {
		return writeBMI(p, text)
	}
	return p.writePortable(text)
}

//go:noescape
func writeBMI(p *Planes, text *[room + 4]byte) (size, last int)
