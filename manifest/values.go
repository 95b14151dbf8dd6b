package manifest

// This file holds the values that need a JSON form of their own.

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"

	"github.com/kingmaker/kingmaker/internal/sys/rawjson"
)

// A Value is a parameter's value as compact JSON text, such as `8` or `["a","b"]`.
type Value string

// MarshalJSON writes the value as it is.
func (v Value) MarshalJSON() ([]byte, error) { return []byte(v), nil }

// UnmarshalJSON undoes whatever spacing and escaping a writer added, so that equal values are equal texts.
func (v *Value) UnmarshalJSON(data []byte) error {
	// Most have nothing to undo, and every run reads hundreds.
	if !bytes.ContainsFunc(data, func(c rune) bool { return c <= ' ' || c >= '{' || c == '\\' }) && json.Valid(data) {
		*v = Value(data)
		return nil
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return err
	}
	text, err := rawjson.Plain(value)
	*v = Value(text)
	return err
}

// A Count is a named total.
type Count struct {
	Name string
	N    int64
}

// Counts is a JSON object whose order, from what came in to what went out, is kept.
type Counts []Count

// Get returns a count, or 0 if there is none of that name.
func (c Counts) Get(name string) int64 {
	for _, count := range c {
		if count.Name == name {
			return count.N
		}
	}
	return 0
}

// MarshalJSON writes an object.
func (c Counts) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, count := range c {
		name, err := json.Marshal(count.Name)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = strconv.AppendInt(append(append(out, name...), ':'), count.N, 10)
	}
	return append(out, '}'), nil
}

// UnmarshalJSON reads an object.
func (c *Counts) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if token, err := decoder.Token(); err != nil || token != json.Delim('{') {
		return errors.New("counts must be an object")
	}
	*c = nil
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		var count Count
		count.Name, _ = token.(string) // Valid JSON has no other kind of key.
		if err := decoder.Decode(&count.N); err != nil {
			return err
		}
		*c = append(*c, count)
	}
	return nil
}
