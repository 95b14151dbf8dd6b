// This file takes over the first release's searches, each of which was keyed by a few games of a shard.

package positions

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/recipes/internal/relabel"
)

// gamesPerSearch is as that release had it.
const gamesPerSearch = 16

// upgrade reads that release's own shards of games. The present ones differ wherever a comment is read better now.
func upgrade(job recipe.Job, first recipe.FirstRelease) error {
	adopter, seen := relabel.Adopter{First: first}, map[gameset.ID]bool{}
	var (
		games recipe.Blob
		masks map[digest.Digest]gameset.Mask
	)
	for _, old := range first.Shards() {
		var a args
		if json.Unmarshal(old.Args, &a) != nil || a.Search == nil || len(old.Inputs) != 2 {
			continue
		}
		if old.Inputs[0].Digest != games.Digest {
			games = old.Inputs[0]
			games.Data, _ = job.Load(games) // Games that are lost have no masks.
			masks = possibleMasks(games.Data, seen)
		}
		mask, found := masks[old.Inputs[1].Digest]
		made, err := old.Load(job)
		if !found || err != nil {
			continue // It is searched again.
		}
		var positions []chess.Position
		err = eachAdmitted(games.Data, mask, a.Pass, func(p *chess.Position, _ int64) bool {
			positions = append(positions, *p)
			return true
		})
		adopter.Args = (args{Search: a.Search})
		if err == nil {
			err = adopter.Add(positions, made.Out)
		}
		if err != nil {
			return err
		}
	}
	return adopter.Flush()
}

// possibleMasks returns the masks that searches of a shard may have had, with duplicates dropped or
// kept, by the digests that alone were stored. seen holds the games so far, and is added to.
func possibleMasks(games []byte, seen map[gameset.ID]bool) map[digest.Digest]gameset.Mask {
	var all, unique gameset.Shard
	err := gameset.Decode(games, nil, func(g *gameset.Game) error {
		all.Games++
		if seen[g.ID] {
			unique.Duplicates.Add(g.Index)
		} else {
			seen[g.ID] = true
			unique.Games++
		}
		return nil
	})
	masks := map[digest.Digest]gameset.Mask{}
	for _, whole := range []gameset.Shard{all, unique} {
		if err != nil || whole.Games == 0 {
			continue
		}
		for _, piece := range pieces(whole) {
			masks[piece.Task(nil).Inputs[1].Digest] = piece.Duplicates
		}
	}
	return masks
}

// pieces cuts a shard into runs of games, each of which masks all the others.
func pieces(whole gameset.Shard) (all []gameset.Shard) {
	var kept []int
	for game := 0; int64(len(kept)) < whole.Games; game++ {
		if !whole.Duplicates.Has(game) {
			kept = append(kept, game)
		}
	}
	size := max(kept[len(kept)-1]/8+1, len(whole.Duplicates))
	for run := range slices.Chunk(kept, gamesPerSearch) {
		others := bytes.Repeat([]byte{0xff}, size)
		for _, game := range run {
			others[game/8] &^= 1 << (game % 8)
		}
		all = append(all, gameset.Shard{Blob: whole.Blob, Duplicates: others, Games: int64(len(run))})
	}
	return all
}
