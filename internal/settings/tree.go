// Package settings reads a TOML file and command-line overrides into tagged
// structs, with errors that name the place and the remedy. Package recipe
// describes the tags.
package settings

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Node is a value or a table, with the place that gave it.
type Node struct {
	Where string // "kingmaker.toml:12", or the flag

	table map[string]*Node
	list  []*Node
	value any // a TOML scalar, or untyped
}

// untyped is text from the command line or a tag, which takes the type of the field that it is given to.
type untyped string

// NewTable returns a table with no keys.
func NewTable(where string) *Node { return &Node{Where: where, table: map[string]*Node{}} }

// IsTable reports whether the node holds keys.
func (n *Node) IsTable() bool { return n.table != nil }

// Keys lists a table's keys in alphabetical order.
func (n *Node) Keys() []string { return slices.Sorted(maps.Keys(n.table)) }

// Get returns the node at a path of keys, or nil.
func (n *Node) Get(path ...string) *Node {
	for _, key := range path {
		if n == nil {
			break
		}
		n = n.table[key]
	}
	return n
}

// Without returns a copy of a table that lacks some keys.
func (n *Node) Without(keys []string) *Node {
	rest := &Node{Where: n.Where, table: maps.Clone(n.table)}
	for _, key := range keys {
		delete(rest.table, key)
	}
	return rest
}

// Set overrides a dotted key with one text, or with a list if there are several.
func (n *Node) Set(where, key string, texts ...string) error {
	path := strings.Split(key, ".")
	if slices.Contains(path, "") {
		return fmt.Errorf("%s: %q is not a key; write it like king.plies_before=6", where, key)
	}
	for i, name := range path[:len(path)-1] {
		if n.table[name] == nil {
			n.table[name] = NewTable(where)
		}
		n = n.table[name]
		if !n.IsTable() {
			return fmt.Errorf("%s: %s is a value, not a table", where, strings.Join(path[:i+1], "."))
		}
	}
	value := &Node{Where: where, list: []*Node{}}
	for _, text := range texts {
		value.list = append(value.list, &Node{Where: where, value: untyped(text)})
	}
	if len(texts) == 1 {
		value = value.list[0]
	}
	n.table[path[len(path)-1]] = value
	return nil
}

// Parse reads TOML text, which may have any byte order mark. name is the file's, for messages.
func Parse(name string, data []byte) (*Node, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; save it as UTF-8", name, err)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	var values map[string]any
	if err := toml.Unmarshal([]byte(text), &values); err != nil {
		return nil, syntaxError(name, text, err)
	}
	lines := keyLines([]byte(text))
	return convert(values, "", name, func(path string) string {
		if line, ok := lines[path]; ok {
			return fmt.Sprintf("%s:%d", name, line)
		}
		return ""
	}), nil
}

const windowsPathRemedy = `a backslash in double quotes starts an escape, so write a Windows path in single quotes ('C:\games\a.pgn') or with forward slashes`

// lookalikes are the no-break space and the curly quotes.
const lookalikes = "\u00a0\u2018\u2019\u201c\u201d"

var backslashInQuotes = regexp.MustCompile(`"[^"]*\\[^"\\]`)

func syntaxError(name, text string, err error) error {
	message := strings.TrimPrefix(err.Error(), "toml: ")
	var located *toml.DecodeError
	if !errors.As(err, &located) {
		return fmt.Errorf("%s: %s", name, message)
	}
	bareWord := regexp.MustCompile(`^\s*\[?\s*[\pL./*]`)
	row, _ := located.Position()
	lines := strings.Split(text, "\n")
	line := lines[max(0, min(row, len(lines))-1)]
	if at := strings.IndexAny(line, lookalikes); at >= 0 {
		odd, _ := utf8.DecodeRuneInString(line[at:])
		message += fmt.Sprintf("; the line holds %U, perhaps pasted from a page, in place of a plain space or quote", odd)
	} else if backslashInQuotes.MatchString(line) {
		message += "; " + windowsPathRemedy
	} else if _, value, _ := strings.Cut(line, "="); bareWord.MatchString(value) {
		message += "; text goes in quotes"
	}
	return fmt.Errorf("%s:%d: %s", name, row, message)
}

// convert turns decoded TOML into nodes. A node with no line of its own takes its parent's.
func convert(value any, path, where string, locate func(path string) string) *Node {
	if own := locate(path); own != "" {
		where = own
	}
	switch value := value.(type) {
	case map[string]any:
		node := NewTable(where)
		for key, child := range value {
			node.table[key] = convert(child, path+"\x00"+key, where, locate)
		}
		return node
	case []any:
		node := &Node{Where: where, list: []*Node{}}
		for i, child := range value {
			node.list = append(node.list, convert(child, fmt.Sprintf("%s\x00%d", path, i), where, locate))
		}
		return node
	default:
		return &Node{Where: where, value: value}
	}
}

// keyLines finds the line on which each key of valid TOML first appears, since the decoder keeps no positions.
func keyLines(text []byte) map[string]int {
	finder := lineFinder{lines: map[string]int{}, text: text}
	finder.parser.Reset(text)
	table, entries := "", map[string]int{}
	for finder.parser.NextExpression() {
		switch node := finder.parser.Expression(); node.Kind {
		case unstable.Table:
			table = finder.key("", node)
		case unstable.ArrayTable:
			list := finder.key("", node)
			table = fmt.Sprintf("%s\x00%d", list, entries[list])
			entries[list]++
		case unstable.KeyValue:
			finder.value(finder.key(table, node), node.Value())
		}
	}
	return finder.lines
}

type lineFinder struct {
	parser unstable.Parser
	lines  map[string]int
	// Keys come in order, so the text is counted once. The last key was at offset, after so many line ends.
	text             []byte
	offset, lineEnds int
}

func (f *lineFinder) key(path string, node *unstable.Node) string {
	for parts := node.Key(); parts.Next(); {
		path += "\x00" + string(parts.Node().Data)
		if _, seen := f.lines[path]; !seen {
			f.lines[path] = f.lineAt(int(parts.Node().Raw.Offset))
		}
	}
	return path
}

func (f *lineFinder) lineAt(offset int) int {
	if offset > f.offset {
		f.lineEnds += bytes.Count(f.text[f.offset:offset], []byte{'\n'})
		f.offset = offset
	}
	return f.lineEnds + 1
}

func (f *lineFinder) value(path string, node *unstable.Node) {
	children := node.Children()
	for i := 0; children.Next(); i++ {
		if child := children.Node(); child.Kind == unstable.KeyValue {
			f.value(f.key(path, child), child.Value())
		} else {
			f.value(fmt.Sprintf("%s\x00%d", path, i), child)
		}
	}
}

// Find returns the key of a table whose value is text, or a list that holds it. It is "" if there is none.
func (n *Node) Find(text string) string {
	if n == nil {
		return ""
	}
	holds := func(item *Node) bool { return item.value != nil && textOf(item.value) == text }
	for _, key := range n.Keys() {
		if child := n.table[key]; holds(child) || slices.ContainsFunc(child.list, holds) {
			return key
		}
	}
	return ""
}
