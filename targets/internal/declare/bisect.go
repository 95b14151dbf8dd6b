package declare

// This file declares the search for the commit that lost Elo.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/recipes/bisect"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
	"github.com/kingmaker/kingmaker/targets/internal/show"
)

type bisectSettings struct {
	Engine string        `key:"engine" help:"The engine whose history to search: by default the workspace's own."`
	Good   string        `key:"good" help:"A git revision from before the loss."`
	Bad    string        `key:"bad" default:"HEAD" help:"A later revision that is weaker."`
	Match  matchKeys     `key:",inline"`
	Params bisect.Params `key:",inline"`
}

var bisectTable = plan.NewTable[bisectSettings]("bisect")

// Bisect is the target bisect.
var Bisect = call.Target{
	Name: "bisect", Aliases: []string{"bisect.json"}, Table: bisectTable, Args: "[GOOD [BAD]]",
	Summary: "Find the commit that lost Elo",
	Example: "kingmaker bisect v1.2 HEAD",
	Flags: slices.Concat([]call.Flag{
		{Name: "engine", Key: "bisect.engine", Help: "search the history of this `ENGINE`"},
		{Name: "pairs", Key: "bisect.pairs", Help: "give up after `N` pairs in all"},
	}, playFlags("bisect")),
	Prepare: prepareBisect, Declare: declareBisect, Show: show.Bisect, Headline: show.BisectHeadline,
	InAll: func(d *plan.Declaration) bool { return bisectTable.Of(d).Good != "" },
}

func prepareBisect(c *call.Call) error {
	revisions := c.Args
	if len(revisions) == 1 {
		revisions = strings.SplitN(revisions[0], "..", 2)
	}
	if len(revisions) > 2 {
		return call.Usagef("bisect takes a good revision and a bad one, not %d", len(revisions))
	}
	for i, revision := range revisions {
		c.SetOwn([]string{"good", "bad"}[i], revision)
	}
	return replaceLimit(c, "bisect")
}

// mostBisected bounds the commits of a search, each of which is built.
const mostBisected = 500

func declareBisect(d *plan.Declaration) error {
	s := bisectTable.Of(d)
	p := &s.Params
	if err := p.Conditions.Check(len(s.Match.Book) > 0); err != nil {
		return d.TableError(err)
	}
	if s.Good == "" {
		return d.KeyError("good", errors.New("name a revision from before the loss, as in: bisect v1.2 HEAD"))
	}
	engine, err := s.splitEngine(d.Plan)
	if err != nil {
		return d.KeyError("engine", err)
	}
	commits, err := engineconfig.Revisions(d.Plan, engine, s.Good, s.Bad, mostBisected)
	if err != nil {
		return d.KeyError("good", err)
	} else if len(commits) < 2 {
		return d.KeyError("good", fmt.Errorf("%s and %s are the same commit", s.Good, s.Bad))
	}
	p.Engine = engine
	p.Conditions.Limit, p.Scaled = s.Match.limit(d, p.Conditions.Limit)
	var uses []engineconfig.Use
	for i, commit := range commits {
		use := engineconfig.Use{Name: engine, Key: "engine", Revision: engineconfig.ShortID(commit), MayNotBuild: i > 0 && i < len(commits)-1}
		if !use.MayNotBuild {
			use.Limit = p.Conditions.Limit
		}
		uses = append(uses, use)
	}
	for i, player := range engineconfig.AddPlayers(d, uses) {
		p.Commits = append(p.Commits, bisect.Commit{ID: commits[i].ID, Subject: commits[i].Subject, Engine: player})
	}
	s.Match.addInputs(d)
	d.Output("result", "bisect/bisect.json")
	d.Output("games", "bisect/games.pgn")
	d.SetRecipe(bisect.Recipe.With(d.Section(), *p))
	return nil
}

// splitEngine returns the engine, which either revision may name as in mine@v1, and leaves the bare revisions.
func (s *bisectSettings) splitEngine(p *plan.Plan) (string, error) {
	engine := s.Engine
	for _, revision := range []*string{&s.Good, &s.Bad} {
		name, bare, named := strings.Cut(*revision, "@")
		if named && name != "" && !strings.HasPrefix(bare, "{") { // HEAD@{1} is all revision.
			if engine != "" && engine != name {
				return "", fmt.Errorf("both revisions must be of one engine, not of %s and %s", engine, name)
			}
			engine, *revision = name, bare
		}
	}
	s.Bad = cmp.Or(s.Bad, "HEAD")
	return engineconfig.OrOwn(p, engine)
}
