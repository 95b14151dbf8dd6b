// Package terminal shows progress and messages: bars on a terminal, plain lines elsewhere.
package terminal

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// A Display shows what running stages are doing. Its methods are safe for concurrent use.
type Display interface {
	Start(stage, reason string)
	// Progress has a total of 0 when that is unknown.
	Progress(stage, unit string, done, total int64)
	Standing(stage, text string)
	Stop(stage string)
	// Print writes whole lines.
	Print(text string)
	// Close stops every stage, and returns when all is written.
	Close()
}

// NewDisplay returns the display that suits w.
func NewDisplay(w io.Writer) Display {
	if isTerminal(w) {
		return newBars(w)
	}
	return &lines{w: w, meters: map[string]*meter{}}
}

// isTerminal reports whether w can redraw lines.
func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// A meter is the progress of one stage.
type meter struct {
	unit, standing string
	done, total    int64
	since, shown   time.Time
}

func (m *meter) update(unit string, done, total int64) {
	if unit != m.unit || done < m.done {
		m.since = time.Now()
	}
	m.unit, m.done, m.total = unit, done, total
}

// Pace gives the amount done, the rate in units a second, and the time left, as far as they are known.
func Pace(unit string, done, total int64, rate float64) string {
	amount := func(n int64) string {
		if unit == "bytes" {
			return Bytes(n)
		}
		return Number(n) + " " + unit
	}
	text := amount(done)
	if total > 0 {
		text = fmt.Sprintf("%d%% of %s", 100*done/total, amount(total))
	}
	if rate >= 10 {
		text += ", " + amount(int64(rate)) + "/s"
	} else if rate > 0 {
		text += fmt.Sprintf(", %.2g %s/s", rate, unit)
	}
	if rate > 0 && total > done {
		text += ", " + Duration(time.Duration(float64(total-done)/rate*float64(time.Second))) + " left"
	}
	return text
}

func (m *meter) String() string {
	elapsed := time.Since(m.since)
	text := Duration(elapsed)
	if m.done > 0 {
		text = Pace(m.unit, m.done, m.total, float64(m.done)/elapsed.Seconds())
	}
	if m.standing != "" {
		text += "; " + Clean(m.standing)
	}
	return text
}

// lineInterval keeps a log of a long run short.
const lineInterval = 5 * time.Second

// lines is the display for logs and pipes.
type lines struct {
	mutex  sync.Mutex
	w      io.Writer
	meters map[string]*meter
}

func (l *lines) Start(stage, reason string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.meters[stage] = &meter{since: time.Now(), shown: time.Now()}
	_, _ = fmt.Fprintf(l.w, "%-9s %s (%s)\n", "building", stage, Clean(reason))
}

func (l *lines) Progress(stage, unit string, done, total int64) {
	l.change(stage, func(m *meter) { m.update(unit, done, total) })
}

func (l *lines) Standing(stage, text string) {
	l.change(stage, func(m *meter) { m.standing = text })
}

func (l *lines) change(stage string, apply func(*meter)) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	m := l.meters[stage]
	if m == nil {
		return
	}
	apply(m)
	if time.Since(m.shown) >= lineInterval {
		m.shown = time.Now()
		_, _ = fmt.Fprintf(l.w, "%-9s %s: %s\n", "building", stage, m)
	}
}

func (l *lines) Stop(stage string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	delete(l.meters, stage)
}

func (l *lines) Print(text string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	_, _ = io.WriteString(l.w, text)
}

func (l *lines) Close() {}
