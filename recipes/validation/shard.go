// The rows of a shard's candidate games.

package validation

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"

	"github.com/zeebo/xxh3"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/data/quota"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/shallowguess"
)

type args struct {
	Step shallowguess.Step
	Seed uint64
	// Rarity makes candidates of the games whose rank starts with so many zero bits.
	Rarity int
}

// An entry describes a candidate. A shard's Side is a byte for the version, and its entries.
type entry struct {
	Rank       uint64
	Index      int32
	Kind       quota.Kind
	Start, End int64 // of its rows in Out
	Rows       int64
}

const version = 1

func shard(_ context.Context, s *recipe.Shard, a args) error {
	var entries []entry
	w := shallowguess.NewWriter(s, a.Step)
	err := w.EachGame(func(g *shallowguess.Game) {
		var id [8]byte
		binary.LittleEndian.PutUint64(id[:], g.ID)
		if rank := xxh3.HashSeed(id[:], a.Seed); rank <= ^uint64(0)>>a.Rarity {
			entries = append(entries, describe(s, w, g, rank))
		}
	})
	if err == nil {
		s.Side, err = binary.Append(append(s.Side, version), binary.LittleEndian, entries)
	}
	return shallowguess.Finish(s, err)
}

// describe writes a game's rows, and says where they are.
func describe(s *recipe.Shard, w *shallowguess.Writer, g *shallowguess.Game, rank uint64) entry {
	e := entry{Rank: rank, Index: int32(g.Index), Kind: quota.Drawn, Start: int64(len(s.Out)), Rows: -s.Rows}
	w.Write(g)
	e.End, e.Rows = int64(len(s.Out)), e.Rows+s.Rows
	if g.Result == chess.Draw {
		return e
	}
	// The first labels of a long decisive game can round to a draw's.
	e.Kind = quota.Decisive
	for row := range bytes.Lines(s.Out[e.Start:]) {
		if !bytes.HasSuffix(row, []byte(",0.5\n")) {
			break
		}
		e.Start, e.Rows = e.Start+int64(len(row)), e.Rows-1
	}
	return e
}

func decodeEntries(side []byte) ([]entry, error) {
	if len(side) == 0 || side[0] != version {
		return nil, errors.New("a stored list of validation games is of another version")
	}
	entries := make([]entry, (len(side)-1)/binary.Size(entry{}))
	_, err := binary.Decode(side[1:], binary.LittleEndian, entries)
	return entries, err
}
