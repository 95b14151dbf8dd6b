// Refusing records that have lost something which the engine's score depends on.

package labelled

import (
	"fmt"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
)

// Pack returns positions as a shard's input.
func Pack(positions []*chess.Position) recipe.Blob {
	var packed []byte
	for _, position := range positions {
		packed = records.Marlin.Spec().Append(packed, &records.Record{Position: *position})
	}
	return recipe.Inline(packed)
}

// CheckNothingLost fails if Load read Bullet records, and the engine scores a position
// differently once it has been through that format. score gives White's scores.
func CheckNothingLost(job recipe.Job, engine string, score func(positions recipe.Blob) ([]int32, error)) error {
	if job.Counted("without_castling_rights") == 0 {
		return nil
	}
	whole := probe.Sample()
	var stored []*chess.Position
	for _, position := range whole {
		var record records.Record
		data := records.Bullet.Spec().Append(nil, &records.Record{Position: *position})
		if err := (records.Chunk{Format: records.Bullet, Data: data}).Reader().Next(&record); err != nil {
			return err
		}
		stored = append(stored, &record.Position)
	}
	before, err := score(Pack(whole))
	if err != nil {
		return err
	}
	after, err := score(Pack(stored))
	if err != nil {
		return err
	}
	// Rounding toward minus infinity can make the two colours differ by one.
	const rounding = 1
	for i, position := range whole {
		if before[i] == engineio.NoEval || after[i] == engineio.NoEval {
			continue
		}
		if position.Turn() != stored[i].Turn() {
			after[i] = -after[i]
		}
		if max(before[i]-after[i], after[i]-before[i]) > rounding {
			return fmt.Errorf("the data are Bullet records, which keep no colours, castling rights or clocks, and %s's score depends on them: "+
				"it gives %s %d, and %d as such a record\nmake the data again from their games, in a format such as marlin",
				engine, position.FEN(), before[i], after[i])
		}
	}
	return nil
}
