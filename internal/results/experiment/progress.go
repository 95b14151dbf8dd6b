package experiment

// This file rates an engine's commits from the matches between them.

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// A Rating is a commit's Elo above the first that is rated, with the half-width of its 95% interval.
type Rating struct {
	Engine     Engine
	Elo, Error float64
}

// A player is an engine as one match can be compared with another.
type player struct{ name, commit, changes, variant string }

func playerOf(e Engine) player { return player{e.Name, e.Commit, e.Changes, e.Variant} }

type link struct {
	candidate, baseline Engine
	elo, error          float64
}

// maxLinks bounds the fit, whose time is cubic. Older matches are left out.
const maxLinks = 300

// links returns the most exact match of each pair of players, newest first. Another of the same pair shares its games.
func links(results []Summary) []link {
	var found []link
	places := map[[2]player]int{}
	for _, s := range results {
		candidate, baseline, isMatch := s.Match()
		l := link{candidate, baseline, s.Figures["elo"], s.Figures["elo_error"]}
		pair := [2]player{playerOf(candidate), playerOf(baseline)}
		if !isMatch || l.error <= 0 || pair[0] == pair[1] {
			continue
		}
		if place, seen := places[pair]; seen && l.error < found[place].error {
			found[place] = l
		} else if !seen && len(found) < maxLinks {
			places[pair], places[[2]player{pair[1], pair[0]}] = len(found), len(found)
			found = append(found, l)
		}
	}
	return found
}

// isCommit reports whether the engine was just what a commit holds.
func (e Engine) isCommit() bool { return e.Commit != "" && e.Changes == "" && e.Variant == "" }

// connected lists the engines that a chain of matches leads to from the first.
func connected(first Engine, all []link) []Engine {
	engines, seen := []Engine{first}, map[player]bool{playerOf(first): true}
	for i := 0; i < len(engines); i++ {
		for _, l := range all {
			for _, pair := range [][2]Engine{{l.candidate, l.baseline}, {l.baseline, l.candidate}} {
				if playerOf(pair[0]) == playerOf(engines[i]) && !seen[playerOf(pair[1])] {
					seen[playerOf(pair[1])] = true
					engines = append(engines, pair[1])
				}
			}
		}
	}
	return engines
}

// Progress rates the commits of the engine that was tested last, oldest first, by weighted least squares over every match
// that links them. results are newest first. It is nil unless matches link two commits.
func Progress(results []Summary) []Rating {
	all, tried := links(results), map[player]bool{}
	for _, l := range all {
		for _, newest := range []Engine{l.candidate, l.baseline} {
			if !newest.isCommit() || tried[playerOf(newest)] {
				continue
			}
			var commits, others []Engine
			for _, e := range connected(newest, all) {
				tried[playerOf(e)] = true
				if e.isCommit() && e.Name == newest.Name {
					commits = append(commits, e)
				} else {
					others = append(others, e)
				}
			}
			if len(commits) > 1 {
				// Within one second, the order in which they were tested is the best guess.
				slices.Reverse(commits)
				slices.SortStableFunc(commits, func(a, b Engine) int { return cmp.Compare(a.Committed.Unix(), b.Committed.Unix()) })
				return fit(append(commits, others...), all)[:len(commits)]
			}
		}
	}
	return nil
}

// fit rates connected engines, with the first at 0.
func fit(engines []Engine, all []link) []Rating {
	places := map[player]int{}
	for i, e := range engines {
		places[playerOf(e)] = i
	}
	// The first engine has no unknown, so engine i has row i-1.
	precision, evidence := mat.NewSymDense(len(engines)-1, nil), mat.NewVecDense(len(engines)-1, nil)
	for _, l := range all {
		a, linked := places[playerOf(l.candidate)]
		if !linked {
			continue
		}
		b, weight := places[playerOf(l.baseline)], 1/(l.error*l.error)
		for row, sign := range map[int]float64{a - 1: 1, b - 1: -1} {
			if row >= 0 {
				precision.SetSym(row, row, precision.At(row, row)+weight)
				evidence.SetVec(row, evidence.AtVec(row)+sign*weight*l.elo)
			}
		}
		if a > 0 && b > 0 {
			precision.SetSym(a-1, b-1, precision.At(a-1, b-1)-weight)
		}
	}
	ratings := make([]Rating, len(engines))
	var covariance mat.Dense
	err := covariance.Inverse(precision)
	for i, e := range engines {
		ratings[i].Engine = e
		if i > 0 && err == nil {
			ratings[i].Elo, ratings[i].Error = mat.Dot(covariance.RowView(i-1), evidence), math.Sqrt(covariance.At(i-1, i-1))
		}
	}
	return ratings
}
