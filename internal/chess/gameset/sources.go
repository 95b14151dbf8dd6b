// The way back from a stored game to the file that it came from.

package gameset

import (
	"fmt"
	"io"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

// Sources says where each shard of a Set came from, in the same order.
type Sources struct {
	Version int      `json:"version"`
	Shards  []Source `json:"shards"`
}

// A Source is the origin of one shard.
type Source struct {
	File   string      `json:"file"`
	Line   int         `json:"line"` // of the shard's first line in the file
	Games  recipe.Blob `json:"games"`
	Ledger recipe.Blob `json:"ledger"`
	// Later lists the further files of a shard that holds several.
	Later []Part `json:"later,omitempty"`
}

// A Part is the file of a shard's games from one on. Line is to be added to their lines in the ledger.
type Part struct {
	Game int    `json:"game"`
	File string `json:"file"`
	Line int    `json:"line"`
}

// A Place is where a game was read, and enough of its tags to recognise it.
type Place struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	GameID string `json:"game_id"`
	White  string `json:"white"`
	Black  string `json:"black"`
	Event  string `json:"event"`
	Date   string `json:"date"`
	Result string `json:"result"`
}

// A Loader returns a stored blob's bytes, as recipe.Job.Load does.
type Loader func(recipe.Blob) ([]byte, error)

// ReadSources reads the games stage's output "sources".
func ReadSources(r io.Reader) (*Sources, error) {
	sources := new(Sources)
	return sources, decode(r, sources, &sources.Version)
}

// Locate returns the place of a game, given the index of its task in Set.Batch and its Game.Index.
func (s *Sources) Locate(load Loader, shard, game int) (Place, error) {
	if shard < 0 || shard >= len(s.Shards) {
		return Place{}, fmt.Errorf("the games have no shard %d", shard)
	}
	source := s.Shards[shard]
	ledger, err := source.loadLedger(load)
	if err != nil {
		return Place{}, err
	}
	if game < 0 || game >= ledger.Len() {
		return Place{}, fmt.Errorf("shard %d has no game %d", shard, game)
	}
	games, err := load(source.Games)
	if err != nil {
		return Place{}, err
	}
	place := Place{File: source.File, Line: source.Line + ledger.At(game).Line}
	for _, part := range source.Later {
		if part.Game <= game {
			place.File, place.Line = part.File, part.Line+ledger.At(game).Line
		}
	}
	err = Decode(games, nil, func(g *Game) error {
		if g.Index == game {
			place.GameID, place.Result = g.ID.String(), g.Result.String()
			place.White, place.Black = g.Player(chess.White), g.Player(chess.Black)
			place.Event, place.Date = g.Tags().Get("Event"), g.Tags().Get("Date")
		}
		return nil
	})
	return place, err
}

// Find returns the place of the first game with that id.
func (s *Sources) Find(load Loader, id ID) (Place, error) {
	for shard, source := range s.Shards {
		ledger, err := source.loadLedger(load)
		if err != nil {
			return Place{}, err
		}
		for game := range ledger.Len() {
			if ledger.At(game).ID == id {
				return s.Locate(load, shard, game)
			}
		}
	}
	return Place{}, fmt.Errorf("no game has the id %v", id)
}

func (s Source) loadLedger(load Loader) (Ledger, error) {
	data, err := load(s.Ledger)
	if err != nil {
		return Ledger{}, err
	}
	return ParseLedger(data)
}
