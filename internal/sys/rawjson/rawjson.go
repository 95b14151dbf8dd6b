// Package rawjson is JSON that keeps strings which are not UTF-8, such as files'
// names. Package json would turn every stray byte into U+FFFD. Here the byte B is
// written as the private-use character U+10FE00 + B, and read back as it was.
package rawjson

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"unicode/utf8"
)

const (
	base = 0x10FE00
	// mark begins the UTF-8 of every such character.
	mark = "\xf4\x8f"
)

func standsForByte(r rune) bool { return r >= base+utf8.RuneSelf && r <= base+0xff }

// Marshal returns a value and a line feed. With an indent, each element has a line of its own.
func Marshal(value any, indent string) ([]byte, error) {
	data, err := encode(value, indent)
	if err != nil || !bytes.Contains(data, []byte(`\ufffd`)) && !bytes.Contains(data, []byte(mark)) {
		return data, err
	}
	return encode(mapped(reflect.ValueOf(value), escape).Interface(), indent)
}

func encode(value any, indent string) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return buffer.Bytes(), err
}

// Plain returns ordinary JSON on one line, with <, > and & as they are. Unlike Marshal, it keeps no stray bytes.
func Plain(value any) (string, error) {
	data, err := encode(value, "")
	return strings.TrimSuffix(string(data), "\n"), err
}

// Unmarshal is json.Unmarshal.
func Unmarshal(data []byte, pointer any) error {
	err := json.Unmarshal(data, pointer)
	if err == nil && bytes.Contains(data, []byte(mark)) {
		target := reflect.ValueOf(pointer).Elem()
		target.Set(mapped(target, unescape))
	}
	return err
}

func escape(text string) string {
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 || standsForByte(r) {
			r, size = base+rune(text[0]), 1
		}
		out.WriteRune(r)
		text = text[size:]
	}
	return out.String()
}

func unescape(text string) string {
	var out strings.Builder
	for _, r := range text {
		if standsForByte(r) {
			out.WriteByte(byte(r - base))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// mapped returns a deep copy with every string changed, the keys of maps too.
func mapped(v reflect.Value, change func(string) string) reflect.Value {
	out := reflect.New(v.Type()).Elem()
	out.Set(v)
	switch kind := v.Kind(); {
	case kind == reflect.String:
		out.SetString(change(v.String()))
	case kind == reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				out.Field(i).Set(mapped(v.Field(i), change))
			}
		}
	case v.IsZero():
	case kind == reflect.Pointer:
		out.Set(mapped(v.Elem(), change).Addr())
	case kind == reflect.Interface:
		out.Set(mapped(v.Elem(), change))
	case kind == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
		out.Set(reflect.MakeSlice(v.Type(), v.Len(), v.Len()))
		for i := range v.Len() {
			out.Index(i).Set(mapped(v.Index(i), change))
		}
	case kind == reflect.Map:
		out.Set(reflect.MakeMapWithSize(v.Type(), v.Len()))
		for key, value := range v.Seq2() {
			out.SetMapIndex(mapped(key, change), mapped(value, change))
		}
	}
	return out
}
