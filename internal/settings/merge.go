package settings

// This file combines nodes, for tables that inherit from each other.

import (
	"maps"
	"reflect"
	"strings"
)

// Over returns the table n laid over base. Tables within both are merged key by key. Neither is changed.
func (n *Node) Over(base *Node) *Node {
	if base == nil || !base.IsTable() || !n.IsTable() {
		return n
	}
	merged := &Node{Where: n.Where, table: maps.Clone(base.table)}
	for key, child := range n.table {
		merged.table[key] = child.Over(base.table[key])
	}
	return merged
}

// With returns a copy of a table that has value at a path of keys.
func (n *Node) With(path []string, value *Node) *Node {
	if len(path) == 0 {
		return value
	}
	table := NewTable(value.Where)
	if n != nil && n.IsTable() {
		table = n.Without(nil)
	}
	table.table[path[0]] = table.table[path[0]].With(path[1:], value)
	return table
}

// WithAll returns a copy of a table in which each of the keys has its value.
func (n *Node) WithAll(values map[string]*Node) *Node {
	table := n.Without(nil)
	maps.Copy(table.table, values)
	return table
}

// Parsed returns the list or table that text from the command line spells. Any other node is returned as it is.
func (n *Node) Parsed(key string) (*Node, error) { return structured(n, key, reflect.Slice) }

// Items returns the elements of a list, and false for any other node.
func (n *Node) Items() ([]*Node, bool) { return n.list, n.list != nil }

// Text returns a single value as text, and false for a list or a table.
func (n *Node) Text() (string, bool) {
	if n.value == nil {
		return "", false
	}
	return textOf(n.value), true
}

// NewText returns a node that holds text.
func NewText(where, text string) *Node { return &Node{Where: where, value: text} }

// FromFile reports whether the file of that name gave the node, as opposed to a flag.
func (n *Node) FromFile(name string) bool {
	return n.Where == name || strings.HasPrefix(n.Where, name+":")
}
