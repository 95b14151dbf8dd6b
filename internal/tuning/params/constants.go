// A set of the constants in an engine's sources.

package params

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kingmaker/kingmaker/internal/sys/suggest"
	"github.com/kingmaker/kingmaker/internal/tuning/constants"
	"github.com/kingmaker/kingmaker/internal/tuning/csource"
	"github.com/kingmaker/kingmaker/internal/tuning/lexer"
)

// A Purpose says which constants are wanted when the choice names none.
type Purpose string

// The purposes.
const (
	// Evaluation takes every constant that may be a weight, for a trial to sort out.
	Evaluation Purpose = "evaluation"
	// Search takes those that are declared with a range.
	Search Purpose = "search"
)

// FromTables finds the chosen constants.
func FromTables(c Choice, purpose Purpose, sources []lexer.File) (*Set, error) {
	program := constants.Parse(sources)
	chosen, err := chooseConstants(c.Tables, program)
	if err != nil {
		return nil, err
	}
	s := &Set{Version: Version, Kind: Tables, Found: !c.Named(), Texts: map[string][]byte{}, Originals: map[string][]byte{}}
	for _, constant := range chosen {
		s.add(constant)
	}
	if err := s.constrain(c); err != nil {
		return nil, err
	}
	byName := map[[2]string]*constants.Constant{}
	for _, constant := range chosen {
		byName[[2]string{constant.File, constant.Name}] = constant
	}
	wanted := map[[2]string]bool{}
	var errs []error
	var rigid []string
	for _, table := range s.Tables() {
		name := [2]string{table.File, table.Name}
		constant := byName[name]
		switch {
		case s.Found && purpose == Search:
			wanted[name] = constant.Ranged && program.Rigidity(constant) == ""
		case s.Found:
			wanted[name] = program.NoWeight(constant) == ""
		case program.Rigidity(constant) != "":
			errs = append(errs, fmt.Errorf("%s:%d: %s cannot vary, since %s", constant.File, constant.Line, constant.Name, program.Rigidity(constant)))
			rigid = append(rigid, strconv.Quote(constant.Name))
		default:
			wanted[name] = true
		}
	}
	if len(errs) > 0 {
		return nil, fmt.Errorf("%w\nnarrow tables, or add %s to fixed", errors.Join(errs...), strings.Join(rigid, ", "))
	}
	for _, source := range sources {
		if lexer.LanguageOf(source.Name) == nil {
			continue
		}
		s.Texts[source.Name] = []byte(program.Text(source.Name))
		if string(s.Texts[source.Name]) != source.Text {
			s.Originals[source.Name] = []byte(source.Text)
		}
	}
	s.Keep(func(p Parameter) bool { return wanted[[2]string{p.File, p.Table}] })
	s.Renumber()
	if len(s.Parameters) == 0 {
		return nil, nothingFound(purpose, len(program.Files))
	}
	return s, nil
}

func (s *Set) add(constant *constants.Constant) {
	for i, l := range constant.Literals {
		s.Parameters = append(s.Parameters, Parameter{
			Table: constant.Name, Index: i, Scalar: len(constant.Literals) == 1, Size: len(constant.Literals), Row: l.Row,
			Value: l.Value, Min: l.Min, Max: l.Max, Decimals: l.Decimals, Ranged: constant.Ranged,
			File: constant.File, Line: l.Line, Start: l.Start, End: l.End,
		})
	}
}

// NoWeightsAdvice ends the message for sources in which no weight was found.
const NoWeightsAdvice = "weights are found among named constants and tables; if the evaluation has a network, see net, " +
	"and if its weights are in options or a text file, set options or file"

func nothingFound(purpose Purpose, files int) error {
	var names []string
	for _, language := range lexer.Languages {
		names = append(names, language.Name)
	}
	switch {
	case files == 0:
		return fmt.Errorf("no weights were found, as the engine has no sources in %s; tune its options, or a file that it loads", strings.Join(names, ", "))
	case purpose == Search:
		return errors.New(`the sources have no lines such as SEARCH_PARAM(name, 40, 0, 100), so say what to tune: ` +
			`tables = ["FILE:NAME"], options = ["NAME"], file = "PATH", or params in OpenBench's form`)
	}
	return errors.New("no weights were found in the sources; " + NoWeightsAdvice)
}

// chooseConstants keeps the order of the sources, so that the order of the patterns changes nothing. No patterns choose all.
func chooseConstants(patterns []string, program *constants.Program) ([]*constants.Constant, error) {
	var names, files []string
	for _, c := range program.Constants {
		names = append(names, c.File+":"+c.Name)
	}
	for _, source := range program.Files {
		files = append(files, source.Name)
	}
	chosen := map[*constants.Constant]bool{}
	var errs []error
	for _, pattern := range patterns {
		file, name := splitTable(pattern)
		found := false
		for _, c := range program.Constants {
			if doublestar.MatchUnvalidated(file, c.File) && matches(name, c.Name) {
				chosen[c], found = true, true
			}
		}
		switch {
		case found:
		case !slices.ContainsFunc(files, func(f string) bool { return doublestar.MatchUnvalidated(file, f) }):
			errs = append(errs, fmt.Errorf("tables: %q matches none of the engine's sources%s", file, suggest.Hint(file, files)))
		default:
			errs = append(errs, fmt.Errorf("tables: %q matches no constant with a number in it%s", pattern, suggest.Hint(pattern, names)))
		}
	}
	if len(errs) > 0 {
		return nil, fmt.Errorf("%w\n`kingmaker tune --list` shows the constants", errors.Join(errs...))
	}
	return slices.DeleteFunc(slices.Clone(program.Constants), func(c *constants.Constant) bool { return len(patterns) > 0 && !chosen[c] }), nil
}

// ProbeSources returns the files with which a C or C++ compiler makes an engine that reads
// the set's values as it starts. They replace those of the same names in the program.
func (s *Set) ProbeSources(program *constants.Program) []lexer.File {
	places := make([]csource.Place, len(s.Parameters))
	for i, p := range s.Parameters {
		places[i] = csource.Place{File: p.File, Start: p.Start}
	}
	return program.C.Probe(places)
}
