// Search limits.

package engineio

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A Limit ends a search. One field is set; a declaration supplies its default with Or.
type Limit struct {
	Nodes    int64  `key:"nodes" min:"0" json:"nodes,omitempty" help:"Search this many nodes a move."`
	Depth    int    `key:"depth" min:"0" json:"depth,omitempty" help:"Search this many plies deep."`
	Movetime int    `key:"movetime" min:"0" json:"movetime,omitempty" help:"Search this many milliseconds a move."`
	Clock    string `key:"clock" json:"clock,omitempty" help:"Play on a clock, in seconds with an increment, such as 10+0.1."`
}

// Or returns l, or fallback if l sets nothing.
func (l Limit) Or(fallback Limit) Limit {
	if l == (Limit{}) {
		return fallback
	}
	return l
}

// Validate refuses two limits at once, which engines combine in different ways.
func (l Limit) Validate() error {
	if parts := l.parts(); len(parts) > 1 {
		return fmt.Errorf("a search takes one limit, not %s: set the others to 0", strings.Join(parts, " and "))
	}
	if base, _ := l.Times(); l.Clock != "" && base == 0 {
		return fmt.Errorf(`clock %q is not seconds with an optional increment, such as "10+0.1"`, l.Clock)
	}
	return nil
}

var errNoLimit = errors.New("a search needs a limit: set nodes, depth, movetime or clock")

// Timed reports whether the answer depends on the speed of the machine.
func (l Limit) Timed() bool { return l.Movetime > 0 || l.Clock != "" }

// Times returns the clock's starting time and increment, or zeros without a valid clock.
func (l Limit) Times() (base, increment time.Duration) {
	const day = 24 * 60 * 60
	var times [2]float64
	for i, text := range strings.SplitN(l.Clock, "+", 2) {
		n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if inRange := n >= 0 && n <= day; err != nil || !inRange {
			return 0, 0
		}
		times[i] = n
	}
	return seconds(times[0]), seconds(times[1])
}

// String gives the limit as "depth 8" or "nodes 5000".
func (l Limit) String() string { return strings.Join(l.parts(), ", ") }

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
