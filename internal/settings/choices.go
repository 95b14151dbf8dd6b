package settings

// This file lists the values that a key may take.

import (
	"reflect"
	"strings"
)

// A Chooser is a string type whose values are the rows of a table. In the tag
// oneof of a field of that type, the word @NAME stands for Choices(NAME).
type Chooser interface {
	Choices(set string) []string
}

// choicesOf returns the values that a tag allows in a field of type t, or none if it allows any.
func choicesOf(tag reflect.StructTag, t reflect.Type) (choices []string) {
	for word := range strings.FieldsSeq(tag.Get("oneof")) {
		if set, ok := strings.CutPrefix(word, "@"); ok {
			choices = append(choices, reflect.Zero(t).Interface().(Chooser).Choices(set)...)
		} else {
			choices = append(choices, word)
		}
	}
	return choices
}
