// Choosing a limit for an engine that may ignore some kinds.

package engineio

import (
	"cmp"
	"context"
)

// ObeyedLimit returns a limit that the engine obeys, at which a search takes about so many nodes.
// A depth is the second choice, and a time the last, since searches by time cannot be repeated.
func (s *Session) ObeyedLimit(ctx context.Context, nodes int64) (Limit, error) {
	if _, err := s.About(ctx); err != nil {
		return Limit{}, err
	}
	byNodes := Limit{Nodes: nodes}
	refusal := s.CheckLimit(ctx, byNodes)
	switch {
	case refusal == nil:
		return byNodes, nil
	case s.CheckLimit(ctx, trials["depth"]) == nil:
		return s.depthNear(ctx, nodes)
	case s.CheckLimit(ctx, trials["movetime"]) == nil:
		return trials["movetime"], nil
	}
	return Limit{}, cmp.Or(s.neverAnswers(), refusal)
}

// depthNear returns the first depth that takes at least half of the nodes, or the trial's if the engine counts none.
func (s *Session) depthNear(ctx context.Context, nodes int64) (Limit, error) {
	const deepest = 8
	for depth := 2; depth < deepest; depth++ {
		limit := Limit{Depth: depth}
		result, err := s.Analyse(ctx, trialPosition(), limit)
		if err != nil || 2*result.Nodes >= nodes || result.Nodes == 0 && limit == trials["depth"] {
			return limit, err
		}
	}
	return Limit{Depth: deepest}, nil
}
