//go:build !amd64 || purego

package quietsearch

const hasAVX2 = false

func attacksAVX2(*board) set { panic("only on amd64") }
