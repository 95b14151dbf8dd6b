//go:build !linux

package proc

func (g *group) usage() (Usage, bool) { return Usage{}, false }
