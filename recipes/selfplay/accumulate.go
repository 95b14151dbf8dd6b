package selfplay

// This file finds the games of the last build that stay, whichever engine played them.

import (
	"bytes"
	"encoding/json"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/play"
)

type earlierShard struct {
	stored recipe.StoredShard
	games  int
	// name is what its engine was called.
	name string
}

// earlierShards returns, by their first games' numbers, the last build's shards that differ from today's in nothing but the engine.
func earlierShards(shared task, last []recipe.StoredShard, book play.Book) map[int]earlierShard {
	earlier := map[int]earlierShard{}
	for _, stored := range last {
		var old task
		if json.Unmarshal(stored.Args, &old) != nil || old.First < 1 {
			continue
		}
		now := shared.covering(book, old.First-1, len(old.Lines))
		now.Engine, now.Affinity, now.MayForfeit = old.Engine, old.Affinity, old.MayForfeit
		was, _ := json.Marshal(old) // Both are of a type that has just been read.
		if is, _ := json.Marshal(now); bytes.Equal(was, is) {
			earlier[old.First] = earlierShard{stored, len(old.Lines), old.Engine.Name}
		}
	}
	return earlier
}

// gamesIn counts the games of a build's shards.
func gamesIn(last []recipe.StoredShard) int {
	var final task
	if len(last) == 0 || json.Unmarshal(last[len(last)-1].Args, &final) != nil {
		return 0
	}
	return final.First - 1 + len(final.Lines)
}
