package settings

// This file turns parameters into the named values that keys and manifests hold.

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/kingmaker/kingmaker/internal/sys/rawjson"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
)

// Flatten returns every exported field of params as JSON under a dotted name.
// A field counts whether or not it is tagged, so that none can be forgotten;
// only the tag hash leaves one out. With hash:"omitdefault" it is left out while it has its default, so that
// a new key does not make a stored result stale. Secrets, and the values of secretNames, are hidden.
func Flatten(table string, params any, secretNames ...string) map[string]string {
	return flat{table: table, secret: secretNames}.of(params)
}

// FlattenShard is Flatten for the arguments of a shard. It leaves out labels, and fields that
// are zero, so that a field which a later release adds changes no key until it is used.
func FlattenShard(args any) map[string]string { return flat{shard: true}.of(args) }

func (f flat) of(params any) map[string]string {
	f.values = map[string]string{}
	if params != nil {
		f.add(f.table, reflect.ValueOf(params))
	}
	return f.values
}

type flat struct {
	table  string
	shard  bool
	secret []string
	values map[string]string
	asked  string // the NAME of the hash:"+NAME" that the value in hand lies within
}

func (f flat) add(name string, v reflect.Value) {
	switch {
	case isLeaf(v):
		f.put(name, f.leafJSON(name, v))
	case v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface:
		f.addPresent(name, v.Elem())
	case v.Kind() == reflect.Struct:
		f.addStruct(name, v)
	case v.Kind() == reflect.Map:
		for key, value := range sortedEntries(v) {
			f.addPresent(join(name, key), value)
		}
	default:
		f.addList(name, v)
	}
}

// addPresent adds a value whose being there matters even if all of its fields are left out.
func (f flat) addPresent(name string, v reflect.Value) {
	f.add(name, v)
	if f.shard && !isLeaf(v) {
		f.put(name, "{}")
	}
}

func isEmpty(v reflect.Value) bool {
	return v.IsZero() || (v.Kind() == reflect.Map || v.Kind() == reflect.Slice) && v.Len() == 0
}

func (f flat) addStruct(table string, v reflect.Value) {
	for i := range v.NumField() {
		field, f := v.Type().Field(i), f
		if name, asks := strings.CutPrefix(field.Tag.Get("hash"), "+"); asks {
			f.asked = name
		}
		switch name, leftOut := strings.CutPrefix(field.Tag.Get("hash"), "-"); {
		case leftOut && (name == "" || name != f.asked), f.shard && name == "label":
		case f.shard && isEmpty(v.Field(i)):
		case name == "omitdefault" && (isEmpty(v.Field(i)) || fmt.Sprint(v.Field(i)) == field.Tag.Get("default")):
		case isInline(field) && (field.IsExported() || field.Anonymous):
			f.addStruct(table, v.Field(i))
		case !field.IsExported():
		case field.Tag.Get("from") != "" && table == f.table:
			f.add(field.Tag.Get("from"), v.Field(i))
		case field.Tag.Get("from") != "": // Two nested structs of one type must not share names.
			f.add(join(table, field.Tag.Get("from")), v.Field(i))
		case field.Tag.Get("key") != "" && field.Tag.Get("key") != "-":
			f.add(join(table, field.Tag.Get("key")), v.Field(i))
		default:
			f.add(join(table, snakeCase(field.Name)), v.Field(i))
		}
	}
}

func (f flat) addList(name string, v reflect.Value) {
	v = f.hideWords(name, v)
	var leaves []string
	for i := range v.Len() {
		if element := v.Index(i); isLeaf(element) {
			leaves = append(leaves, f.leafJSON(name, element))
		}
	}
	if len(leaves) == v.Len() {
		f.put(name, "["+strings.Join(leaves, ",")+"]")
		return
	}
	for i := range v.Len() {
		f.addPresent(fmt.Sprintf("%s[%d]", name, i), v.Index(i))
	}
}

// hideWords returns a list with its secrets hidden, if it is a list of words.
func (f flat) hideWords(name string, list reflect.Value) reflect.Value {
	if words, ok := list.Interface().([]string); ok {
		return reflect.ValueOf(secret.HideList(name, words, f.secret...))
	}
	return list
}

// put keeps both of two different values that have one name.
func (f flat) put(name, value string) {
	for old, taken := f.values[name]; taken && old != value; old, taken = f.values[name] {
		name += "'"
	}
	f.values[name] = value
}

func (f flat) leafJSON(name string, v reflect.Value) string {
	value := v.Interface()
	if duration, ok := value.(time.Duration); ok {
		value = duration.String()
	} else if v.Kind() == reflect.String {
		text := secret.Hide(name, v.String(), f.secret...)
		if !utf8.ValidString(text) {
			text = strconv.Quote(text) // JSON would make all invalid bytes alike.
		}
		value = text
	}
	text, err := rawjson.Plain(value)
	if err != nil {
		return strconv.Quote(fmt.Sprint(value)) // Infinities have no JSON form.
	}
	return text
}

func snakeCase(name string) string {
	var out strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) && !unicode.IsUpper(rune(name[i-1])) {
			out.WriteByte('_')
		}
		out.WriteRune(unicode.ToLower(r))
	}
	return out.String()
}
