// Package gate plays a candidate engine against a baseline, each opening with
// both colours, and says whether the candidate has earned its place.
package gate

import (
	"context"
	"math"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/elo"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
	"github.com/kingmaker/kingmaker/recipes/internal/matchup"
	"github.com/kingmaker/kingmaker/recipes/internal/play"
	"github.com/kingmaker/kingmaker/recipes/internal/tablebase"
)

// Params are the settings of a match.
type Params struct {
	Seed       uint64            `from:"seed"`
	Candidate  engineio.Settings `from:"candidate" hash:"+timeouts"` // running out of time forfeits a game
	Baseline   engineio.Settings `from:"baseline" hash:"+timeouts"`
	Pairs      int               `key:"pairs" default:"200" min:"1" help:"How many openings to play with both colours. An SPRT plays until it decides, unless this is given."`
	Conditions play.Conditions   `key:",inline"`
	SPRT       elo.SPRT          `key:"sprt"`
	Bench      bool              `key:"bench" default:"true" help:"Run each engine with the argument bench, and record its node count."`
	// UntilDecided lets an SPRT go past Pairs.
	UntilDecided bool `from:"until_decided"`
	// Odds holds the candidate's and the baseline's own limits, where they have any.
	Odds [2]engineio.Limit `from:"odds"`
	// SpeedRatio, if given, stands in for the input "speeds".
	SpeedRatio []float64 `from:"speed_ratio"`
	// MayBeSame cuts the match to one pair if the sides are one engine, as they are after a tune that changed nothing.
	MayBeSame bool `from:"may_be_same"`
	// CheckNets refuses sides whose nets differ and whose scores do not.
	CheckNets bool `from:"check_nets"`
	// Block asks for the output "block", the result as text to paste, and for the speeds in any case.
	Block bool `from:"block"`
	// Commit, which may be nil, returns the commit of the engine in a role, or "".
	Commit func(ctx context.Context, role string) string `hash:"-" json:"-"`
}

// Recipe reads both engines' files and the optional inputs "book", "syzygy" and "speeds", which gives the sides
// equal time. It writes the outputs "games" and "result", an elo.Match. A lost match is a result, not an error.
var Recipe = recipe.New("gate", run)

// mostBookLines bounds the memory of a match with no set length.
const mostBookLines = 1 << 20

// A gate is a match under way. It takes the pairs in opening order, so that where
// an SPRT stops does not depend on which pair finished first.
type gate struct {
	job     recipe.Job
	p       Params
	matchup *matchup.Matchup
	result  elo.Match
	games   recipe.Output
	// plainGames takes the games without their commits.
	plainGames *digest.Writer
	// same means that the two sides are one engine with one limit.
	same bool
}

func run(ctx context.Context, job recipe.Job, p Params) error {
	g, err := newGate(job, p)
	if err != nil {
		return err
	}
	if p.Commit != nil {
		g.result.CandidateCommit, g.result.BaselineCommit = p.Commit(ctx, p.Candidate.Role), p.Commit(ctx, p.Baseline.Role)
	}
	if p.CheckNets {
		if err := matchup.CheckNets(ctx, job, p.Candidate, p.Baseline); err != nil {
			return err
		}
	}
	if err := g.runBenches(ctx); err != nil {
		return err
	}
	g.games, err = job.Create("games")
	if err != nil {
		return err
	}
	if err := g.matchup.Play(ctx, g.round(), g.add); err != nil {
		return err
	}
	g.noteSpeeds(ctx)
	if err := g.finish(); err != nil || !p.Block {
		return err
	}
	return writeBlock(job, &g.result, g.matchup.Sides)
}

func newGate(job recipe.Job, p Params) (*gate, error) {
	lines := p.Pairs
	if p.UntilDecided {
		lines = mostBookLines
	}
	book, err := play.ReadBook(job, p.Seed, lines)
	if err != nil {
		return nil, err
	}
	if err := tablebase.Check(job); err != nil {
		return nil, err
	}
	ratios, err := matchup.ReadRatios(job, p.SpeedRatio)
	if err != nil {
		return nil, err
	}
	g := &gate{job: job, p: p, plainGames: digest.NewWriter(), result: elo.Match{Version: elo.Version, Candidate: p.Candidate.Name, Baseline: p.Baseline.Name}}
	candidate := play.Side{Engine: p.Candidate, Limit: p.Odds[0].Or(p.Conditions.Limit)}
	baseline := play.Side{Engine: p.Baseline, Limit: p.Odds[1].Or(p.Conditions.Limit)}
	if len(ratios) > 0 {
		candidate, baseline = matchup.Sides(p.Candidate, p.Baseline, p.Conditions.Limit, ratios[0])
		g.result.Speed = &elo.Speed{Ratio: ratios[0], CandidateNodes: candidate.Limit.Nodes, BaselineNodes: baseline.Limit.Nodes}
	}
	g.result.Limit = candidate.Limit.String()
	if candidate.Limit != baseline.Limit {
		g.result.Limit += " to " + baseline.Limit.String()
	}
	g.matchup = matchup.New(job, p.Conditions.Match(p.Seed, candidate, baseline, book))
	g.same = engineio.Same(job, p.Candidate, p.Baseline) && candidate.Limit == baseline.Limit
	if g.same && p.MayBeSame {
		g.p.Pairs = 1
	} else if g.same {
		job.Warn("%s and %s are the same engine with the same settings, so the match can show no gain", p.Candidate.Name, p.Baseline.Name)
	}
	return g, nil
}

func (g *gate) runBenches(ctx context.Context) (err error) {
	if !g.p.Bench {
		return nil
	}
	g.result.Bench, err = signatures(ctx, g.job, g.p)
	sides := g.matchup.Sides
	blindToSpeed := sides[0].Limit == sides[1].Limit && !sides[0].Limit.Timed() && g.result.Speed == nil
	if b := g.result.Bench; b != nil && b.Alike() && !g.same && blindToSpeed {
		g.job.Warn("%s and %s have the same bench, %d nodes: set gate.clock, or no limit, to measure a change in speed", g.p.Candidate.Name, g.p.Baseline.Name, b.Candidate)
	}
	return err
}

// round returns the pairs to play, at most.
func (g *gate) round() play.Round {
	if g.p.UntilDecided && !g.same {
		return play.Round{Last: g.matchup.Available(math.MaxInt32)}
	}
	pairs := g.matchup.Available(g.p.Pairs)
	if pairs < g.p.Pairs {
		g.job.Warn("the book has only %d openings, so %d pairs were not played: use a larger book, or set random_plies", pairs, g.p.Pairs-pairs)
	}
	return play.Round{Last: pairs, Total: pairs}
}

func (g *gate) add(pair play.Pair) error {
	if err := g.writePGN(pair); err != nil {
		return err
	}
	m := &g.result
	m.Add(pair.Games[0].Halves, pair.Games[1].Halves, g.p.SPRT)
	g.job.Standing(m.Standing())
	if m.Elo != nil {
		g.job.Reading("Elo", *m.Elo, pair.Number, "pairs")
	}
	if m.SPRT != nil {
		g.job.Reading("LLR", m.SPRT.LLR, pair.Number, "pairs")
	}
	if m.Decided() {
		return recipe.Stop
	}
	return nil
}

// noteSpeeds times the sides of a match that did not need it. The figures vary from run to run, and so stay out of the outputs.
func (g *gate) noteSpeeds(ctx context.Context) {
	if !g.p.Block || g.result.Speed != nil || engineio.Same(g.job, g.p.Candidate, g.p.Baseline) {
		return
	}
	speeds, ok := matchup.EstimateSpeeds(ctx, g.job, g.matchup.Sides[0], g.matchup.Sides[1], g.result.Pairs.Total())
	if ok {
		g.job.Metric("candidate_nps", speeds.NPS[0])
		g.job.Metric("baseline_nps", speeds.NPS[1])
		g.job.Metric("speed_ratio", speeds.Ratio)
	}
}

func (g *gate) finish() error {
	m := &g.result
	m.CandidateForfeits, m.BaselineForfeits = g.matchup.Forfeits[0], g.matchup.Forfeits[1]
	g.same = g.same && engineio.Same(g.job, g.p.Candidate, g.p.Baseline) // The games may have shown a difference.
	if g.same && (m.Passed || m.Wins != m.Losses) {                      // On a clock, or with an engine that is not repeatable, luck can do it.
		m.Passed, m.Worse, m.MorePairs = false, false, 0
		m.Reason = "the two sides are the same engine, so any lead is chance"
	}
	g.job.Count("pairs", int64(m.Pairs.Total()))
	g.job.Count("wins", int64(m.Wins))
	g.job.Count("draws", int64(m.Draws))
	g.job.Count("losses", int64(m.Losses))
	g.matchup.Openings.Report(g.job)
	g.job.Metric("score", m.Score)
	if m.Lower95 != nil {
		g.job.Metric("lower95", *m.Lower95)
	}
	if m.Elo != nil {
		g.job.Metric("elo", *m.Elo)
	}
	switch {
	case m.SPRT == nil || m.Decided() || g.same:
	case g.p.UntilDecided:
		g.job.Warn("the openings ran out after %d pairs, before the SPRT decided: use a larger book, or raise random_plies", m.Pairs.Total())
	default:
		g.job.Warn("the SPRT has not decided after %d pairs: raise pairs to go on from here, or leave it out", m.Pairs.Total())
	}
	style := jsonfile.Style{Indented: true}
	if namesCommits(m) {
		style.Identity = withoutCommits(*m)
	}
	return jsonfile.Write(g.job, "result", m, style)
}
