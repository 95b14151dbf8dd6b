package settings

// This file lists the keys of a struct, for decoding and for showing to users.

import (
	"encoding"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
)

// A field is a struct field that has a configuration key.
type field struct {
	key   string
	tag   reflect.StructTag
	value reflect.Value
}

func isInline(f reflect.StructField) bool {
	key, tagged := f.Tag.Lookup("key")
	return f.Type.Kind() == reflect.Struct && (key == ",inline" || f.Anonymous && !tagged)
}

// fieldsOf lists the keyed fields of a struct and of those inlined in it. A key may come more than once.
func fieldsOf(v reflect.Value) []field {
	fields := make([]field, 0, v.NumField())
	for i := range v.NumField() {
		f := v.Type().Field(i)
		if isInline(f) {
			fields = append(fields, fieldsOf(v.Field(i))...)
		} else if key := f.Tag.Get("key"); key != "" && key != "-" && f.IsExported() {
			fields = append(fields, field{key, f.Tag, v.Field(i)})
		}
	}
	return fields
}

// KeysOf lists the keys of the struct that target points to.
func KeysOf(target any) []string {
	var keys []string
	for _, f := range fieldsOf(reflect.ValueOf(target).Elem()) {
		keys = append(keys, f.key)
	}
	return keys
}

// An Entry describes one key. Values are written as in TOML.
type Entry struct {
	Key     string `json:"key"`
	Value   string `json:"value"`
	Default string `json:"default"`
	Help    string `json:"meaning"`
}

// Describe lists every key of a decoded struct, under the name of its table.
// It hides the values of secretNames, and of the names under the struct's own key secret.
func Describe(table string, value any, secretNames ...string) []Entry {
	format := flat{secret: slices.Concat(secretNames, SecretNames(value))}
	return format.describe(table, reflect.ValueOf(value), newValue(reflect.TypeOf(value)))
}

// SecretNames returns what a table, or a pointer to one, lists under its key secret.
func SecretNames(table any) (names []string) {
	for _, f := range fieldsOf(reflect.Indirect(reflect.ValueOf(table))) {
		if f.key == "secret" {
			names, _ = f.value.Interface().([]string)
		}
	}
	return names
}

func (format flat) describe(table string, value, defaults reflect.Value) []Entry {
	var entries []Entry
	defaultFields := fieldsOf(defaults)
	for i, f := range fieldsOf(value) {
		key, fallback := join(table, f.key), defaultFields[i].value
		if slices.ContainsFunc(entries, func(e Entry) bool { return e.Key == key }) {
			continue
		}
		if inner := structOf(f.value); inner.IsValid() {
			entries = append(entries, format.describe(key, inner, structOf(fallback))...)
			continue
		}
		help := f.tag.Get("help")
		if choices := choicesOf(f.tag, f.value.Type()); len(choices) > 0 {
			help += " One of: " + strings.Join(choices, ", ") + "."
		}
		entries = append(entries, Entry{key, format.literal(key, f.value), format.literal(key, fallback), strings.TrimSpace(help)})
	}
	return entries
}

// structOf returns the table that v is or points to, with defaults if it is unset.
func structOf(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Pointer && v.Type().Elem().Kind() == reflect.Struct {
		if v.IsNil() {
			v = newValue(v.Type().Elem()).Addr()
		}
		v = v.Elem()
	}
	if _, isText := v.Interface().(encoding.TextMarshaler); isText || v.Kind() != reflect.Struct {
		return reflect.Value{}
	}
	return v
}

func (format flat) literal(key string, v reflect.Value) string {
	if v.Kind() == reflect.Pointer && v.IsNil() {
		return "unset"
	}
	if isLeaf(v) {
		return format.leafJSON(key, v)
	}
	var parts []string
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return format.literal(key, v.Elem())
	case reflect.Slice, reflect.Array:
		v = format.hideWords(key, v)
		for i := range v.Len() {
			parts = append(parts, format.literal(key, v.Index(i)))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case reflect.Map:
		for name, value := range sortedEntries(v) {
			parts = append(parts, name+" = "+format.literal(join(key, name), value))
		}
	case reflect.Struct:
		for _, f := range fieldsOf(v) {
			if !f.value.IsZero() {
				parts = append(parts, f.key+" = "+format.literal(join(key, f.key), f.value))
			}
		}
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func sortedEntries(v reflect.Value) iter.Seq2[string, reflect.Value] {
	entries := map[string]reflect.Value{}
	for key, value := range v.Seq2() {
		entries[fmt.Sprint(key.Interface())] = value
	}
	return func(yield func(string, reflect.Value) bool) {
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			if !yield(name, entries[name]) {
				return
			}
		}
	}
}

// isLeaf reports whether v is written as one JSON scalar.
func isLeaf(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return v.IsNil()
	case reflect.Struct, reflect.Map, reflect.Slice, reflect.Array:
		switch v.Interface().(type) {
		case encoding.TextMarshaler, json.Marshaler, []byte, time.Time:
			return true
		}
		return false
	default:
		return true
	}
}

func join(table, key string) string {
	if table == "" {
		return key
	}
	return table + "." + key
}
