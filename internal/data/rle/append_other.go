//go:build !amd64 || purego

package rle

func (p *Planes) write(text *[room + 4]byte) (size, last int) { return p.writePortable(text) }
