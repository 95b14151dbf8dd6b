// Package terminal shows progress and messages: bars on a terminal, plain lines elsewhere.
package terminal

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/kingmaker/kingmaker/internal/sys/activity"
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

// A meter is the progress of one stage, and when that was last shown.
type meter struct {
	activity.Stage
	shown time.Time
}

func newMeter() meter { return meter{activity.Stage{Since: time.Now()}, time.Now()} }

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
	text := Duration(time.Since(m.Since))
	if m.Done > 0 {
		text = Pace(m.Unit, m.Done, m.Total, m.Rate(time.Now()))
	}
	if m.Standing != "" {
		text += "; " + Clean(m.Standing)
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
	l.meters[stage] = new(newMeter())
	_, _ = fmt.Fprintf(l.w, "%-9s %s (%s)\n", "building", stage, Clean(reason))
}

func (l *lines) Progress(stage, unit string, done, total int64) {
	l.change(stage, func(m *meter) { m.Advance(unit, done, total) })
}

func (l *lines) Standing(stage, text string) {
	l.change(stage, func(m *meter) { m.Standing = text })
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
