package settings

// This file writes nodes as TOML, so that settings can be kept and read again.

import (
	"encoding"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/rawjson"
)

// TOML returns the node as a value on one line.
func (n *Node) TOML() string {
	if n.IsTable() {
		return "{" + strings.Join(n.Lines(), ", ") + "}"
	}
	if n.list != nil {
		var items []string
		for _, item := range n.list {
			items = append(items, item.TOML())
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	switch value := n.value.(type) {
	case string, untyped:
		return quote(textOf(value))
	case float64:
		text := strconv.FormatFloat(value, 'g', -1, 64)
		if !strings.ContainsAny(text, ".eIN") {
			text += ".0"
		}
		return strings.ToLower(text)
	}
	return fmt.Sprint(n.value)
}

// Lines returns a line of TOML for each key of a table.
func (n *Node) Lines() []string {
	var lines []string
	for _, key := range n.Keys() {
		lines = append(lines, QuoteKey(key)+" = "+n.table[key].TOML())
	}
	return lines
}

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// QuoteKey quotes a key if TOML needs that.
func QuoteKey(key string) string {
	if bareKey.MatchString(key) {
		return key
	}
	return quote(key)
}

// quote uses JSON's escapes, all of which TOML has too.
func quote(text string) string {
	quoted, _ := rawjson.Plain(text) // Any string can be encoded.
	return strings.ReplaceAll(quoted, "\x7f", `\u007f`)
}

// Rewrite returns a copy of the node in which change has been applied to each single value, and to each
// list of them as a whole. change gets the keys that lead to it, and returns as many texts as it is given.
func (n *Node) Rewrite(path []string, change func(path, texts []string) []string) *Node {
	if n.IsTable() {
		table := NewTable(n.Where)
		for key, child := range n.table {
			table.table[key] = child.Rewrite(append(path[:len(path):len(path)], key), change)
		}
		return table
	}
	if n.list == nil {
		return rewriteItems([]*Node{n}, path, change)[0]
	}
	return &Node{Where: n.Where, list: rewriteItems(n.list, path, change)}
}

func rewriteItems(items []*Node, path []string, change func(path, texts []string) []string) []*Node {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i], _ = item.Text()
	}
	rewritten := make([]*Node, len(items))
	for i, text := range change(path, texts) {
		switch old, isSingle := items[i].Text(); {
		case !isSingle:
			rewritten[i] = items[i].Rewrite(path, change)
		case text == old:
			rewritten[i] = items[i] // It keeps its type.
		default:
			rewritten[i] = &Node{Where: items[i].Where, value: text}
		}
	}
	return rewritten
}

// FlagText returns a node for one value from the command line.
func FlagText(where, text string) *Node { return &Node{Where: where, value: untyped(text)} }

// TableKeysOf lists the keys, of the struct that target points to, whose values may be tables.
func TableKeysOf(target any) []string {
	var keys []string
	for _, f := range fieldsOf(reflect.ValueOf(target).Elem()) {
		t := f.value.Type()
		for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
			t = t.Elem()
		}
		isText := reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
		if t.Kind() == reflect.Map || t.Kind() == reflect.Struct && !isText {
			keys = append(keys, f.key)
		}
	}
	return keys
}
