package terminal

// This file is the display for terminals.

import (
	"io"
	"sync"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// barSteps is the length of every bar, since a stage's total may change or be unknown.
const barSteps = 1000

type bars struct {
	w io.Writer

	mutex sync.Mutex
	// screen exists only while a stage runs, so that a run with nothing to do never waits for a redraw.
	screen *mpb.Progress
	shown  map[string]*bar
}

type bar struct {
	*mpb.Bar
	mutex sync.Mutex
	meter meter
}

func newBars(w io.Writer) *bars { return &bars{w: w, shown: map[string]*bar{}} }

func (d *bars) Start(stage, _ string) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.screen == nil {
		d.screen = mpb.New(mpb.WithOutput(d.w), mpb.WithWidth(22))
	}
	if d.shown[stage] != nil {
		return
	}
	b := &bar{meter: newMeter()}
	b.Bar = d.screen.AddBar(barSteps+1, // It is never full, and so goes only when it is stopped.
		mpb.PrependDecorators(decor.Name(stage, decor.WCSyncSpaceR)),
		mpb.AppendDecorators(decor.Any(func(decor.Statistics) string {
			b.mutex.Lock()
			defer b.mutex.Unlock()
			return b.meter.String()
		})))
	d.shown[stage] = b
}

func (d *bars) change(stage string, apply func(*meter)) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if b := d.shown[stage]; b != nil {
		b.mutex.Lock()
		apply(&b.meter)
		done, total := b.meter.Done, b.meter.Total
		b.mutex.Unlock()
		b.SetCurrent(barSteps * min(done, total) / max(1, total))
	}
}

func (d *bars) Progress(stage, unit string, done, total int64) {
	d.change(stage, func(m *meter) { m.Advance(unit, done, total) })
}

func (d *bars) Standing(stage, text string) {
	d.change(stage, func(m *meter) { m.Standing = text })
}

func (d *bars) Stop(stage string) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.stop(stage)
}

func (d *bars) stop(stage string) {
	b := d.shown[stage]
	if b == nil {
		return
	}
	b.Abort(true)
	delete(d.shown, stage)
	if len(d.shown) == 0 {
		d.screen.Wait()
		d.screen = nil
	}
}

func (d *bars) Print(text string) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.screen != nil {
		_, _ = io.WriteString(d.screen, text)
	} else {
		_, _ = io.WriteString(d.w, text)
	}
}

func (d *bars) Close() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for stage := range d.shown {
		d.stop(stage)
	}
}
