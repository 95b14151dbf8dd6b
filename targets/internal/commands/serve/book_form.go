package serve

// This file turns the form of the book's page into a command, and finds its mistakes.

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess/openings"
	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
	"github.com/kingmaker/kingmaker/recipes/book"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/declare"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// A bookForm holds the fields as they were typed. Their JSON names are the keys of [book].
type bookForm struct {
	Input    string      `json:"input"`
	Engines  []engineRow `json:"engines"`
	Openings string      `json:"openings"`
	Output   string      `json:"output"`
	thresholds
}

// thresholds are the fields that cost no search.
type thresholds struct {
	MinEval string `json:"min_eval"`
	MinRule string `json:"min_rule"`
	MaxEval string `json:"max_eval"`
	MaxDiff string `json:"max_diff"`
	Order   string `json:"order"`
}

type engineRow struct {
	Name string `json:"name"`
	// Mode is nodes, movetime or depth.
	Mode  string `json:"mode"`
	Value string `json:"value"`
}

// mistakes holds a message for each field that is wrong. That of an engine's row is under "engine-N".
type mistakes map[string]string

func (m mistakes) note(field string, err error) {
	if err != nil && m[field] == "" {
		m[field] = err.Error()
	}
}

func (m mistakes) number(field, text string, least int) int {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
	if err != nil || n < int64(least) {
		m.note(field, fmt.Errorf("give a whole number from %d to two billion, not %q", least, text))
	}
	return int(n)
}

func (m mistakes) choice(field, text string, choices ...string) string {
	if !slices.Contains(choices, text) {
		m.note(field, fmt.Errorf("choose %s, not %q", strings.Join(choices, " or "), text))
	}
	return text
}

func (t thresholds) params(m mistakes) book.Params {
	p := book.Params{
		MinEval: m.number("min_eval", t.MinEval, 0), MaxEval: m.number("max_eval", t.MaxEval, 0), MaxDiff: m.number("max_diff", t.MaxDiff, 0),
		MinRule: m.choice("min_rule", t.MinRule, "any", "all"), Order: m.choice("order", t.Order, "balanced", "disputed"),
	}
	if m["max_eval"] == "" {
		m.note("min_eval", p.Validate())
	}
	return p
}

func formOf(setup declare.BookSetup) bookForm {
	f := setup.Filter
	form := bookForm{
		Input: setup.Input, Output: setup.Output, Openings: strconv.Itoa(setup.Openings),
		thresholds: thresholds{strconv.Itoa(f.MinEval), f.MinRule, strconv.Itoa(f.MaxEval), strconv.Itoa(f.MaxDiff), f.Order},
	}
	for _, e := range setup.Engines {
		form.Engines = append(form.Engines, rowOf(e))
	}
	return form
}

func rowOf(e declare.BookSearcher) engineRow {
	switch {
	case e.Limit.Movetime > 0:
		return engineRow{e.Name, "movetime", strconv.Itoa(e.Limit.Movetime)}
	case e.Limit.Depth > 0:
		return engineRow{e.Name, "depth", strconv.Itoa(e.Limit.Depth)}
	}
	return engineRow{e.Name, "nodes", strconv.FormatInt(e.Limit.Nodes, 10)}
}

// A checkedForm has a command and a table unless it has mistakes.
type checkedForm struct {
	Form     bookForm `json:"form"`
	Mistakes mistakes `json:"mistakes"`
	Command  string   `json:"command,omitempty"`
	TOML     string   `json:"toml,omitempty"`

	words []string
}

// check trusts the paths that the configuration gives, wherever they lie.
func (s *server) check(form bookForm) checkedForm {
	m := mistakes{}
	form.Input, form.Output = s.typedPath(form.Input), s.typedPath(form.Output)
	checked := checkedForm{Form: form, Mistakes: m}
	p, err := s.newCall().NewPlan()
	if err != nil {
		m.note("form", err)
		return checked
	}
	setup := declare.BookSetupOf(p.Config)
	input := form.Input
	if input == "" {
		m.note("input", errors.New("pick an opening book, in PGN or EPD"))
	} else if input != setup.Input {
		m.note("input", s.checkInput(input))
		if _, _, isTarget := (&plan.Declaration{Plan: p}).TargetOf(input); isTarget || strings.HasPrefix(input, "-") {
			input = "./" + input
		}
	}
	if form.Output != setup.Output {
		m.note("output", s.checkOutput(form.Output))
	}
	rows := s.checkEngines(p, form.Engines, m)
	count, filter := m.number("openings", form.Openings, 0), form.params(m)
	if len(m) > 0 {
		return checked
	}

	list := "[" + strings.Join(rows, ", ") + "]"
	rest := []string{input, "--set", "book.engines=" + list}
	checked.TOML = fmt.Sprintf("[book]\ninput = %s\nengines = %s\n", quoted(input), list)
	set := func(key string, value, configured any, flag ...string) {
		text := fmt.Sprint(value)
		if value != configured && len(flag) > 0 {
			rest = append(rest, flag[0], text)
		} else if value != configured {
			rest = append(rest, "--set", "book."+key+"="+text)
		}
		if _, isText := value.(string); isText {
			text = quoted(text)
		}
		checked.TOML += key + " = " + text + "\n"
	}
	set("openings", count, setup.Openings, "--openings")
	set("min_eval", filter.MinEval, setup.Filter.MinEval, "--min-eval")
	set("min_rule", filter.MinRule, setup.Filter.MinRule)
	set("max_eval", filter.MaxEval, setup.Filter.MaxEval, "--max-eval")
	set("max_diff", filter.MaxDiff, setup.Filter.MaxDiff, "--max-diff")
	set("order", filter.Order, setup.Filter.Order)
	set("output", form.Output, setup.Output, "--output")
	checked.words = s.words("book", rest...)
	checked.Command = call.CommandLine(checked.words...)
	return checked
}

// typedPath drops the spaces that come with a pasted path, and expands ~.
func (s *server) typedPath(text string) string {
	text = strings.TrimSpace(text)
	if text == "~" || strings.HasPrefix(text, "~/") {
		text = plan.CleanPath(text + "/")
	}
	if filepath.IsAbs(text) {
		return s.folders.label(filepath.Clean(text))
	}
	return text
}

// quoted writes a TOML string.
func quoted(text string) string { return settings.NewText("", text).TOML() }

// checkPlain refuses what a setting would take for a quoted string or a list, and so for another path than was checked.
func checkPlain(name string) error {
	if name != strings.TrimSpace(name) || name == "" || strings.ContainsAny(name[:1], `"'[{~`) || filepath.Separator == '/' && strings.Contains(name, `\`) {
		return fmt.Errorf("%q is not a plain path", name)
	}
	return nil
}

func (s *server) checkInput(name string) error {
	file, err := s.folders.file(name)
	if err = cmp.Or(checkPlain(name), err); err != nil {
		return err
	}
	if err := checkBook(file); err != nil {
		return fmt.Errorf("%s %w", name, err)
	}
	return nil
}

// checkBook looks for one usable opening near the start.
func checkBook(file string) error {
	const mostFaults = 1000
	fault, faults := "", 0
	for line, err := range openings.Read(unpack.Path(file)) {
		if err != nil {
			return fmt.Errorf("cannot be read: %w", err)
		} else if line.Fault == "" {
			return nil
		}
		fault = cmp.Or(fault, fmt.Sprintf(": line %d: %s", line.Number, line.Fault))
		faults++
		if faults == mostFaults {
			break
		}
	}
	return errors.New("holds no opening in PGN or EPD" + fault)
}

func (s *server) checkOutput(name string) error {
	dir, err := s.folders.resolve(name)
	if err = cmp.Or(checkPlain(name), err); err != nil {
		return err
	}
	// It need not exist yet, but then the first folder above it that does has to be one.
	info, err := os.Stat(dir)
	for err != nil && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		info, err = os.Stat(dir)
	}
	if err == nil && !info.IsDir() {
		return fmt.Errorf("%s is not a folder", s.folders.label(dir))
	}
	_, err = s.folders.resolve(path.Join(name, "BookEvals"))
	return err
}

// checkEngines returns each row as a TOML table.
func (s *server) checkEngines(p *plan.Plan, rows []engineRow, m mistakes) (tables []string) {
	if len(rows) == 0 {
		m.note("engines", errors.New("add an engine"))
	}
	for i, row := range rows {
		field := fmt.Sprintf("engine-%d", i)
		m.note(field, s.checkEngine(p, row.Name))
		tables = append(tables, fmt.Sprintf("{name = %s, %s = %d}", quoted(row.Name), m.choice(field, row.Mode, "nodes", "movetime", "depth"), m.number(field, row.Value, 1)))
	}
	return tables
}

// ownEngines names those that the configuration gives.
func ownEngines(cfg *plan.Config) []string {
	names := append(cfg.Instances(engineconfig.Table), engineconfig.Squire)
	for _, e := range declare.BookSetupOf(cfg).Engines {
		names = append(names, e.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// checkEngine runs nothing. A file has to be named by a path, since a bare name would be looked for on PATH too.
func (s *server) checkEngine(p *plan.Plan, name string) error {
	if slices.Contains(ownEngines(p.Config), name) {
		return nil
	}
	if _, err := s.folders.file(name); cmp.Or(checkPlain(name), err) != nil {
		return cmp.Or(checkPlain(name), err)
	}
	if !strings.ContainsAny(name, `/\`) {
		return fmt.Errorf("write it as ./%s", name)
	}
	_, err := engineconfig.Find(p, name)
	return err
}
