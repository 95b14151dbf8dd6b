package manifest

// This file holds how a stage was asked for.

import "slices"

// A Flag is a key of the configuration that the command line set. Secrets in its values are hidden.
type Flag struct {
	// Name is that of the flag, such as "pairs". It is "set" for --set, and empty for what an argument or another flag implied.
	Name   string   `json:"name,omitempty"`
	Key    string   `json:"key"`
	Values []string `json:"values"`
}

// SameFlags reports whether two lists of flags set the same keys to the same values.
func SameFlags(a, b []Flag) bool {
	return slices.EqualFunc(a, b, func(x, y Flag) bool { return x.Key == y.Key && slices.Equal(x.Values, y.Values) })
}
