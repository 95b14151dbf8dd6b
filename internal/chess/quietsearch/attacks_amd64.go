//go:build !purego

package quietsearch

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2

//go:noescape
func attacksAVX2(b *board) set
