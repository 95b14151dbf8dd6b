package commands

// This file is the command doctor, apart from its look at the engines.

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/chess/openings"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/observe"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// Doctor is the command doctor.
var Doctor = call.Command{
	Name: "doctor", Args: "[ENGINE...]",
	Summary: "Check the inputs, the compilers and each engine, and say what each engine can do",
	Example: "kingmaker doctor stockfish",
	Run:     runDoctor,
}

// A diagnosis is what doctor found.
type diagnosis struct {
	Checks  []manifest.Check `json:"checks"`
	Engines []examination    `json:"engines"`
}

// add leaves out a finding that another target has led to already.
func (d *diagnosis) add(name string, status recipe.Status, detail string) {
	repeats := func(c manifest.Check) bool {
		return c.Detail == detail && (c.Name == name || !strings.HasPrefix(c.Name, "engine "))
	}
	if !slices.ContainsFunc(d.Checks, repeats) {
		d.Checks = append(d.Checks, manifest.Check{Name: name, Status: string(status), Detail: detail})
	}
}

func runDoctor(ctx context.Context, c *call.Call) error {
	p, err := c.NewPlan()
	if err != nil {
		return err
	}
	found := diagnosis{Checks: []manifest.Check{}, Engines: []examination{}}
	names := c.Args
	if len(names) == 0 {
		found.checkInputs(p)
		names = enginesInUse(p)
	}
	found.checkWatching()
	for _, name := range names {
		if err := found.checkEngine(ctx, c, name); err != nil {
			return err
		}
	}
	if err := c.Emit(found, func() { found.print(c) }); err != nil {
		return err
	}
	if failed := slices.DeleteFunc(found.Checks, func(c manifest.Check) bool { return c.Status != string(recipe.Fail) }); len(failed) > 0 {
		return fmt.Errorf("%d of the checks failed", len(failed))
	}
	return nil
}

func (d *diagnosis) checkWatching() {
	if why := observe.Refusal(); why != "" {
		d.add("watching", recipe.Warn, why+"; of the files that builds, engines and your own stages read, only those that are named count")
	} else {
		d.add("watching", recipe.Pass, "the files that builds, engines and your own stages read are seen")
	}
}

// checkInputs declares all that `all` builds, and looks at the files that it would read.
func (d *diagnosis) checkInputs(p *plan.Plan) {
	for _, target := range p.AllTargets() {
		if _, err := p.Need(target); err != nil {
			d.add(target, recipe.Fail, err.Error())
		}
	}
	for _, declared := range p.Order {
		byRole := map[string][]artifacts.Input{}
		for _, in := range declared.Stage.Inputs {
			if in.Role == "pgn" && in.Data != nil {
				d.add(declared.Stage.Name, recipe.Pass, "the bundled sample of self-play games; name your own in games.pgn")
			} else if in.Stage == "" && in.Data == nil && !p.WillMake(in.Path) && (in.Imported || in.Role == "pgn" || in.Role == "book") {
				byRole[in.Role] = append(byRole[in.Role], in)
			}
		}
		for _, role := range slices.Sorted(maps.Keys(byRole)) {
			d.checkFiles(p.Workspace, declared.Stage.Name, byRole[role])
		}
	}
}

func (d *diagnosis) checkFiles(w *artifacts.Workspace, stage string, files []artifacts.Input) {
	var size int64
	before := len(d.Checks)
	for _, in := range files {
		if info, err := os.Stat(w.Abs(in.Path)); err == nil && info.Mode()&os.ModeNamedPipe != 0 {
			d.add(stage, recipe.Fail, in.Path+" is not a regular file") // Opening it would wait for a writer.
			continue
		}
		file, err := os.Open(w.Abs(in.Path))
		if err != nil {
			d.add(stage, recipe.Fail, err.Error())
			continue
		}
		if info, err := file.Stat(); err == nil {
			size += info.Size()
		}
		_ = file.Close()
		if in.Role == "pgn" || in.Role == "book" {
			if status, detail := sampleGames(w.Abs(in.Path)); status != recipe.Pass {
				d.add(stage, status, in.Path+detail)
			}
		}
	}
	if what := files[0].Path; len(d.Checks) == before {
		if len(files) > 1 {
			what += fmt.Sprintf(" and %d more", len(files)-1)
		}
		d.add(stage, recipe.Pass, what+", "+terminal.Bytes(size))
	}
}

// sampleGames reads a file as far as its first good game or position.
func sampleGames(path string) (_ recipe.Status, detail string) {
	const tries = 100
	detail, tried := " holds no game", 0
	for line, err := range openings.Read(unpack.Path(path)) {
		tried++
		switch {
		case err != nil:
			return recipe.Fail, ": " + strings.TrimPrefix(err.Error(), path+": ")
		case line.Fault == "":
			return recipe.Pass, ""
		case tried == 1:
			detail = fmt.Sprintf(":%d: %s, and the games after it are no better", line.Number, line.Fault)
		case tried == tries:
			return recipe.Warn, detail
		}
	}
	return recipe.Warn, detail
}

var statusLabels = map[recipe.Status]struct {
	word   string
	colour terminal.Colour
}{recipe.Pass: {"ok", terminal.Green}, recipe.Warn: {"warning", terminal.Yellow}, recipe.Fail: {"problem", terminal.Red}}

func (d *diagnosis) print(c *call.Call) {
	for _, check := range d.Checks {
		label := statusLabels[recipe.Status(check.Status)]
		c.Printf("%s%s%s\n", terminal.Paint(c.Out, label.colour, label.word), call.Margin[len(label.word):], call.Indented(check.Name+": "+check.Detail))
	}
	for _, e := range d.Engines {
		c.Printf("\n%s\n", terminal.Clean(e.Name))
		for _, ability := range e.Abilities {
			answer := terminal.Paint(c.Out, terminal.Yellow, "no")
			if ability.Has {
				answer = terminal.Paint(c.Out, terminal.Green, "yes")
			}
			if ability.Detail != "" {
				answer += ": " + call.Indented(ability.Detail)
			}
			c.Printf("  %-9s %s\n", ability.Name, answer)
		}
	}
}
