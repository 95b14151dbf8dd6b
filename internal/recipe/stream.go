// This file helps a recipe to go through its inputs.

package recipe

import (
	"errors"
	"iter"
)

// Stream turns a function that emits values, and may fail, into a sequence such as Batch.Tasks.
// emit returns Stop once no more are wanted, which produce must pass on.
func Stream[T any](produce func(emit func(T) error) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		err := produce(func(value T) error {
			if !yield(value, nil) {
				return Stop
			}
			return nil
		})
		if err != nil && !errors.Is(err, Stop) {
			var none T
			yield(none, err)
		}
	}
}

// TotalSize returns the bytes of the files as they are stored.
func TotalSize(files []File) (size int64) {
	for _, file := range files {
		size += file.Size()
	}
	return size
}
