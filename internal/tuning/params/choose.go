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
	"github.com/kingmaker/kingmaker/internal/tuning/csource"
)

// A Choice is the keys that say which numbers to tune. A table inlines it.
type Choice struct {
	Tables  []string `key:"tables" help:"The C or C++ constants to tune, each as FILE:NAME in the engine's dir; both parts are globs."`
	Options []string `key:"options" help:"The engine's options to tune, as globs."`
	File    string   `key:"file" hash:"-" help:"A text file that the engine loads, whose numbers to tune."`
	Fixed   []string `key:"fixed" help:"What to hold still, each as NAME or NAME[INDEX]; the name is a glob, and the index may be a range such as 0-7."`
}

// Kind returns which key was given, or "" for none.
func (c Choice) Kind() Kind {
	switch {
	case len(c.Tables) > 0:
		return Tables
	case len(c.Options) > 0:
		return Options
	case c.File != "":
		return File
	}
	return ""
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

var entryPattern = regexp.MustCompile(`^([^\[\]]+)(?:\[(?:\*|(\d{1,9})(?:-(\d{1,9}))?)\])?$`)

func parseEntries(text string) (entries, error) {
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
	inFile := e.file == "**" || doublestar.MatchUnvalidated(e.file, p.File)
	return e.text == p.Table || inFile && matches(e.table, p.Table) && e.first <= p.Index && p.Index <= e.last
}

// Find returns the parameters that a name such as "MARGIN[2]", "MARGIN" or "search.c:LMR_*" stands for.
func (s *Set) Find(name string) ([]int, error) {
	e, err := parseEntries(name)
	if err != nil {
		e = entries{text: name} // It may yet be an option's name.
	}
	var found []int
	var names []string
	for i, p := range s.Parameters {
		if e.has(p) {
			found = append(found, i)
		}
		names = append(names, p.Name())
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%q is not among the parameters%s", name, suggest.Hint(name, names))
	}
	return found, nil
}

// fix takes out the parameters that are held still.
func (s *Set) fix(fixed []string) error {
	held := make([]bool, len(s.Parameters))
	var errs []error
	for _, name := range fixed {
		found, err := s.Find(name)
		if err != nil {
			errs = append(errs, fmt.Errorf("fixed: %w", err))
		}
		for _, i := range found {
			held[i] = true
		}
	}
	var free []Parameter
	for i, p := range s.Parameters {
		if !held[i] {
			free = append(free, p)
		}
	}
	s.Parameters = free
	if len(free) == 0 {
		errs = append(errs, errors.New("fixed holds every parameter still, which leaves nothing to tune"))
	}
	return errors.Join(errs...)
}

// FromTables finds the chosen constants. It also returns the sources that the probe build must be given in place of its own.
func FromTables(c Choice, sources []csource.File) (*Set, []csource.File, error) {
	program := csource.Parse(sources)
	chosen, err := chooseConstants(c.Tables, program.Constants, sources)
	if err != nil {
		return nil, nil, err
	}
	s := &Set{Version: Version, Kind: Tables, Texts: map[string][]byte{}}
	for _, constant := range chosen {
		for i, l := range constant.Literals {
			s.Parameters = append(s.Parameters, Parameter{
				Table: constant.Name, Index: i, Scalar: len(constant.Literals) == 1, Value: float64(l.Value), Min: float64(l.Min), Max: float64(l.Max),
				File: constant.File, Line: l.Line, Start: l.Start, End: l.End,
			})
		}
	}
	if err := s.fix(c.Fixed); err != nil {
		return nil, nil, err
	}
	var errs []error
	var rigid []string
	for _, constant := range chosen {
		if !slices.ContainsFunc(s.Parameters, func(p Parameter) bool { return p.Table == constant.Name && p.File == constant.File }) {
			continue
		}
		if why := program.Rigidity(constant); why != "" {
			errs = append(errs, fmt.Errorf("%s:%d: %s cannot vary, since %s", constant.File, constant.Line, constant.Name, why))
			rigid = append(rigid, strconv.Quote(constant.Name))
		}
		file := slices.IndexFunc(sources, func(f csource.File) bool { return f.Name == constant.File })
		s.Texts[constant.File] = []byte(sources[file].Text)
	}
	if len(errs) > 0 {
		return nil, nil, fmt.Errorf("%w\nnarrow tables, or add %s to fixed", errors.Join(errs...), strings.Join(rigid, ", "))
	}
	places := make([]csource.Place, len(s.Parameters))
	for i, p := range s.Parameters {
		places[i] = csource.Place{File: p.File, Start: p.Start}
	}
	return s, program.Probe(places), nil
}

// chooseConstants keeps the order of the sources, so that the order of the patterns changes nothing.
func chooseConstants(patterns []string, all []*csource.Constant, sources []csource.File) ([]*csource.Constant, error) {
	chosen := map[*csource.Constant]bool{}
	var errs []error
	for _, pattern := range patterns {
		file, name := splitTable(pattern)
		var names, files []string
		found := false
		for _, c := range all {
			names = append(names, c.File+":"+c.Name)
			if doublestar.MatchUnvalidated(file, c.File) && matches(name, c.Name) {
				chosen[c], found = true, true
			}
		}
		for _, source := range sources {
			files = append(files, source.Name)
		}
		switch {
		case found:
		case !slices.ContainsFunc(files, func(f string) bool { return doublestar.MatchUnvalidated(file, f) }):
			errs = append(errs, fmt.Errorf("tables: %q matches none of the engine's C or C++ files%s", file, suggest.Hint(file, files)))
		default:
			errs = append(errs, fmt.Errorf("tables: %q matches no constant with an integer in it%s", pattern, suggest.Hint(pattern, names)))
		}
	}
	if len(errs) > 0 {
		return nil, fmt.Errorf("%w\n`kingmaker tune --list` shows the constants", errors.Join(errs...))
	}
	return slices.DeleteFunc(slices.Clone(all), func(c *csource.Constant) bool { return !chosen[c] }), nil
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
	return s, s.fix(c.Fixed)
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
