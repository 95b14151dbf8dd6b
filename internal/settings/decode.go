package settings

// This file fills structs from nodes.

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"

	"github.com/kingmaker/kingmaker/internal/sys/suggest"
)

// Defaults gives the struct that target points to the values of its default tags.
func Defaults(target any) { setDefaults(reflect.ValueOf(target).Elem()) }

func setDefaults(v reflect.Value) {
	for _, f := range fieldsOf(v) {
		if f.value.Kind() == reflect.Struct {
			setDefaults(f.value)
		}
		if text, ok := f.tag.Lookup("default"); ok && text != "" {
			if err := decode(&Node{Where: "default", value: untyped(text)}, f.key, f.value); err != nil {
				panic(err) // A wrong tag is a fault in the program, which any test of its table finds.
			}
		}
	}
}

// Fill sets every field tagged from:"name" in the struct that target points to.
func Fill(target any, name string, value any) {
	fill(reflect.ValueOf(target).Elem(), name, reflect.ValueOf(value))
}

func fill(v reflect.Value, name string, value reflect.Value) {
	for i := range v.NumField() {
		f := v.Type().Field(i)
		if f.Tag.Get("from") == name && value.CanConvert(f.Type) {
			v.Field(i).Set(value.Convert(f.Type))
		} else if f.Type.Kind() == reflect.Struct && (f.IsExported() || f.Anonymous) {
			fill(v.Field(i), name, value)
		}
	}
}

// Decode sets the keys that node gives in the struct that target points to, and
// checks the result. table is the node's dotted name, for messages.
func Decode(node *Node, table string, target any) error {
	return decode(node, table, reflect.ValueOf(target).Elem())
}

func decode(node *Node, key string, v reflect.Value) error {
	if v.Kind() == reflect.Pointer {
		v.Set(newValue(v.Type().Elem()).Addr())
		return decode(node, key, v.Elem())
	}
	node, err := structured(node, key, v.Kind())
	if err != nil {
		return err
	}
	if parser, ok := v.Addr().Interface().(encoding.TextUnmarshaler); ok && node.value != nil {
		if err := parser.UnmarshalText([]byte(textOf(node.value))); err != nil {
			return fmt.Errorf("%s: %s: %w", node.Where, key, err)
		}
		return nil
	}
	switch v.Kind() {
	case reflect.Struct:
		return decodeStruct(node, key, v)
	case reflect.Map:
		return decodeMap(node, key, v)
	case reflect.Slice:
		return decodeList(node, key, v)
	default:
		return decodeScalar(node, key, v)
	}
}

func newValue(t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	if t.Kind() == reflect.Struct {
		setDefaults(v)
	}
	return v
}

// structured reads command-line text that is a TOML list or table. Other text,
// such as the glob [ab].pgn, stands for itself.
func structured(node *Node, key string, kind reflect.Kind) (*Node, error) {
	text, ok := node.value.(untyped)
	wanted := kind == reflect.Slice || kind == reflect.Map || kind == reflect.Struct
	if !ok || !wanted || !strings.ContainsAny(string(text), "[{") || !bracketed.MatchString(string(text)) {
		return node, nil
	}
	var parsed struct{ V any }
	if err := toml.Unmarshal([]byte("V = "+text), &parsed); err != nil {
		return nil, fmt.Errorf(`%s: %s: %s is not a TOML list or table; quote each text, as in '["a", "b"]'`, node.Where, key, text)
	}
	return convert(parsed.V, "", node.Where, func(string) string { return "" }), nil
}

var bracketed = regexp.MustCompile(`(?s)^(\[.*\]|\{.*=.*\}|\{\s*\})$`)

func decodeStruct(node *Node, table string, v reflect.Value) error {
	if !node.IsTable() {
		return mismatch(node, table, "a table of keys")
	}
	fields := fieldsOf(v)
	for _, name := range node.Keys() {
		child, key, known := node.table[name], join(table, name), false
		for _, f := range fields {
			if f.key != name {
				continue
			}
			known = true
			if err := decode(child, key, f.value); err != nil {
				return err
			}
			if err := checkRange(f.tag, f.value); err != nil {
				return fmt.Errorf("%s: %s %w", child.Where, key, err)
			}
		}
		if !known {
			keys := KeysOf(v.Addr().Interface())
			if hint := suggest.Nearest(name, keys); hint != "" {
				return fmt.Errorf("%s: unknown key %q; did you mean %q?", child.Where, key, join(table, hint))
			}
			return fmt.Errorf("%s: unknown key %q; the keys here are %s", child.Where, key, strings.Join(keys, ", "))
		}
	}
	return validate(node, table, v)
}

// validate calls the Validate methods of a struct and of those inlined in it.
func validate(node *Node, table string, v reflect.Value) error {
	for i := range v.NumField() {
		if f := v.Type().Field(i); isInline(f) && f.IsExported() {
			if err := validate(node, table, v.Field(i)); err != nil {
				return err
			}
		}
	}
	checker, ok := v.Addr().Interface().(interface{ Validate() error })
	if !ok {
		return nil
	}
	err := checker.Validate()
	if err == nil {
		return nil
	}
	// The first key that the message mentions is the best guess at the line to mend.
	where := node.Where
	for _, word := range words.FindAllString(err.Error(), -1) {
		if child := node.table[word]; child != nil {
			where = child.Where
			break
		}
	}
	return fmt.Errorf("%s: in [%s], %w", where, table, err)
}

var words = regexp.MustCompile(`\w+`)

func decodeMap(node *Node, key string, v reflect.Value) error {
	if !node.IsTable() {
		return mismatch(node, key, "a table, such as { Name = 1 }")
	}
	v.Set(reflect.MakeMap(v.Type()))
	for _, name := range node.Keys() {
		child, element := node.table[name], newValue(v.Type().Elem())
		// Options and variables are text to whatever reads them, however they were written.
		if element.Kind() == reflect.String && child.value != nil {
			if _, isString := child.value.(string); !isString {
				child = &Node{Where: child.Where, value: untyped(fmt.Sprint(child.value))}
			}
		}
		if err := decode(child, join(key, name), element); err != nil {
			return err
		}
		v.SetMapIndex(reflect.ValueOf(name).Convert(v.Type().Key()), element)
	}
	return nil
}

func decodeList(node *Node, key string, v reflect.Value) error {
	items := node.list
	if items == nil && node.value != untyped("") {
		items = []*Node{node}
	}
	v.Set(reflect.MakeSlice(v.Type(), 0, len(items)))
	for _, item := range items {
		element := newValue(v.Type().Elem())
		if err := decode(item, key, element); err != nil {
			return err
		}
		v.Set(reflect.Append(v, element))
	}
	return nil
}

// textOf returns a scalar as text. Quotes that a shell left around it are dropped.
func textOf(value any) string {
	if text, ok := value.(untyped); ok {
		if !strings.ContainsAny(string(text), `"'`) {
			return string(text)
		} else if quoted, ok := typed(text).(string); ok {
			return quoted
		}
	}
	return fmt.Sprint(value)
}

// typed reads command-line text as a TOML scalar, if it is one.
func typed(value any) any {
	text, ok := value.(untyped)
	if !ok {
		return value
	}
	if text == "true" || text == "false" {
		return text == "true"
	}
	if n, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		return n
	}
	if x, err := strconv.ParseFloat(string(text), 64); err == nil && !strings.Contains(string(text), "_") {
		return x
	}
	var parsed struct{ V any }
	if strings.ContainsAny(string(text), "#\n") || toml.Unmarshal([]byte("V = "+text), &parsed) != nil {
		return value
	}
	return parsed.V
}

func decodeScalar(node *Node, key string, v reflect.Value) error {
	switch {
	case v.Kind() == reflect.String:
		return decodeString(node, key, v)
	case v.Kind() == reflect.Bool:
		truth, ok := typed(node.value).(bool)
		if !ok {
			return mismatch(node, key, "true or false")
		}
		v.SetBool(truth)
	default:
		return decodeNumber(node, key, v)
	}
	return nil
}

func decodeString(node *Node, key string, v reflect.Value) error {
	switch value := node.value.(type) {
	case untyped:
		v.SetString(textOf(value))
	case string:
		if strings.ContainsFunc(value, unicode.IsControl) && mangledPath.MatchString(value) {
			return fmt.Errorf("%s: %s holds a control character; %s", node.Where, key, windowsPathRemedy)
		}
		v.SetString(value)
	default:
		return mismatch(node, key, "text in quotes")
	}
	return nil
}

// mangledPath matches what TOML makes of "C:\twic\new.pgn", where every escape happens to be valid.
var mangledPath = regexp.MustCompile(`^[A-Za-z]:[\x00-\x1f]|[\x08\x0c\x1b]|^\S+[\t\r\n]\S*\.(pgn|epd|exe|zst|json)$`)

func decodeNumber(node *Node, key string, v reflect.Value) error {
	whole, isWhole := typed(node.value).(int64)
	fraction, isFraction := typed(node.value).(float64)
	if isFraction && fraction == math.Trunc(fraction) && math.Abs(fraction) < 1<<62 {
		whole, isWhole = int64(fraction), true
	}
	switch {
	case v.CanFloat() && isWhole:
		v.SetFloat(float64(whole))
	case v.CanFloat() && isFraction && !math.IsNaN(fraction) && !math.IsInf(fraction, 0):
		v.SetFloat(fraction)
	case v.CanFloat():
		return mismatch(node, key, "a number")
	case !isWhole:
		return mismatch(node, key, "a whole number")
	case v.CanInt() && !v.OverflowInt(whole):
		v.SetInt(whole)
	case v.CanUint() && whole < 0:
		return mismatch(node, key, "at least 0")
	case v.CanUint() && !v.OverflowUint(uint64(whole)):
		v.SetUint(uint64(whole))
	default:
		return mismatch(node, key, "a smaller number")
	}
	return nil
}

func mismatch(node *Node, key, want string) error {
	got := fmt.Sprint(node.value)
	switch node.value.(type) {
	case string, untyped:
		got = strconv.Quote(got)
	case nil:
		got = "a list"
		if node.IsTable() {
			got = "a table"
		}
	}
	return fmt.Errorf("%s: %s must be %s, not %s", node.Where, key, want, got)
}

// checkRange applies the tags min, max and oneof.
func checkRange(tag reflect.StructTag, v reflect.Value) error {
	switch {
	case v.Kind() == reflect.Pointer:
		return checkRange(tag, v.Elem())
	case v.Kind() == reflect.Slice:
		for _, element := range v.Seq2() {
			if err := checkRange(tag, element); err != nil {
				return err
			}
		}
	case v.Kind() == reflect.String:
		if choices := choicesOf(tag, v.Type()); len(choices) > 0 && !slices.Contains(choices, v.String()) {
			return fmt.Errorf("must be one of %s, not %q%s", strings.Join(choices, ", "), v.String(), suggest.Hint(v.String(), choices))
		}
	case v.CanInt() || v.CanUint() || v.CanFloat():
		number := v.Convert(reflect.TypeFor[float64]()).Float()
		if low, err := strconv.ParseFloat(tag.Get("min"), 64); err == nil && number < low {
			return fmt.Errorf("must be at least %s, not %v", tag.Get("min"), v)
		}
		if high, err := strconv.ParseFloat(tag.Get("max"), 64); err == nil && number > high {
			return fmt.Errorf("must be at most %s, not %v", tag.Get("max"), v)
		}
	}
	return nil
}
