package declare

// This file declares the tournament.

import (
	"fmt"
	"slices"

	"github.com/kingmaker/kingmaker/recipes/speeds"
	"github.com/kingmaker/kingmaker/recipes/tournament"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
	"github.com/kingmaker/kingmaker/targets/internal/show"
)

type tournamentSettings struct {
	Players []string          `key:"players" help:"Engines, revisions such as mine@v1..HEAD, nets, tunes or sweeps."`
	Match   matchKeys         `key:",inline"`
	Params  tournament.Params `key:",inline"`
}

var tournamentTable = plan.NewTable[tournamentSettings]("tournament")

// Tournament is the target tournament.
var Tournament = call.Target{
	Name: "tournament", Aliases: []string{"tournament.json"}, Table: tournamentTable, Args: "[PLAYER...]",
	Summary: "Rank engines, revisions, nets or tunes by playing them against each other",
	Example: "kingmaker tournament mine@v1..HEAD stockfish\nkingmaker tournament net:wide --pairs 200",
	Flags: slices.Concat([]call.Flag{
		{Name: "pairs", Key: "tournament.pairs", Help: "play `N` openings with both colours in each match"},
		{Name: "gauntlet", Kind: call.SwitchFlag, Key: "tournament.gauntlet", Help: "play only the first player against the others"},
	}, playFlags("tournament")),
	Prepare: searchArguments("tournament", "players"), Declare: declareTournament, Show: show.Tournament, Headline: show.TournamentHeadline,
	InAll: func(d *plan.Declaration) bool { return len(tournamentTable.Of(d).Players) > 0 },
}

// mostPlayers bounds a tournament, whose matches grow with the square of its players.
const mostPlayers = 200

func declareTournament(d *plan.Declaration) error {
	s := tournamentTable.Of(d)
	p := &s.Params
	if err := p.Conditions.Check(len(s.Match.Book) > 0); err != nil {
		return d.TableError(err)
	}
	names, err := engineconfig.Players(d.Plan, s.Players, mostPlayers)
	if err != nil {
		return d.KeyError("players", err)
	} else if len(names) < 2 {
		return d.KeyError("players", fmt.Errorf("a tournament needs two players or more, and has %d; name them, as in: tournament mine mine@HEAD~3", len(names)))
	}
	limit, scaled := s.Match.limit(d, p.Conditions.Limit)
	var uses []engineconfig.Use
	for _, name := range names {
		uses = append(uses, engineconfig.Use{Name: name, Key: "players", Limit: limit})
	}
	p.Conditions.Limit, p.Players, p.CheckNets = limit, engineconfig.AddPlayers(d, uses), engineconfig.NetsMustDiffer(d.Plan, uses...)
	if scaled || len(p.SpeedRatio) > 0 {
		addSpeeds(d, p.SpeedRatio, speeds.Params{Engines: p.Players, Matches: p.Matches(), Limit: limit})
	}
	s.Match.addInputs(d)
	d.Output("result", "tournament/tournament.json")
	d.Output("games", "tournament/games.pgn")
	p.Commit = engineconfig.Commits(d)
	d.SetRecipe(tournament.Recipe.With(d.Section(), *p))
	return nil
}
