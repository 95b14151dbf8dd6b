// Package selfplay has an engine play itself, and writes the games as PGN or as training records.
// Game n depends only on the seed, n, the settings and the engine.
package selfplay

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/play"
	"github.com/kingmaker/kingmaker/recipes/internal/tablebase"
)

// Params are the settings of self-play.
type Params struct {
	Seed            uint64            `from:"seed"`
	Engine          engineio.Settings `from:"engine"`
	Games           int               `key:"games" default:"200" min:"1" help:"How many games to play. Raising it plays only the new ones."`
	Limit           engineio.Limit    `key:",inline"`
	Openings        string            `key:"openings" default:"standard" oneof:"standard chess960 dfrc genfens" help:"The start positions, when there is no book; genfens has the engine make whole openings."`
	Plies           plyCounts         `key:"random_plies" default:"8" min:"0" max:"200" help:"How many random legal moves follow the start position or the book's line; games take a list such as [8, 9] in turn."`
	MaxOpeningScore int               `key:"max_opening_score" min:"0" help:"Draw another opening if the engine sees a lead of more centipawns; 0 takes any."`
	Temperature     play.Temperature  `key:",inline"`
	Adjudication    play.Adjudication `key:",inline"`
	Details         play.Details      `key:",inline"`
	Affinity        play.Affinity     `key:",inline"`
	Accumulate      bool              `key:"accumulate" help:"Keep the games already played when the engine changes; the present engine plays only those that raising games adds."`
	MaxForfeits     float64           `key:"max_forfeits" min:"0" max:"1" help:"The share of games that may end in a crash or an illegal move, and so label nothing. At 0 the first fails the stage."`
	// Format is one that stores whole games. It is PGN if empty.
	Format records.Format
}

// Recipe reads the engine's files and the optional inputs "book" and "syzygy", and writes the output "games".
var Recipe = recipe.Sharded("selfplay", run, playGames).Having(recipe.Traits{Remake: recipe.FromShards})

func (p Params) openings() play.Openings {
	o := play.Openings{Variant: p.Openings, MaxScore: p.MaxOpeningScore}
	if len(p.Plies) > 0 && p.Openings != genfens {
		o.RandomPlies = slices.Max(p.Plies)
	}
	return o
}

// Check refuses settings that contradict each other, or the use of a book.
func (p Params) Check(hasBook bool) error {
	if p.Openings == genfens && p.MaxOpeningScore > 0 {
		return errors.New(`max_opening_score cannot go with openings = "genfens", where the engine chooses`)
	}
	return p.openings().Check(hasBook)
}

// A task is some games in a row. It leaves out how many there are in all.
type task struct {
	Seed     uint64
	Engine   engineio.Settings
	Limit    engineio.Limit
	Openings play.Openings
	Rules    play.Rules
	Affinity play.Affinity `hash:"-"`
	// MayForfeit is in no key, since the referee can tell which stored games it bears on.
	MayForfeit bool           `json:",omitempty" hash:"-"`
	First      int            // the number of the first game, from 1
	Lines      []play.Opening // for each game, the book's line or nothing
	Plies      []int          `json:",omitempty"` // the random plies that games take in turn, if there are several
}

// gamesPerShard is one for small sets, so that raising the count replays nothing.
// Large sets would fill the store with tiny files that way, and get shards of at
// most a hundredth of the games before them.
func gamesPerShard(played int) int {
	switch {
	case played < 1000:
		return 1
	case played < 10_000:
		return 10
	default:
		return 50
	}
}

func run(ctx context.Context, job recipe.Job, p Params) error {
	for _, name := range []string{"games", "white_wins", "draws", "black_wins", "plies"} {
		job.Count(name, 0)
	}
	shared := task{
		Seed:       p.Seed,
		Engine:     p.Engine,
		Limit:      p.Limit,
		Affinity:   p.Affinity,
		MayForfeit: p.MaxForfeits > 0,
		Openings:   p.openings(),
		// Nobody is wronged by a slow move here, and a loss on time would be a false label.
		Rules: play.Rules{Adjudication: p.Adjudication, Temperature: p.Temperature, Details: p.Details, TimeMargin: math.MaxInt64},
	}
	p.Details.Note(job)
	var last []recipe.StoredShard
	if p.Accumulate {
		var err error
		last, err = job.Kept().LastShards()
		if err != nil {
			return err
		}
	}
	if len(p.Plies) > 1 && p.Openings != genfens {
		shared.Plies = p.Plies
	}
	book, uses, err := p.readBook(job, max(p.Games, gamesIn(last)))
	if err = errors.Join(err, tablebase.Check(job)); err != nil {
		return err
	}
	varies := p.Engine.NoteUnrepeatable(job, p.Limit) || p.Temperature.Plies > 0 || p.Openings == genfens
	if variety := shared.Openings.Variety(book); !varies && variety < p.Games {
		job.Warn("there are only about %d openings for %d games, so games will repeat: raise random_plies or temperature_plies", variety, p.Games)
	}
	w := writer{job: job, params: p, earlier: earlierShards(shared, last, book)}
	if w.out, err = job.Create("games"); err != nil {
		return err
	}
	if p.Format.Spec().Readable() {
		w.records = newRecordWriter(job, w.out, p.Format)
	}
	tables, err := tablebase.Load(job)
	if err != nil {
		return err
	}
	defer func() { _ = tables.Close() }() // They were only read.
	stands := func(stored recipe.Result) bool {
		t := stored.Task.Args.(task)
		t.Rules.Tables = tables
		transcript, err := job.Load(stored.Out)
		return err == nil && !slices.Contains(t.standingGames(transcript), nil)
	}
	batch := recipe.Batch{
		Tasks: shared.tasks(book, p.Games, w.earlier), Unit: "games", Total: int64(p.Games),
		EngineTime: &recipe.EngineTime{Version: engineio.DialogueVersion, Stands: stands},
	}
	p.Engine.RunIn(&batch, job.Jobs(), p.Limit)
	batch.Uses = tablebase.Uses(job, append(batch.Uses, uses...)...)
	if err := job.Map(ctx, batch, w.add); err != nil {
		return err
	}
	if w.mixed {
		job.NotRepeatable("it keeps games that an earlier engine played")
	}
	if w.records != nil {
		return w.records.finish()
	}
	return nil
}

// readBook returns the book's lines or, where the engine is to read the book itself, the role that the shards use.
func (p Params) readBook(job recipe.Job, lines int) (book play.Book, uses []string, err error) {
	switch files := len(job.Inputs("book")); {
	case p.Openings != genfens || files == 0:
		book, err = play.ReadBook(job, p.Seed, lines)
		return book, nil, err
	case files > 1:
		return nil, nil, fmt.Errorf("genfens takes a book of one EPD file, and this one has %d files", files)
	}
	return nil, []string{"book"}, nil
}

// covering returns the task of so many games, after those played.
func (t task) covering(book play.Book, played, games int) task {
	t.First, t.Lines = played+1, make([]play.Opening, games)
	for i := range t.Lines {
		t.Lines[i] = book.Line(played + i)
	}
	return t
}

// tasks goes on past the games wanted for as long as there are earlier ones, so that lowering the count loses none.
func (t task) tasks(book play.Book, games int, earlier map[int]earlierShard) iter.Seq2[recipe.Task, error] {
	return func(yield func(recipe.Task, error) bool) {
		for played := 0; ; {
			size := gamesPerShard(played)
			size = min(size-played%size, games-played)
			old, kept := earlier[played+1]
			if kept {
				size = old.games
			}
			if size <= 0 || !yield(recipe.Task{Args: t.covering(book, played, size), Weight: int64(max(min(size, games-played), 0)), Reuse: old.stored.Key}, nil) {
				return
			}
			played += size
		}
	}
}

// standingGames returns the task's stored games, with nil for each that would now go otherwise.
func (t task) standingGames(transcript []byte) []*play.Game {
	standing := make([]*play.Game, len(t.Lines))
	games, err := play.ReadTranscript(transcript)
	if err != nil || len(games) != len(standing) {
		return standing
	}
	side := play.Side{Engine: t.Engine, Limit: t.Limit}
	for i, game := range games {
		number, line := t.First+i, t.Lines[i]
		if t.Openings.Variant == genfens {
			line = play.Opening{FEN: game.Opening().FEN} // It is one of the engine's answers.
		}
		game.Seat(side, side)
		if (t.MayForfeit || !game.End.IsForfeit()) && game.Stands(t.openingsOf(number), line, t.random(number), t.Rules) {
			standing[i] = game
		}
	}
	return standing
}

// openingsOf says how the game of that number makes its opening.
func (t task) openingsOf(number int) play.Openings {
	if len(t.Plies) > 0 {
		t.Openings.RandomPlies = t.Plies[(number-1)%len(t.Plies)]
	}
	return t.Openings
}

func (t task) random(number int) *rand.Rand { return play.Random("selfplay", t.Seed, number) }

func playGames(ctx context.Context, s *recipe.Shard, t task) error {
	session, err := engineio.Open(s, t.Engine)
	if err != nil {
		return err
	}
	if t.Rules.Tables, err = tablebase.Open(s); err != nil {
		return err
	}
	session.KeepOn(t.Affinity.Cores(s, play.Side{Engine: t.Engine, Limit: t.Limit}))
	player := play.Player{Engine: session, Limit: t.Limit}
	for i, kept := range t.standingGames(s.Refused) {
		if kept != nil {
			s.Out = kept.AppendTranscript(s.Out)
			continue
		}
		number, line := t.First+i, t.Lines[i]
		if t.Openings.Variant == genfens {
			if line, err = generated(ctx, s, session, t.Seed, number); err != nil {
				return err
			}
		}
		game, err := t.play(ctx, player, number, line)
		if engineio.IsFault(err) {
			// A forfeit would teach a false result, so the game starts again in a new process.
			game, err = t.play(ctx, player, number, line)
			if t.keeps(game) {
				err = nil
			} else if engineio.IsFault(err) {
				return fmt.Errorf("game %d failed twice: %w", number, err)
			}
		}
		if err != nil {
			return err
		}
		s.Out = game.AppendTranscript(s.Out)
	}
	return nil
}

// play returns a forfeited game together with its fault.
func (t task) play(ctx context.Context, player play.Player, number int, line play.Opening) (*play.Game, error) {
	random := t.random(number)
	opening, err := t.openingsOf(number).Draw(ctx, line, random, player)
	if err != nil {
		return nil, err
	}
	game, err := play.Play(ctx, player, player, opening, t.Rules, random)
	if err != nil {
		return nil, err
	}
	if game.Fault != nil {
		return game, fmt.Errorf("engine %s, %w", t.Engine.Name, game.Fault)
	}
	return game, nil
}

// keeps reports whether a game that failed twice is stored all the same. A time-out or a kill may be the machine's doing.
func (t task) keeps(game *play.Game) bool {
	return t.MayForfeit && game != nil && game.End != play.Timeout && !errors.Is(game.Fault, engineio.ErrKilled)
}
