// The geometry of charts. Their colours and type are the style sheet's, so that
// they follow the reader's theme and stay legible on a phone.

package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// An axis maps values onto the page, and ends on round numbers.
type axis struct {
	Label           string
	low, high, step float64
	from, to        float64
}

type tick struct {
	At   float64
	Text string
}

// newAxis covers the values with about the given number of steps.
func newAxis(label string, steps int, values ...float64) axis {
	low, high := math.Inf(1), math.Inf(-1)
	for _, value := range values {
		low, high = min(low, value), max(high, value)
	}
	if len(values) == 0 {
		low, high = 0, 1
	} else if low == high {
		low, high = min(low, 0), max(high, 1)
	}
	rough := (high - low) / float64(steps)
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor >= rough*0.999 {
			step *= factor
			break
		}
	}
	return axis{label, math.Floor(low/step+1e-9) * step, math.Ceil(high/step-1e-9) * step, step, 0, 100}
}

// At places a value, by default as a percentage of the width.
func (a axis) At(value float64) float64 {
	place := a.from + (a.to-a.from)*(min(max(value, a.low), a.high)-a.low)/(a.high-a.low)
	return math.Round(place*10) / 10
}

// Ticks lists the round values.
func (a axis) Ticks() (ticks []tick) {
	decimals := int(max(0, -math.Floor(math.Log10(a.step)+1e-9)))
	for n := math.Round(a.low / a.step); n <= math.Round(a.high/a.step); n++ {
		text := strconv.FormatFloat(n*a.step, 'f', decimals, 64)
		if n == 0 {
			text = "0"
		}
		ticks = append(ticks, tick{a.At(n * a.step), strings.Replace(text, "-", "−", 1)})
	}
	return ticks
}

// The frame of a plot, within its view box of 360 by 250.
const plotLeft, plotRight, plotTop, plotBottom = 52, 346, 10, 208

// A plot is lines, dots and columns on two axes.
type plot struct {
	Title, Caption string
	X, Y           axis
	Series         []series
	Columns        []column
}

// A series has a class of the style sheet, and a name unless it needs no legend.
type series struct {
	Name, Class string
	Points      string
	Dots        []point
}

type point struct{ X, Y float64 }

type column struct {
	X, Y, Width, Height float64
	Tip                 string
}

func newPlot(title, caption string, x, y axis) *plot {
	x.from, x.to, y.from, y.to = plotLeft, plotRight, plotBottom, plotTop
	return &plot{Title: title, Caption: caption, X: x, Y: y}
}

// line joins points, and marks each if they are few.
func (p *plot) line(name, class string, points ...point) {
	const mostDots = 20
	s := series{Name: name, Class: class}
	for _, at := range points {
		at = point{p.X.At(at.X), p.Y.At(at.Y)}
		s.Points += fmt.Sprintf("%g,%g ", at.X, at.Y)
		if len(points) <= mostDots && class != "guide" {
			s.Dots = append(s.Dots, at)
		}
	}
	p.Series = append(p.Series, s)
}

// histogram draws the shares of equal bins, the first of which begins at start.
func histogram(title, caption, label string, start, width float64, counts []int64) *plot {
	var total, most int64
	for _, n := range counts {
		total, most = total+n, max(most, n)
	}
	p := newPlot(title, caption, newAxis(label, 6, start, start+width*float64(len(counts))), newAxis("share, %", 4, 0, 100*share(most, total)))
	for i, n := range counts {
		left, right, top := p.X.At(start+width*float64(i)), p.X.At(start+width*float64(i+1)), p.Y.At(100*share(n, total))
		p.Columns = append(p.Columns, column{left + 0.5, top, math.Round(10*(right-left-1)) / 10, math.Round(10*(plotBottom-top)) / 10, count(n)})
	}
	return p
}

// A split is one bar divided among outcomes, such as wins, draws and losses.
type split []part

type part struct {
	Name, Class string
	N           int64
	Share       float64
}

func newSplit(parts ...part) split {
	var total int64
	for _, p := range parts {
		total += p.N
	}
	for i := range parts {
		parts[i].Share = share(parts[i].N, total)
	}
	return parts
}

func resultsSplit(white, draws, black int64) split {
	return newSplit(part{Name: "White wins", Class: "white", N: white}, part{Name: "drawn", Class: "draw", N: draws}, part{Name: "Black wins", Class: "black", N: black})
}

func scoreSplit(wins, draws, losses int) split {
	return newSplit(part{Name: "won", Class: "win", N: int64(wins)}, part{Name: "drawn", Class: "draw", N: int64(draws)}, part{Name: "lost", Class: "loss", N: int64(losses)})
}

// A whisker is an estimate and its interval on a shared axis, in a row of a table.
type whisker struct {
	Axis             axis
	Value, Low, High float64
	// Was is an earlier estimate.
	Was   *float64
	Class string
}
