package bisection

// This file keeps a probability for each account of the loss, and chooses the match that tells most.

import (
	"math"
	"slices"

	"github.com/kingmaker/kingmaker/internal/results/elo"
)

const (
	// Sure is the probability at which the search ends. It is well above 95%, since a search can also go wrong by finding no loss.
	Sure         = 0.99
	sureOfNoLoss = 0.995
	// sureOfSpread is lower, since that verdict blames nobody.
	sureOfSpread = 0.9

	// These are the chances, before any game, that nothing was lost and that the loss is spread over several builds.
	priorNoLoss, priorSpread = 0.3, 0.1
)

// losses are the sizes of loss that are considered, in Elo, and lossPriors how likely each is taken to be. Small losses
// are the usual ones, and with less weight a lucky start would pass for proof that there is none.
var (
	losses     = []float64{20, 27, 36, 48, 65, 90, 125, 175, 250, 360, 520, 800}
	lossPriors = []float64{.25, .22, .16, .11, .08, .05, .04, .03, .02, .02, .01, .01}
)

// A Span is two builds, by their places from the good one, which is 0.
type Span struct{ Older, Newer int }

// An account says that each build after Older, up to Newer, lost an equal share of some Elo.
type account struct {
	Span
	logPrior float64
	// logLikelihoods has one for each of losses.
	logLikelihoods []float64
	probability    float64
}

// share returns how much of the loss lies between two builds.
func (a *account) share(s Span) float64 {
	return float64(max(0, min(a.Newer, s.Newer)-max(a.Older, s.Older))) / float64(a.Newer-a.Older)
}

// A Search looks for the build that lost Elo.
type Search struct {
	last int // the place of the bad build
	// accounts starts with those that blame one build: the first blames build 1.
	accounts []*account
	noLoss   float64
	// played holds the newer build's pairs against the older.
	played map[Span]elo.Pairs
}

// NewSearch starts a search among so many builds, the good and the bad one included.
func NewSearch(builds int) *Search {
	s := &Search{last: builds - 1, played: map[Span]elo.Pairs{}}
	add := func(spans []Span, prior float64) {
		for _, span := range spans {
			s.accounts = append(s.accounts, &account{Span: span, logPrior: math.Log(prior / float64(len(spans))), logLikelihoods: make([]float64, len(losses))})
		}
	}
	var single []Span
	for build := 1; build <= s.last; build++ {
		single = append(single, Span{build - 1, build})
	}
	add(single, 1-priorNoLoss-priorSpread)
	// Spread losses are those over the whole, and over stretches of a half, a quarter and so on, which overlap.
	const narrowest = 4
	prior := priorSpread
	for width := s.last; width >= narrowest || width == s.last && width > 1; width /= 2 {
		var stretches []Span
		for older := 0; older+width < s.last; older += width / 2 {
			stretches = append(stretches, Span{older, older + width})
		}
		prior /= 2
		add(append(stretches, Span{s.last - width, s.last}), prior)
	}
	s.weigh()
	return s
}

// Add takes in more pairs of the newer build against the older.
func (s *Search) Add(span Span, pairs elo.Pairs) {
	before := s.played[span]
	for i := range pairs {
		pairs[i] += before[i]
	}
	s.played[span] = pairs
	was, is := evidenceOf(before), evidenceOf(pairs)
	for _, a := range s.accounts {
		if share := a.share(span); share > 0 {
			for i, loss := range losses {
				deficit := deficitOf(share * loss)
				a.logLikelihoods[i] += is.favours(deficit) - was.favours(deficit)
			}
		}
	}
	s.weigh()
}

// deficitOf returns by how much a loss of Elo lowers the score.
func deficitOf(loss float64) float64 { return 0.5 - 1/(1+math.Exp(loss*math.Ln10/400)) }

// An evidence is a match's number of pairs, and the sum of how far each fell below a half, both over a pair's variance.
type evidence struct{ pairs, deficit float64 }

// favours returns the log of how much likelier the match is with that deficit than with none, by the normal approximation.
func (e evidence) favours(deficit float64) float64 {
	return e.deficit*deficit - e.pairs*deficit*deficit/2
}

func evidenceOf(pairs elo.Pairs) evidence {
	// Each match has its own variance, since two builds that search alike have none. It starts from a usual one.
	const usualVariance, usualWeight = 0.08, 8
	deficit, squares := 0.0, usualVariance*usualWeight
	for halves, count := range pairs {
		below := 0.5 - float64(halves)/4
		deficit += float64(count) * below
		squares += float64(count) * below * below
	}
	n := float64(pairs.Total())
	variance := (squares - deficit*deficit/(n+usualWeight)) / (n + usualWeight)
	return evidence{n / variance, deficit / variance}
}

// weigh turns the likelihoods into probabilities.
func (s *Search) weigh() {
	highest := 0.0
	for _, a := range s.accounts {
		highest = max(highest, slices.Max(a.logLikelihoods))
	}
	s.noLoss = priorNoLoss * math.Exp(-highest)
	total := s.noLoss
	for _, a := range s.accounts {
		a.probability = 0
		for i, logLikelihood := range a.logLikelihoods {
			a.probability += lossPriors[i] * math.Exp(a.logPrior+logLikelihood-highest)
		}
		total += a.probability
	}
	// Rounding drops the digits in which kinds of CPU differ, so that all choose the same matches.
	rounded := func(weight float64) float64 { return math.Round(weight/total*1e9) / 1e9 }
	s.noLoss = rounded(s.noLoss)
	for _, a := range s.accounts {
		a.probability = rounded(a.probability)
	}
}

// Probability returns the chance that a build, from 1, lost the Elo by itself.
func (s *Search) Probability(build int) float64 { return s.accounts[build-1].probability }

// Likeliest returns the build with the highest Probability.
func (s *Search) Likeliest() int { return likeliest(s.accounts[:s.last]).Newer }

func likeliest(accounts []*account) *account {
	best := accounts[0]
	for _, a := range accounts {
		if a.probability > best.probability {
			best = a
		}
	}
	return best
}

// Worse returns the chance that the bad build is weaker than the good one.
func (s *Search) Worse() float64 { return 1 - s.noLoss }

// Spread returns the chance that several builds share the loss, and the likeliest stretch of them.
func (s *Search) Spread() (probability float64, stretch Span) {
	spread := s.accounts[s.last:]
	if len(spread) == 0 {
		return 0, Span{0, s.last}
	}
	for _, a := range spread {
		probability += a.probability
	}
	return probability, likeliest(spread).Span
}

// Played returns the pairs of the newer build against the older.
func (s *Search) Played(span Span) elo.Pairs { return s.played[span] }

// Verdict says where the search stands.
func (s *Search) Verdict() Verdict {
	build := s.Likeliest()
	spread, _ := s.Spread()
	switch {
	case s.Probability(build) >= Sure && s.trailsItsParent(build):
		return Found
	case s.noLoss >= sureOfNoLoss:
		return NotWorse
	case spread >= sureOfSpread:
		return SpreadOut
	}
	return Undecided
}

// trailsItsParent asks for direct evidence. The accounts leave gains out, and a real history has them, so that they can point at a harmless build.
func (s *Search) trailsItsParent(build int) bool {
	const leastEvidence = 1
	direct := evidenceOf(s.played[Span{build - 1, build}])
	return slices.ContainsFunc(losses, func(loss float64) bool { return direct.favours(deficitOf(loss)) >= leastEvidence })
}

// Next returns the match on whose result the accounts disagree most.
func (s *Search) Next() Span {
	if build := s.Likeliest(); s.Probability(build) >= 0.5 {
		return Span{build - 1, build}
	}
	best, most := Span{0, s.last}, -1.0
	ends := s.landmarks()
	likely := slices.DeleteFunc(slices.Clone(s.accounts), func(a *account) bool { return a.probability < 1e-5 })
	for i, older := range ends {
		for _, newer := range ends[i+1:] {
			span, mean, meanSquare := Span{older, newer}, 0.0, 0.0
			for _, a := range likely {
				share := a.share(span)
				mean += a.probability * share
				meanSquare += a.probability * share * share
			}
			if variance := math.Round((meanSquare-mean*mean)*1e9) / 1e9; variance > most {
				best, most = span, variance
			}
		}
	}
	return best
}

// landmarks returns the builds that are worth playing: those that cut the likely places of the loss into a few equal parts.
func (s *Search) landmarks() []int {
	const parts = 8
	total := 0.0
	for build := 1; build <= s.last; build++ {
		total += s.Probability(build)
	}
	builds, sum := []int{0, s.last}, 0.0
	for build := 1; build <= s.last && total > 0; build++ {
		before := sum
		sum += s.Probability(build)
		if math.Floor(sum/total*parts+0.5) > math.Floor(before/total*parts+0.5) {
			builds = append(builds, build-1, build)
		}
	}
	slices.Sort(builds)
	return slices.Compact(builds)
}
