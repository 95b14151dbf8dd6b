// Search limits.

package engineio

import (
	"errors"
	"fmt"
	"math"
	"strings"
)

// A Limit ends a search. One kind is set; a declaration supplies its default with Or.
type Limit struct {
	Nodes     int64  `key:"nodes" min:"0" json:"nodes,omitempty" help:"Search this many nodes a move."`
	SoftNodes int64  `key:"soft_nodes" min:"0" json:"soft_nodes,omitempty" help:"Stop at the first depth that is finished after this many nodes; nodes is then the hard limit."`
	Depth     int    `key:"depth" min:"0" json:"depth,omitempty" help:"Search this many plies deep."`
	Movetime  int    `key:"movetime" min:"0" json:"movetime,omitempty" help:"Search this many milliseconds a move."`
	Clock     string `key:"clock" json:"clock,omitempty" help:"Play on a clock: seconds and an increment, such as 10+0.1, 1:30+1, or 40/10 for 40 moves."`
}

// Or returns l, or fallback if l sets nothing.
func (l Limit) Or(fallback Limit) Limit {
	if l == (Limit{}) {
		return fallback
	}
	return l
}

// Scaled returns the limit with so many times the nodes. A factor of 0 leaves it as it is.
func (l Limit) Scaled(factor float64) Limit {
	for _, nodes := range []*int64{&l.Nodes, &l.SoftNodes} {
		if factor != 0 && *nodes != 0 {
			*nodes = max(1, int64(math.Round(float64(*nodes)*factor)))
		}
	}
	return l
}

// Validate refuses two limits at once, which engines combine in different ways.
func (l Limit) Validate() error {
	if l.SoftNodes > 0 && l.Nodes <= l.SoftNodes {
		return fmt.Errorf("soft_nodes = %d needs a larger nodes as its hard limit", l.SoftNodes)
	}
	if parts := l.parts(); len(parts) > 1 {
		return fmt.Errorf("a search takes one limit, not %s: set the others to 0", strings.Join(parts, " and "))
	}
	if l.Clock != "" && l.TimeControl() == (TimeControl{}) {
		return fmt.Errorf(`clock %q is not seconds with an optional increment, such as "10+0.1", "1:30+1" or, for 40 moves, "40/10+0.1"`, l.Clock)
	}
	return nil
}

var errNoLimit = errors.New("a search needs a limit: set nodes, depth, movetime or clock")

// Timed reports whether the answer depends on the speed of the machine.
func (l Limit) Timed() bool { return l.Movetime > 0 || l.Clock != "" }

// String gives the limit as "depth 8" or "nodes 5000".
func (l Limit) String() string {
	parts := l.parts()
	if l.SoftNodes > 0 {
		parts = append(parts, fmt.Sprint("soft_nodes ", l.SoftNodes))
	}
	return strings.Join(parts, ", ")
}

func (l Limit) parts() []string {
	var parts []string
	if l.Nodes > 0 {
		parts = append(parts, fmt.Sprint("nodes ", l.Nodes))
	}
	if l.Depth > 0 {
		parts = append(parts, fmt.Sprint("depth ", l.Depth))
	}
	if l.Movetime > 0 {
		parts = append(parts, fmt.Sprint("movetime ", l.Movetime))
	}
	if l.Clock != "" {
		parts = append(parts, "clock "+l.Clock)
	}
	return parts
}

// kind is the limit's key.
func (l Limit) kind() string {
	kind, _, _ := strings.Cut(l.String(), " ")
	return kind
}
