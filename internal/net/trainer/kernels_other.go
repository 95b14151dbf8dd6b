//go:build !amd64 || purego

package trainer

// fastest returns the best kernels that this processor can run.
func fastest() kernels { return portable }
