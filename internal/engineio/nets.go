// Whether an engine's scores come from the net that it was given.

package engineio

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"path"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

// A KnownNet is one that Kingmaker made, and so can evaluate itself.
type KnownNet struct {
	// Name is for messages, and Shape holds all that its arithmetic depends on besides the file.
	Name, Shape string
	// Load returns the net's evaluation, in centipawns for the mover.
	Load func() (func(*chess.Position) int, error)
}

// netPositions is how many positions a net is tried on.
const netPositions = 150

// quietPositions returns positions of level material in which nothing can be taken, so that scores show how
// an evaluation differs from another and not what they have in common.
func quietPositions(n int) []chess.Position {
	starts := []string{
		chess.StartFEN, trialFEN, "2r3k1/pp3ppp/2n5/8/8/2P1B3/P4PPP/3R2K1 w - - 0 25",
		"3q2k1/pp3pp1/2p4p/8/3P4/6P1/PPQ2P1P/6K1 b - - 0 30", "8/1p2kpp1/p2b4/8/8/1P3NP1/P3KP2/8 w - - 0 40",
	}
	random := rand.New(rand.NewPCG(1, 1))
	var positions []chess.Position
	for len(positions) < n {
		position, _ := chess.ParseFEN(starts[len(positions)%len(starts)])
		for range 4 + random.IntN(12) {
			moves := slices.DeleteFunc(position.AppendMoves(nil), func(move chess.Move) bool { return changesMaterial(position, move) })
			if len(moves) > 0 {
				position.Play(moves[random.IntN(len(moves))])
			}
		}
		setup := position.Setup()
		setup.HalfmoveClock = 0 // Many engines shrink their evaluation as it runs.
		position, err := setup.Position()
		if err == nil && isQuiet(position) {
			positions = append(positions, position)
		}
	}
	return positions
}

func changesMaterial(position chess.Position, move chess.Move) bool {
	pieces := position.Occupied().Count()
	position.Play(move)
	return position.Occupied().Count() != pieces || len(move.UCI(false)) > len("e2e4")
}

func isQuiet(position chess.Position) bool {
	moves := position.AppendMoves(nil)
	return len(moves) > 0 && !position.InCheck() && !slices.ContainsFunc(moves, func(move chess.Move) bool { return changesMaterial(position, move) })
}

// smallLimit returns a limit that the engine obeys and that gives the same answer each time, if it has one.
func (s *Session) smallLimit(ctx context.Context) (Limit, bool) {
	for _, limit := range []Limit{{Depth: 1}, trials["nodes"]} {
		if s.CheckLimit(ctx, limit) == nil {
			return limit, true
		}
	}
	return Limit{}, false
}

// searchOnce makes none of NewGame's trials, and remembers nothing.
func (s *Session) searchOnce(ctx context.Context, position *chess.Position, limit Limit) (Result, error) {
	s.begin(position, limit)
	return s.Play(ctx, Turn{})
}

// ScoreAlike reports whether two engines give the same score to every position of a sample. It is false if either gives none.
func ScoreAlike(ctx context.Context, a, b *Session) bool {
	limit, ok := a.smallLimit(ctx)
	if !ok || b.CheckLimit(ctx, limit) != nil {
		return false
	}
	for _, position := range quietPositions(netPositions) {
		first, firstErr := a.searchOnce(ctx, &position, limit)
		second, secondErr := b.searchOnce(ctx, &position, limit)
		if firstErr != nil || secondErr != nil || !first.Score.Known || first.Score != second.Score {
			return false
		}
	}
	return true
}

// Nets returns the files that an engine is given as networks, by option.
func Nets(files recipe.Files, s Settings) map[string]recipe.File {
	nets := map[string]recipe.File{}
	for _, file := range files.Inputs(s.Role) {
		for name, value := range s.Options {
			if netOption.MatchString(name) && strings.TrimPrefix(value, Home+"/") == file.Name() {
				nets[name] = file
			}
		}
	}
	return nets
}

// checkNet refuses an engine that has not taken its net up. Any other trouble is for its stage to report.
func (t Trial) checkNet(ctx context.Context, files []recipe.File, scratch func() (string, error)) error {
	if t.NeverSearches {
		return nil
	}
	s := New(t.Settings, ownFiles(files), scratch)
	defer func() { _ = s.Close() }()
	if t.Net != nil {
		return s.checkFollows(ctx, t.Net)
	}
	nets := Nets(ownFiles(files), t.Settings)
	if len(nets) == 0 {
		return nil
	}
	bare := t.Settings
	bare.Options = maps.Clone(bare.Options)
	maps.DeleteFunc(bare.Options, func(name, _ string) bool { return nets[name] != nil })
	without := New(bare, ownFiles(files), scratch)
	defer func() { _ = without.Close() }()
	if !ScoreAlike(ctx, s, without) {
		return ctx.Err()
	}
	for _, name := range slices.Sorted(maps.Keys(nets)) {
		file, said := path.Base(nets[name].Name()), s.netError()
		option, _ := s.protocol.about().option(name)
		switch {
		case said != "" && without.netError() == "":
			return s.errorf("it rejects %s = %s, and scores as it does without: it says %q", name, file, said)
		case file != path.Base(option.fallback) && isForeignNet(nets[name], files):
			return s.errorf("it scores just as it does without %s = %s, so it has not loaded that net%s", name, file, trustAdvice)
		}
	}
	return nil
}

// isForeignNet reports whether a file should change the scores. It need not if the engine has the same net built in or beside
// it, or if it is text, as is a file of weights that starts out with the engine's own.
func isForeignNet(net recipe.File, files []recipe.File) bool {
	weights, err := recipe.ReadAll(net)
	if err != nil || len(weights) > 0 && !bytes.Contains(weights, []byte{0}) {
		return false
	}
	binary, err := recipe.ReadAll(files[0])
	isCopy := func(other recipe.File) bool { return other.Name() != net.Name() && other.Digest() == net.Digest() }
	return len(weights) == 0 || err == nil && !bytes.Contains(binary, weights) && !slices.ContainsFunc(files, isCopy)
}

// checkFollows compares the engine's scores with the net's own.
func (s *Session) checkFollows(ctx context.Context, net *KnownNet) error {
	evaluate, err := net.Load()
	if err != nil {
		return s.errorf("reading its net %s: %w", net.Name, err)
	}
	positions, scores := s.scoresOfQuietPositions(ctx)
	const fewest = 10
	if len(scores) < fewest {
		return ctx.Err()
	}
	var expected []float64
	for i := range positions {
		expected = append(expected, float64(evaluate(&positions[i])))
	}
	mismatch := describeMismatch(scores, expected)
	if mismatch == "" {
		return nil
	}
	if said := s.netError(); said != "" {
		mismatch += fmt.Sprintf(", and it says %q", said)
	}
	return s.errorf("its scores do not follow the net %s: %s. See that it loads that net, and that the net's shape, hidden, scale, qa and qb are the engine's%s",
		net.Name, mismatch, trustAdvice)
}

// scoresOfQuietPositions returns the engine's evaluation, for the mover, of the positions at which its searches
// of depth 1 end. That is what it plays by. One that has no such search is asked for static scores.
func (s *Session) scoresOfQuietPositions(ctx context.Context) (positions []chess.Position, scores []float64) {
	roots, onePly := quietPositions(netPositions), Limit{Depth: 1}
	if s.CheckLimit(ctx, onePly) != nil {
		for _, root := range roots {
			evals, err := s.Evals(ctx, []*chess.Position{&root})
			if err != nil {
				break
			} else if evals[0] != NoEval {
				positions, scores = append(positions, root), append(scores, float64(evals[0])*float64(1-2*int(root.Turn())))
			}
		}
		return positions, scores
	}
	_ = s.checkScores(ctx, onePly) // It learns whose view they take. Scores of 0 fail the comparison.
	for _, position := range roots {
		result, err := s.searchOnce(ctx, &position, onePly)
		if err != nil {
			break
		} else if result.Move == chess.NoMove || !result.Score.Known || result.Score.Mate {
			continue
		}
		position.Play(result.Move)
		if isQuiet(position) {
			positions, scores = append(positions, position), append(scores, -float64(result.Score.Value))
		}
	}
	return positions, scores
}

// describeMismatch returns "" if the scores follow the expected ones. Engines scale a net's output a little, by
// the material left for one, and a search may look further than it is asked to, so medians are compared.
func describeMismatch(scores, expected []float64) string {
	const (
		leastFactor, mostFactor = 0.6, 1.4
		slack                   = 8    // centipawns, for rounding and a tempo
		mostScatter             = 0.15 // as a share of the typical score
	)
	var factors, sizes []float64
	for i, want := range expected {
		sizes = append(sizes, math.Abs(want))
		if math.Abs(want) > 2*slack {
			factors = append(factors, scores[i]/want)
		}
	}
	missBy := func(factor float64) float64 {
		var misses []float64
		for i, want := range expected {
			misses = append(misses, math.Abs(scores[i]-factor*want))
		}
		return median(misses)
	}
	follows := func(factor float64) bool { return missBy(factor) <= slack+mostScatter*factor*median(sizes) }
	factor := median(factors)
	switch {
	case follows(1), factor >= leastFactor && factor <= mostFactor && follows(factor):
		return ""
	case factor > 0.1 && follows(factor):
		return fmt.Sprintf("they are %.2f times as large", factor)
	}
	return fmt.Sprintf("they are typically %.0f centipawns off, where the net's own are about %.0f in size", missBy(1), median(sizes))
}

// median is 0 for no values.
func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}
