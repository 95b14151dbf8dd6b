package declare

// This file is the target book, which searches openings and then filters them.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/chess/openings"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/recipes/book"
	"github.com/kingmaker/kingmaker/recipes/booksearch"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
	"github.com/kingmaker/kingmaker/targets/internal/show"
)

type bookSettings struct {
	Input   string            `key:"input" help:"The book: a PGN or EPD file, or a target."`
	Engines []BookSearcher    `key:"engines" help:"The engines, each a name or a table of name and nodes, depth or movetime; by default the workspace's own."`
	Limit   engineio.Limit    `key:",inline"`
	Search  booksearch.Params `key:",inline"`
	Filter  book.Params       `key:",inline"`
	Output  string            `key:"output" default:"out" help:"The folder under which BookEvals/ is written."`
}

// A BookSearcher is an engine with its limit.
type BookSearcher struct {
	Name  string         `key:"name"`
	Limit engineio.Limit `key:",inline"`
}

// UnmarshalText lets a name stand for a table.
func (e *BookSearcher) UnmarshalText(name []byte) error {
	e.Name = string(name)
	return e.Validate()
}

// Validate asks for the name.
func (e BookSearcher) Validate() error {
	if e.Name == "" {
		return errors.New("each engine needs a name")
	}
	return nil
}

var (
	bookLimit = engineio.Limit{Nodes: 10_000}
	bookTable = plan.NewTable[bookSettings]("book").WithLimit(bookLimit)
)

// Book is the target book.
var Book = call.Target{
	Name: "book", Table: bookTable, Args: "[FILE]",
	Summary: "Keep the openings of a book that engines find neither dead drawn nor lost",
	Example: "kingmaker book 8moves.pgn --engine stockfish --engine squire --nodes 10000",
	Flags: []call.Flag{
		{Name: "engine", Kind: call.ListFlag, Key: "book.engines", Help: "search with these `ENGINES`: names, programs or EngineBattle files"},
		{Name: "nodes", Key: "book.nodes", Help: "have every engine search `N` nodes"},
		{Name: "depth", Key: "book.depth", Help: "have every engine search `N` plies deep"},
		{Name: "movetime", Key: "book.movetime", Help: "have every engine search for `N` milliseconds"},
		{Name: "openings", Key: "book.openings", Help: "take the first `N` openings; 0 takes all"},
		{Name: "min-eval", Key: "book.min_eval", Help: "keep an opening if a score reaches `CP`"},
		{Name: "max-eval", Key: "book.max_eval", Help: "drop an opening if a score exceeds `CP`"},
		{Name: "max-diff", Key: "book.max_diff", Help: "drop an opening if two scores differ by more than `CP`"},
		{Name: "output", Key: "book.output", Help: "write BookEvals/ in this `DIR`"},
	},
	Declare: func(d *plan.Declaration) error { return declareBook(d, false) }, InAll: plan.Configured,
	Prepare: prepareBook, Show: finishBook, Interrupted: savePartialBook,
}

func prepareBook(c *call.Call) error {
	if len(c.Args) == 1 {
		c.SetOwn("input", c.Args[0])
	}
	if err := replaceLimit(c, "book"); err != nil {
		return err
	}
	// A limit that a flag gives replaces those of single engines too.
	if cmp.Or(c.Flag("nodes"), c.Flag("depth"), c.Flag("movetime")) != "" {
		c.Override(bookTable.Edit(c.Instance(), func(s *bookSettings) {
			s.Engines = slices.Clone(s.Engines)
			for i := range s.Engines {
				s.Engines[i].Limit = engineio.Limit{}
			}
		}))
	}
	return c.WantArgs(0, 1)
}

func declareBook(d *plan.Declaration, partial bool) error {
	s := bookTable.Of(d)
	if s.Input == "" {
		return d.KeyError("input", errors.New("there is no book to evaluate; name a PGN or EPD file, as in `kingmaker book FILE`"))
	}
	inputs := d.Resolve("input", []string{s.Input})
	if d.Err == nil && len(inputs) != 1 {
		d.Fail(d.KeyError("input", fmt.Errorf("%s stands for %d files; name one", s.Input, len(inputs))))
	}
	if d.Err != nil {
		return d.Err
	}
	input := inputs[0]
	input.Role = "book"
	search := d.Sub(d.Stage.Name+":search", func(d *plan.Declaration) error {
		d.Stage.Inputs = append(d.Stage.Inputs, input)
		s.Search.Engines, s.Search.Partial, d.Stage.Volatile = bookEngines(d, s), partial, partial
		if partial {
			d.StoredOutput("scores")
		} else { // With a file comes a manifest, by which a copy of out/ leads back to the engines.
			d.Output("scores", "book/scores.jsonl")
		}
		d.StoredOutput("searched")
		d.SetRecipe(booksearch.Recipe.With(d.Section(), s.Search))
		return nil
	})
	// The openings come from the search, so that its scores never meet another book's, even while it is frozen.
	d.Stage.Inputs = append(d.Stage.Inputs, artifacts.Input{Role: "scores", Stage: search}, artifacts.Input{Role: "searched", Stage: search, Output: "searched"})

	bookSuffixes := regexp.MustCompile(`(?i)(\.(pgn|epd|fen|txt|bin|zst|gz|bz2|xz|7z|zip|tar))+$`)
	s.Filter.Book = bookSuffixes.ReplaceAllString(path.Base(cmp.Or(d.PathOf(input), s.Input)), "")
	words := []string{"BookEval", s.Filter.Book}
	for _, engine := range s.Search.Engines {
		words = append(words, engine.Settings.Name)
	}
	name, folder := engineconfig.SafeName(strings.Join(words, "_")), "BookEvals"
	if runes := []rune(name); len(name) > longestBookName {
		name = string(runes[:longestBookName/4]) + "-" + digest.OfString(name).String()[:8]
	}
	if partial {
		name += plan.PartialMark
	}
	if d.Instance != "" && !d.Gave("output") {
		folder += "-" + d.Instance
	}
	d.OutputAt("openings", path.Join(d.Plan.Relative(s.Output), folder, name+bookFormat(d, input)))
	d.StoredOutput("summary")
	d.StoredOutput("list")
	d.SetRecipe(book.Recipe.With(d.Section(), s.Filter))
	return nil
}

// longestBookName leaves room for suffixes within the 255 bytes that file systems allow.
const longestBookName = 200

// bookFormat returns the suffix that suits the book's content.
func bookFormat(d *plan.Declaration, input artifacts.Input) string {
	if input.Stage == "" {
		for line, err := range openings.Read(unpack.Path(d.Plan.Workspace.Abs(input.Path))) {
			if line.Record != nil {
				return ".epd"
			} else if line.Game != nil || err != nil {
				return ".pgn"
			}
		}
	}
	if strings.Contains(strings.ToLower(path.Base(d.PathOf(input))), ".pgn") {
		return ".pgn"
	}
	return ".epd"
}

func bookEngines(d *plan.Declaration, s bookSettings) (list []booksearch.Engine) {
	if len(s.Engines) == 0 {
		own, err := engineconfig.Own(d.Plan)
		if err != nil {
			d.Fail(d.KeyError("engines", err))
			return nil
		}
		s.Engines = []BookSearcher{{Name: own}}
	}
	listed := map[string]int{}
	for _, e := range s.Engines {
		// The role follows the engine and not its place, so that a changed list keeps the others' answers.
		role := "engine " + path.Base(plan.CleanPath(e.Name))
		listed[role]++
		if listed[role] > 1 {
			role = fmt.Sprint(role, " ", listed[role])
		}
		use := engineconfig.Use{Name: e.Name, Role: role, Key: "engines", Limit: e.Limit.Or(s.Limit).Or(bookLimit)}
		list = append(list, booksearch.Engine{Settings: engineconfig.Add(d, use), Limit: use.Limit})
	}
	tellApart(list, s.Engines)
	return list
}

// tellApart renames engines that share a name: by their folders, as in old/stockfish, or else by their places in the list.
func tellApart(list []booksearch.Engine, given []BookSearcher) {
	rename := func(name func(i int) string) {
		names := map[string]int{}
		for _, e := range list {
			names[e.Settings.Name]++
		}
		for i, e := range list {
			if names[e.Settings.Name] > 1 {
				list[i].Settings.Name = name(i)
			}
		}
	}
	rename(func(i int) string {
		folder := path.Dir(plan.CleanPath(given[i].Name))
		return path.Join(path.Base(folder), list[i].Settings.Name)
	})
	rename(func(i int) string { return fmt.Sprintf("%s (%d)", list[i].Settings.Name, i+1) })
}

// savePartialBook filters the openings that every engine had answered before Ctrl-C.
func savePartialBook(ctx context.Context, c *call.Call, instance string) error {
	if searching, err := wasSearching(ctx, c, plan.Qualified("book", instance)); !searching {
		return err
	}
	p, err := c.NewPlan()
	if err != nil {
		return err
	}
	name, err := wantBook(p, instance, true)
	if err != nil {
		return err
	}
	graph, err := p.Graph()
	if err != nil {
		return err
	}
	outcomes, err := c.Workspace.Build(ctx, graph)
	if err != nil {
		return err
	}
	if outcome := call.OutcomeOf(outcomes, name); outcome.Manifest != nil {
		return show.Book(c, outcome)
	}
	return call.Failures(outcomes)
}

// wantBook makes a plan's goal the book or its partial result, and returns that stage's name.
func wantBook(p *plan.Plan, instance string, partial bool) (string, error) {
	name := plan.Qualified("book", instance)
	if !partial {
		return name, p.Want(name, false)
	}
	name += ":partial"
	p.Goals = []plan.Goal{{Stage: name}}
	d := &plan.Declaration{Plan: p, Target: p.Catalog.Named("book"), Instance: instance}
	return name, p.Add(d, name, func(d *plan.Declaration) error { return declareBook(d, true) })
}

// wasSearching is false once the book is finished, and while its search still waits: nobody wants a compiler to start after Ctrl-C.
func wasSearching(ctx context.Context, c *call.Call, target string) (bool, error) {
	p, err := c.Plan(target)
	if err != nil {
		return false, err
	}
	outcomes, err := p.Outcomes(ctx)
	search := call.OutcomeOf(outcomes, target+":search")
	return search.State == artifacts.Stale && len(search.WaitsFor) == 0, err
}

// finishBook removes what an interrupted run left, and prints the result.
func finishBook(c *call.Call, o artifacts.Outcome) error {
	finished := o.Manifest.Outputs[0].Path
	partial := c.Workspace.Abs(strings.TrimSuffix(finished, path.Ext(finished)) + plan.PartialMark + path.Ext(finished))
	if m, err := manifest.Read(partial + manifest.Suffix); err == nil && len(m.Outputs) > 0 {
		// One that the user has edited is no longer ours to remove.
		if text, err := os.ReadFile(partial); err == nil && digest.Of(text) == m.Outputs[0].Digest {
			_, _ = os.Remove(partial), os.Remove(partial+manifest.Suffix)
		}
	}
	return show.Book(c, o)
}
