package enginetime

// This file converts the searches of rescoring. 3151854 keyed each by a few games of a shard, and not by its positions.

import (
	"bytes"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/data/posfilter"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

const searchService = "service search"

// gamesPerSearch is as 3151854 had it.
const gamesPerSearch = 16

func (c *conversion) rescoring(s shard) error {
	var old struct{ Search *search }
	if !decode(s.Args, &old) || old.Search == nil || !c.copyAnswers(s, old.Search) {
		return nil
	}
	args := object{"Engine": old.Search.Engine, "Limit": old.Search.Limit, "ScoresOnly": true}
	if !c.first {
		return c.put(s, searchService, args)
	}
	positions := c.positionsOf(s)
	if 2*len(positions) != len(s.Out) {
		return nil
	}
	r := &c.recut
	r.args, r.shard.Uses = args, s.Uses
	r.shard.Seconds += s.Seconds
	for i := range positions {
		r.fens = append(positions[i].AppendFEN(r.fens, chess.Shredder), '\n')
		r.shard.Out = append(r.shard.Out, s.Out[2*i:][:2]...)
		// Searches have ended at these positions since 9378f52.
		if n := len(r.shard.Out) / 2; n == 4096 || n >= 256 && positions[i].Hash()%512 == 0 {
			if err := c.endSearch(); err != nil {
				return err
			}
		}
	}
	return nil
}

// A recutter gathers 3151854's scores into searches as they are cut now.
type recutter struct {
	// The shard of games in hand, the masks that its searches may have had, and the games so far.
	digest digest.Digest
	games  []byte
	masks  map[digest.Digest]gameset.Mask
	seen   map[gameset.ID]bool

	// The search in hand.
	args  object
	fens  []byte
	shard shard
}

func (c *conversion) endSearch() error {
	r := &c.recut
	if len(r.fens) == 0 {
		return nil
	}
	s := r.shard
	s.Inputs = []recipe.Blob{recipe.Inline(r.fens)}
	s.Counts = []recipe.Count{{Name: "rescored", N: int64(len(s.Out) / 2)}}
	r.fens, r.shard.Out, r.shard.Seconds = nil, nil, 0
	return c.put(s, searchService, r.args)
}

// positionsOf returns the positions that a search of 3151854's scored, or none if its games are lost.
// It reads that release's own shards of games, as the present ones differ wherever a comment is read better now.
func (c *conversion) positionsOf(s shard) (positions []chess.Position) {
	var old struct{ Pass posfilter.Pass }
	if !decode(s.Args, &old) || len(s.Inputs) != 2 {
		return nil
	}
	r := &c.recut
	if r.seen == nil {
		r.seen = map[gameset.ID]bool{}
	}
	if s.Inputs[0].Digest != r.digest {
		r.digest = s.Inputs[0].Digest
		if c.Source.Cache != nil {
			c.Source.Cache.FetchObjects(c.ctx, c.Source.Stage, []digest.Digest{r.digest})
		}
		r.games, _ = c.Source.Store.Object(r.digest, nil) // Games that are lost have no masks.
		r.masks = possibleMasks(r.games, r.seen)
	}
	mask, found := r.masks[s.Inputs[1].Digest]
	if !found {
		return nil
	}
	filter := posfilter.New(nil, old.Pass)
	_ = gameset.Decode(r.games, mask, func(g *gameset.Game) error { // possibleMasks has decoded them without error.
		if !g.Labelled {
			return nil
		}
		var leaf records.Record
		played := records.Record{Position: g.Start}
		for _, move := range g.Moves {
			played.Move, played.Result = move, records.Result(g.Result.HalfPoints())
			if admitted := filter.Admit(&played, &leaf, uint64(g.ID)); admitted != nil {
				positions = append(positions, admitted.Position)
			}
			played.Position.Play(move)
		}
		return nil
	})
	return positions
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
