// From the configuration's patterns to a Set.

package params

import (
	"errors"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/sys/suggest"
)

// A Choice is the keys that say which numbers to tune. A table inlines it.
type Choice struct {
	Tables  []string `key:"tables" help:"The constants to tune, each as FILE:NAME in the engine's dir; both parts are globs. By default Kingmaker finds them."`
	Options []string `key:"options" help:"The engine's options to tune, as globs."`
	File    string   `key:"file" hash:"-" help:"A text file that the engine loads, whose numbers to tune."`
	Fixed   []string `key:"fixed" help:"What to hold still, each as NAME or NAME[INDEX]; the name is a glob, and the index may be a range such as 0-7."`

	Bounds     []string `key:"bounds" help:"Limits for values, each as NAME = LEAST..MOST, with a name as in fixed; either limit may be left out."`
	Increasing []string `key:"increasing" help:"The tables, named as in fixed, whose entries tune must keep in rising order."`
	Decreasing []string `key:"decreasing" help:"The tables, named as in fixed, whose entries tune must keep in falling order."`
}

// Kind returns where the parameters are.
func (c Choice) Kind() Kind {
	switch {
	case len(c.Options) > 0:
		return Options
	case c.File != "":
		return File
	}
	return Tables
}

// Named reports whether the choice says what to tune, and does not leave that to be found.
func (c Choice) Named() bool { return c.Kind() != Tables || len(c.Tables) > 0 }

// With returns the choice with the limits of another too.
func (c Choice) With(limits Choice) Choice {
	c.Fixed, c.Bounds = slices.Concat(c.Fixed, limits.Fixed), slices.Concat(c.Bounds, limits.Bounds)
	c.Increasing, c.Decreasing = slices.Concat(c.Increasing, limits.Increasing), slices.Concat(c.Decreasing, limits.Decreasing)
	return c
}

// Validate checks what can be known without the engine.
func (c Choice) Validate() error {
	if min(len(c.Tables), 1)+min(len(c.Options), 1)+min(len(c.File), 1) > 1 {
		return errors.New("give only one of tables, options and file")
	}
	for _, pattern := range c.Tables {
		if file, name := splitTable(pattern); !doublestar.ValidatePattern(file) || !doublestar.ValidatePattern(name) || name == "" {
			return fmt.Errorf(`tables has %q, but takes FILE:NAME, such as "eval.c:KING_*"`, pattern)
		}
	}
	for _, entry := range c.Fixed {
		if _, err := parseEntries(entry); err != nil {
			return fmt.Errorf("fixed has %w", err)
		}
	}
	for _, entry := range c.Bounds {
		if _, _, err := parseBounds(entry); err != nil {
			return err
		}
	}
	return nil
}

// splitTable takes a name alone to be in any file.
func splitTable(pattern string) (file, name string) {
	if file, name, ok := strings.Cut(pattern, ":"); ok {
		return path.Clean(file), name
	}
	return "**", pattern
}

// matches is a glob for names, in which a slash is nothing special.
func matches(pattern, name string) bool {
	ok, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
	return ok || pattern == name
}

// entries are some of the numbers of some tables.
type entries struct {
	text, file, table string
	first, last       int
}

func parseEntries(text string) (entries, error) {
	entryPattern := regexp.MustCompile(`^([^\[\]]+)(?:\[(?:\*|(\d{1,9})(?:-(\d{1,9}))?)\])?$`)
	m := entryPattern.FindStringSubmatch(text)
	if m == nil {
		return entries{}, fmt.Errorf(`%q, which is not NAME, NAME[INDEX] or NAME[FIRST-LAST]; an index counts all the numbers of a table from 0`, text)
	}
	e := entries{text: text, last: math.MaxInt32}
	e.file, e.table = splitTable(m[1])
	if m[2] != "" {
		e.first, _ = strconv.Atoi(m[2])
		e.last = e.first
		if m[3] != "" {
			e.last, _ = strconv.Atoi(m[3])
		}
	}
	return e, nil
}

func (e entries) has(p Parameter) bool {
	if e.text == p.Table {
		return true
	}
	if p.Index < e.first || p.Index > e.last {
		return false
	}
	return (e.file == "**" || doublestar.MatchUnvalidated(e.file, p.File)) && matches(e.table, p.Table)
}

// A Finder looks up the parameters of a set by name.
type Finder struct {
	parameters []Parameter
	all        []int
	byTable    map[string][]int
}

// Finder returns one for the parameters that the set has now.
func (s *Set) Finder() Finder {
	f := Finder{parameters: s.Parameters, byTable: map[string][]int{}}
	for i, p := range s.Parameters {
		f.all = append(f.all, i)
		f.byTable[p.Table] = append(f.byTable[p.Table], i)
	}
	return f
}

// Find returns the parameters that a name such as "MARGIN[2]", "MARGIN" or "search.c:LMR_*" stands for.
func (f Finder) Find(name string) ([]int, error) {
	e, err := parseEntries(name)
	if err != nil {
		e = entries{text: name} // It may yet be an option's name.
	}
	// A list may name each of thousands, so a plain name is compared only with its own table.
	candidates := f.all
	if table := f.byTable[e.table]; table != nil && !strings.ContainsAny(e.table, `*?\`) && (name == e.table || f.byTable[name] == nil) {
		candidates = table
	}
	var found []int
	for _, i := range candidates {
		if e.has(f.parameters[i]) {
			found = append(found, i)
		}
	}
	if len(found) > 0 {
		return found, nil
	}
	var names []string
	for _, p := range f.parameters {
		names = append(names, p.Name())
	}
	return nil, fmt.Errorf("%q is not among the parameters%s", name, suggest.Hint(name, names))
}

// FromOptions finds the chosen options among those that an engine has. configured are the values that it is given, of which later ones win.
func FromOptions(c Choice, options []engineio.NumberOption, configured ...map[string]string) (*Set, error) {
	s := &Set{Version: Version, Kind: Options}
	var names []string
	used := map[string]bool{}
	for _, o := range options {
		names = append(names, o.Name)
		chosen := false
		for _, pattern := range c.Options {
			if matches(strings.ToLower(pattern), strings.ToLower(o.Name)) {
				chosen, used[pattern] = true, true
			}
		}
		if !chosen {
			continue
		}
		text := o.Default
		for _, values := range configured {
			for name, value := range values {
				if strings.EqualFold(name, o.Name) {
					text = value
				}
			}
		}
		value, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return nil, fmt.Errorf("options: the engine's %s is set to %q, which is not a number", o.Name, text)
		}
		s.Parameters = append(s.Parameters, Parameter{
			Table: o.Name, Scalar: true, Value: value, Min: min(o.Min, value), Max: max(o.Max, value),
			Decimals: max(decimalsOf(text), decimalsOf(o.Default)),
		})
	}
	var errs []error
	for _, pattern := range c.Options {
		if !used[pattern] {
			errs = append(errs, fmt.Errorf("options: %q matches none of the engine's options that hold a number%s", pattern, suggest.Hint(pattern, names)))
		}
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	return s, s.constrain(c)
}

// decimalsOf gives a number with a point at least three places, since 0.5 does not mean that tenths
// are enough. It gives at most six, unless a small number needs more for its first three digits.
func decimalsOf(text string) int {
	value, _ := strconv.ParseFloat(text, 64)
	if strings.ContainsAny(text, "eE") {
		text = strconv.FormatFloat(value, 'f', -1, 64)
	}
	_, fraction, hasPoint := strings.Cut(text, ".")
	if !hasPoint {
		return 0
	}
	most := 6
	if value != 0 {
		most = max(most, 2-int(math.Floor(math.Log10(math.Abs(value)))))
	}
	return min(max(3, len(fraction)), most)
}
