// Finding out what an engine can do.

package engineio

import (
	"context"
	"fmt"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// An Ability is something that stages may ask of an engine.
type Ability struct {
	Name string `json:"name"`
	Has  bool   `json:"has"`
	// Detail says what the engine gave, or why that is of no use.
	Detail string `json:"detail,omitempty"`
}

// The names of the abilities that are not kinds of limit.
const (
	AbilityChess960 = "chess960"
	AbilityEval     = "eval"
	AbilityDump     = "dump"
	AbilityForgets  = "forgets"
)

// Examine tries each kind of limit, the static score and the dump. Its error is
// for an engine that does not start.
func (s *Session) Examine(ctx context.Context) (About, []Ability, error) {
	about, err := s.About(ctx)
	if err != nil {
		return about, nil, err
	}
	var abilities []Ability
	add := func(name, detail string, err error) {
		if err != nil {
			detail, _, _ = strings.Cut(strings.TrimPrefix(err.Error(), "engine "+s.settings.Name+": "), "\n")
		}
		abilities = append(abilities, Ability{name, err == nil, detail})
	}
	for _, kind := range []string{"nodes", "depth", "movetime"} {
		add(kind, "", s.CheckLimit(ctx, trials[kind]))
	}
	abilities = append(abilities, s.describeMemory(ctx), Ability{Name: AbilityChess960, Has: about.Chess960})
	detail, err := s.describeEval(ctx)
	add(AbilityEval, detail, err)
	detail, err = s.describeDump(ctx)
	add(AbilityDump, detail, err)
	return about, abilities, ctx.Err()
}

func (s *Session) describeMemory(ctx context.Context) Ability {
	found, _ := s.testMemory(ctx) // The trials of the limits have reported any trouble.
	return Ability{AbilityForgets, found == forgets, map[memory]string{
		untested:  "not tested, which needs a search by depth or nodes on one thread",
		remembers: "its answers depend on earlier searches, so it gets a new process for each game or position",
		varies:    "it answers the same search differently each time, so its results are marked as not repeatable",
	}[found]}
}

func (s *Session) describeEval(ctx context.Context) (string, error) {
	approximates, err := s.Approximates(ctx)
	if err == nil {
		err = s.score.check(ctx)
	}
	switch {
	case err != nil:
		return "", err
	case approximates:
		return fmt.Sprintf("`%s`, with a search of depth 1 for the quiescence score", s.score.script.command()), nil
	}
	return fmt.Sprintf("`%s`", s.score.script.command()), nil
}

func (s *Session) describeDump(ctx context.Context) (string, error) {
	dumps, err := s.Dumps(ctx, []King{{Position: *trialPosition(), Side: chess.White}})
	if err != nil {
		return "", err
	}
	names := dumps[0].Names
	if len(names) == 0 {
		return "", fmt.Errorf("its reply to `%s` holds no number", s.dump.script.command())
	}
	const shown = 5
	listed := strings.Join(names[:min(len(names), shown)], ", ")
	if len(names) > shown {
		listed += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	return fmt.Sprintf("`%s` gives %s", s.dump.script.command(), listed), nil
}
