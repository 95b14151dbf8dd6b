package engineio

// This file reads clocks as fastchess, cutechess and OpenBench write them.

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A TimeControl gives Base for every so many Moves, or for the whole game if that is 0, and Increment after each move.
type TimeControl struct {
	Moves           int
	Base, Increment time.Duration
}

// TimeControl reads a clock of the form [MOVES/][MINUTES:]SECONDS[+SECONDS][s]. It is zero without a valid clock.
func (l Limit) TimeControl() TimeControl {
	if l.Clock == "" {
		return TimeControl{}
	}
	valid := true
	duration := func(text string) time.Duration {
		const day = 24 * 60 * 60
		n, err := strconv.ParseFloat(strings.TrimSuffix(strings.TrimSpace(text), "s"), 64)
		valid = valid && err == nil && n >= 0 && n <= day
		return seconds(n)
	}
	var control TimeControl
	rest := l.Clock
	if moves, after, found := strings.Cut(rest, "/"); found {
		control.Moves, _ = strconv.Atoi(strings.TrimSpace(moves))
		valid, rest = control.Moves > 0, after
	}
	if before, increment, found := strings.Cut(rest, "+"); found {
		control.Increment, rest = duration(increment), before
	}
	if minutes, after, found := strings.Cut(rest, ":"); found {
		control.Base, rest = 60*duration(minutes), after
	}
	control.Base += duration(rest)
	if !valid || control.Start() == 0 {
		return TimeControl{}
	}
	return control
}

// Start is the time for the first move. A clock with only an increment starts with that.
func (c TimeControl) Start() time.Duration {
	if c.Base == 0 {
		return c.Increment
	}
	return c.Base
}

// MovesToGo counts the moves that a side has to make before it gets more time, after it has made so many. It is 0 for sudden death.
func (c TimeControl) MovesToGo(made int) int {
	if c.Moves == 0 {
		return 0
	}
	return c.Moves - made%c.Moves
}

// String gives the control as PGN's TimeControl tag has it.
func (c TimeControl) String() string {
	text := fmt.Sprintf("%g", c.Base.Seconds())
	if c.Moves > 0 {
		text = fmt.Sprintf("%d/%s", c.Moves, text)
	}
	if c.Increment > 0 {
		text += fmt.Sprintf("+%g", c.Increment.Seconds())
	}
	return text
}
