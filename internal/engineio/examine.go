// Finding out what an engine can do.

package engineio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// An Ability is something that stages may ask of an engine.
type Ability struct {
	Name string `json:"name"`
	Has  bool   `json:"has"`
	// Detail says what the engine gave, or why that is of no use.
	Detail string `json:"detail,omitempty"`
	// Broken means that the engine does not just lack it, but crashes or gives nonsense.
	Broken bool `json:"broken,omitempty"`
	// Stops means that the engine ended when it was asked, as some do at any unknown command.
	Stops bool `json:"stops,omitempty"`
	// Columns are all the names in a dump.
	Columns []string `json:"columns,omitempty"`
}

// The names of the abilities that are not kinds of limit.
const (
	AbilityChess960 = "chess960"
	AbilityEval     = "eval"
	AbilityDump     = "dump"
	AbilityForgets  = "forgets"
	AbilityScores   = "scores"
	AbilityTune     = "tune"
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
		stops := err != nil && s.crash != nil
		abilities = append(abilities, Ability{Name: name, Has: err == nil, Detail: detail, Stops: stops, Broken: stops && bySignal(s.crash)})
		s.crash = nil
	}
	s.crash = nil // It may have died on the first protocol that was tried.
	var obeyed Limit
	for _, kind := range []string{"nodes", "depth", "movetime"} {
		add(kind, "", s.CheckLimit(ctx, trials[kind]))
		if s.obeys[kind] {
			obeyed = cmp.Or(obeyed, trials[kind])
		}
	}
	abilities = append(abilities, s.describeMemory(ctx), Ability{Name: AbilityChess960, Has: about.Chess960})
	s.crash = nil
	detail, err := s.describeEval(ctx)
	add(AbilityEval, detail, err)
	columns, detail, err := s.describeDump(ctx)
	add(AbilityDump, detail, err)
	abilities[len(abilities)-1].Columns = columns
	if obeyed != (Limit{}) {
		abilities = append(abilities, s.describeScores(ctx, obeyed))
	}
	detail, err = s.describeTuning(ctx)
	s.crash = nil // Any crash has been reported above.
	add(AbilityTune, detail, err)
	return about, abilities, ctx.Err()
}

// bySignal also accepts a shell's report of a signal, and Windows' of an exception.
func bySignal(status error) bool {
	exit, ok := errors.AsType[*exec.ExitError](status)
	return ok && (exit.ExitCode() < 0 || exit.ExitCode() > 128 && exit.ExitCode() != 255)
}

func (s *Session) describeMemory(ctx context.Context) Ability {
	found := s.testMemory(ctx) // The trials of the limits have reported any trouble.
	return Ability{Name: AbilityForgets, Has: found == forgets, Detail: map[memory]string{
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

func (s *Session) describeDump(ctx context.Context) (columns []string, detail string, _ error) {
	dumps, err := s.Dumps(ctx, []King{{Position: *trialPosition(), Side: chess.White}})
	if err != nil {
		return nil, "", err
	}
	names := dumps[0].Names
	if len(names) == 0 {
		return nil, "", fmt.Errorf("its reply to `%s` holds no number", s.dump.script.command())
	}
	const shown = 5
	listed := strings.Join(names[:min(len(names), shown)], ", ")
	if len(names) > shown {
		listed += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	return names, fmt.Sprintf("`%s` gives %s", s.dump.script.command(), listed), nil
}
