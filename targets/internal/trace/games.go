package trace

// This file finds a row's game in a stored set of games.

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/manifest"
)

// games is a set of games with the way back to its files.
type games struct {
	link    *manifest.Link
	set     gameset.Set
	sources *gameset.Sources
}

func gamesInput(l *manifest.Link) int {
	return slices.IndexFunc(l.Inputs, func(in manifest.Input) bool { return in.Role == gameset.Role && in.Stage != "" })
}

// gamesReader returns the nearest link, from l back, that read a set of games, or nil.
func gamesReader(l *manifest.Link) *manifest.Link {
	if gamesInput(l) >= 0 {
		return l
	}
	for i, maker := range l.Makers {
		if maker == nil || maker.Engine != nil {
			continue // An engine may hold a net that was trained on other games.
		}
		if _, made := maker.Made(l.Inputs[i]); made {
			if reader := gamesReader(maker); reader != nil {
				return reader
			}
		}
	}
	return nil
}

func (t *Tracer) gamesOf(reader *manifest.Link) (*games, error) {
	if g := t.sets[reader]; g != nil {
		return g, nil
	}
	link, err := t.Chain.Maker(reader, gamesInput(reader))
	if err != nil {
		return nil, artifacts.ErrNotStored
	}
	g := &games{link: link}
	index, err := t.Workspace.ReadStored(link.Manifest, gameset.IndexOutput)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(index, &g.set); err != nil {
		return nil, err
	}
	sources, err := t.Workspace.ReadStored(link.Manifest, gameset.SourcesOutput)
	if err != nil {
		return nil, err
	}
	g.sources, err = gameset.ReadSources(bytes.NewReader(sources))
	if err == nil {
		t.sets[reader] = g
	}
	return g, err
}

func (t *Tracer) load(blob recipe.Blob) ([]byte, error) { return t.Workspace.ReadObject(blob.Digest) }

// byID serves the rows that name their game.
func (t *Tracer) byID(reader *manifest.Link, id gameset.ID, ply int) (*Origin, error) {
	g, err := t.gamesOf(reader)
	if err != nil {
		return nil, err
	}
	place, err := g.sources.Find(t.load, id)
	return &Origin{Place: place, Ply: &ply, games: g.link}, err
}

// byShard does the row's shard again, and listens to where each row comes from.
func (t *Tracer) byShard(ctx context.Context, d *dataset, number int64, text []byte) (*Origin, error) {
	g, err := t.gamesOf(d.link)
	if err == nil && d.replayer == nil {
		d.replayer, err = t.Workspace.NewReplayer(d.link.Manifest, d.output)
	}
	if err != nil {
		return nil, err
	}
	row, err := d.replayer.Find(ctx, number, text)
	if err != nil {
		return nil, err
	}
	for shard, stored := range g.set.Shards {
		inputs := stored.Task(nil).Inputs
		if row == nil || len(row.Inputs) < len(inputs) ||
			!slices.EqualFunc(inputs, row.Inputs[:len(inputs)], func(a, b recipe.Blob) bool { return a.Digest == b.Digest }) {
			continue
		}
		copy(row.Inputs, inputs)
		game, ply, known, err := d.replayer.Replay(ctx, row)
		if err != nil {
			return nil, err
		} else if known {
			place, err := g.sources.Locate(t.load, shard, game)
			return &Origin{Place: place, Ply: &ply, games: g.link}, err
		}
	}
	return nil, fmt.Errorf("%w: %s did not make it from one game", ErrNoTrail, d.link.Stage)
}
