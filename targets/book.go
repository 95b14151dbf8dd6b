package targets

// This file is the target book, which searches openings and then filters them.

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/chess/openings"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/results/bookresult"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/recipes/book"
	"github.com/kingmaker/kingmaker/recipes/booksearch"
)

type bookSettings struct {
	Input   string            `key:"input" help:"The book: a PGN or EPD file, or a target."`
	Engines []bookEngine      `key:"engines" help:"The engines, each a name or a table of name and nodes, depth or movetime; by default Squire."`
	Limit   engineio.Limit    `key:",inline"`
	Search  booksearch.Params `key:",inline"`
	Filter  book.Params       `key:",inline"`
	Output  string            `key:"output" default:"out" help:"The folder under which BookEvals/ is written."`
}

type bookEngine struct {
	Name  string         `key:"name"`
	Limit engineio.Limit `key:",inline"`
}

// UnmarshalText lets a name stand for a table.
func (e *bookEngine) UnmarshalText(name []byte) error {
	e.Name = string(name)
	return e.Validate()
}

// Validate asks for the name.
func (e bookEngine) Validate() error {
	if e.Name == "" {
		return errors.New("each engine needs a name")
	}
	return nil
}

var (
	bookTable      = table[bookSettings]("book")
	bookLimitFlags = []string{"nodes", "depth", "movetime"}
)

// partialMark is in the name of a file that an interrupted run wrote.
const partialMark = ".partial"

func init() {
	register(artifact{
		name: "book", table: bookTable, args: "[FILE]",
		summary: "Keep the openings of a book that engines find neither dead drawn nor lost",
		example: "kingmaker book 8moves.pgn --engine stockfish --engine squire --nodes 10000",
		flags: []flag{
			{name: "engine", kind: listFlag, key: "book.engines", help: "search with these `ENGINES`: names, programs or EngineBattle files"},
			{name: "nodes", key: "book.nodes", help: "have every engine search `N` nodes"},
			{name: "depth", key: "book.depth", help: "have every engine search `N` plies deep"},
			{name: "movetime", key: "book.movetime", help: "have every engine search for `N` milliseconds"},
			{name: "openings", key: "book.openings", help: "take the first `N` openings; 0 takes all"},
			{name: "min-eval", key: "book.min_eval", help: "keep an opening if a score reaches `CP`"},
			{name: "max-eval", key: "book.max_eval", help: "drop an opening if a score exceeds `CP`"},
			{name: "max-diff", key: "book.max_diff", help: "drop an opening if two scores differ by more than `CP`"},
			{name: "output", key: "book.output", help: "write BookEvals/ in this `DIR`"},
		},
		declare: func(d *declaration) error { return d.declareBook(false) }, inAll: configured,
		prepare: prepareBook, show: showBook, interrupted: savePartialBook,
	})
}

func prepareBook(c *call) error {
	if len(c.args) == 1 {
		c.setOwn("input", c.args[0])
	}
	for _, name := range bookLimitFlags {
		if c.limitsBook() && c.flag(name) == "" {
			c.setOwn(name, "0")
		}
	}
	return c.wantArgs(0, 1)
}

// limitsBook reports whether a flag gives a limit, which then replaces every other.
func (c *call) limitsBook() bool {
	a, _ := findArtifact(c.word)
	return a != nil && a.table == bookTable && slices.ContainsFunc(bookLimitFlags, func(name string) bool { return c.flag(name) != "" })
}

func (d *declaration) declareBook(partial bool) error {
	s := bookTable.of(d)
	if s.Input == "" {
		return d.keyError("input", errors.New("there is no book to evaluate; name a PGN or EPD file, as in `kingmaker book FILE`"))
	}
	inputs := d.resolve("input", []string{s.Input})
	if d.err == nil && len(inputs) != 1 {
		d.fail(d.keyError("input", fmt.Errorf("%s stands for %d files; name one", s.Input, len(inputs))))
	}
	if d.err != nil {
		return d.err
	}
	input := inputs[0]
	input.Role = "book"
	search := d.sub(d.stage.Name+":search", func(d *declaration) error {
		d.stage.Inputs = append(d.stage.Inputs, input)
		s.Search.Engines, s.Search.Partial, d.stage.Volatile = d.bookEngines(s), partial, partial
		if partial {
			d.storedOutput("scores")
		} else { // With a file comes a manifest, by which a copy of out/ leads back to the engines.
			d.output("scores", "book/scores.jsonl")
		}
		d.recipe(booksearch.Recipe.With(d.section(), s.Search))
		return nil
	})
	d.stage.Inputs = append(d.stage.Inputs, input, artifacts.Input{Role: "scores", Stage: search})

	s.Filter.Book = bookSuffixes.ReplaceAllString(path.Base(cmp.Or(d.pathOf(input), s.Input)), "")
	words := []string{"BookEval", s.Filter.Book}
	for _, engine := range s.Search.Engines {
		words = append(words, engine.Settings.Name)
	}
	name, folder := safeName(strings.Join(words, "_")), "BookEvals"
	if runes := []rune(name); len(name) > longestBookName {
		name = string(runes[:longestBookName/4]) + "-" + digest.OfString(name).String()[:8]
	}
	if partial {
		name += partialMark
	}
	if d.instance != "" && !d.gave("output") {
		folder += "-" + d.instance
	}
	d.outputAt("openings", path.Join(d.relative(s.Output), folder, name+d.bookFormat(input)))
	d.storedOutput("summary")
	d.recipe(book.Recipe.With(d.section(), s.Filter))
	return nil
}

// longestBookName leaves room for suffixes within the 255 bytes that file systems allow.
const longestBookName = 200

var bookSuffixes = regexp.MustCompile(`(?i)(\.(pgn|epd|fen|txt|zst|gz|bz2|zip|tar))+$`)

// bookFormat returns the suffix that suits the book's content.
func (d *declaration) bookFormat(input artifacts.Input) string {
	if input.Stage == "" {
		for line, err := range openings.Read(unpack.Path(d.workspace.Abs(input.Path))) {
			if line.Record != nil {
				return ".epd"
			} else if line.Game != nil || err != nil {
				return ".pgn"
			}
		}
	}
	if strings.Contains(strings.ToLower(path.Base(d.pathOf(input))), ".pgn") {
		return ".pgn"
	}
	return ".epd"
}

func (d *declaration) bookEngines(s bookSettings) (engines []booksearch.Engine) {
	if len(s.Engines) == 0 {
		s.Engines = []bookEngine{{Name: squireName}}
	}
	listed := map[string]int{}
	for _, e := range s.Engines {
		// The role follows the engine and not its place, so that a changed list keeps the others' answers.
		role := "engine " + path.Base(cleanPath(e.Name))
		if listed[role]++; listed[role] > 1 {
			role = fmt.Sprint(role, " ", listed[role])
		}
		if d.call.limitsBook() {
			e.Limit = s.Limit
		}
		engines = append(engines, booksearch.Engine{
			Settings: d.engine(engineUse{name: e.Name, role: role, key: "engines"}),
			Limit:    e.Limit.Or(s.Limit).Or(bookLimit),
		})
	}
	return engines
}

// savePartialBook filters the openings that every engine had answered before Ctrl-C.
func savePartialBook(ctx context.Context, c *call, instance string) error {
	if searching, err := c.wasSearching(ctx, qualified("book", instance)); !searching {
		return err
	}
	p, err := c.newPlan()
	if err != nil {
		return err
	}
	d, name := &declaration{plan: p, target: knownArtifacts["book"], instance: instance}, qualified("book", instance)+":partial"
	if err := p.add(d, name, func(d *declaration) error { return d.declareBook(true) }); err != nil {
		return err
	}
	p.goals = []goal{{stage: name}}
	graph, err := p.graph()
	if err != nil {
		return err
	}
	outcomes, err := c.workspace.Build(ctx, graph)
	if err != nil {
		return err
	}
	if outcome := outcomeOf(outcomes, name); outcome.Manifest != nil {
		return printBook(c, outcome)
	}
	return failures(outcomes)
}

// wasSearching is false once the book is finished, and while its search still waits: nobody wants a compiler to start after Ctrl-C.
func (c *call) wasSearching(ctx context.Context, target string) (bool, error) {
	p, err := c.plan(target)
	if err != nil {
		return false, err
	}
	graph, err := p.graph()
	if err != nil {
		return false, err
	}
	outcomes, err := c.workspace.Status(ctx, graph)
	search := outcomeOf(outcomes, target+":search")
	return search.State == artifacts.Stale && len(search.WaitsFor) == 0, err
}

func showBook(c *call, o artifacts.Outcome) error {
	finished := o.Manifest.Outputs[0].Path
	partial := c.workspace.Abs(strings.TrimSuffix(finished, path.Ext(finished)) + partialMark + path.Ext(finished))
	if m, err := manifest.Read(partial + manifestSuffix); err == nil && len(m.Outputs) > 0 {
		// One that the user has edited is no longer ours to remove.
		if text, err := os.ReadFile(partial); err == nil && digest.Of(text) == m.Outputs[0].Digest {
			_, _ = os.Remove(partial), os.Remove(partial+manifestSuffix)
		}
	}
	return printBook(c, o)
}

func printBook(c *call, o artifacts.Outcome) error {
	text, err := c.workspace.ReadStored(o.Manifest, "summary")
	if err != nil {
		return err
	}
	var s bookresult.Summary
	if err := json.Unmarshal(text, &s); err != nil {
		return err
	}
	number := func(n int) string { return terminal.Number(int64(n)) }
	row := func(label, text string) { c.printf("  %-11s %s\n", label, terminal.Clean(text)) }
	c.printf("%s: %s of %s positions passed (%.1f%%)\n", terminal.Clean(s.Book), number(s.Passed), number(s.Analysed), 100*float64(s.Passed)/float64(max(1, s.Analysed)))
	var failed, engines []string
	for _, failure := range s.Failed {
		failed = append(failed, number(failure.N)+" "+strings.Replace(failure.Reason, "_", " ", 1))
	}
	for _, engine := range s.Engines {
		engines = append(engines, engine.Name+" at "+engine.Limit)
	}
	row("failed", strings.Join(failed, ", "))
	row("engines", strings.Join(engines, ", "))
	row("thresholds", fmt.Sprintf("min_eval %d (%s), max_eval %d, max_diff %d", s.MinEval, s.MinRule, s.MaxEval, s.MaxDiff))
	if s.Analysed < s.Positions {
		row("not done", number(s.Positions-s.Analysed)+" positions, which the next run searches")
	} else if builds := c.workspace.History(o.Name + ":search"); len(builds) > 0 {
		row("searched in", terminal.Duration(time.Duration(builds[0].Manifest.Seconds*float64(time.Second))))
	}
	row("written to", o.Manifest.Outputs[0].Path)
	return nil
}
