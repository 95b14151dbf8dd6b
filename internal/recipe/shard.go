package recipe

import (
	"errors"
	"io"
	"iter"

	"github.com/kingmaker/kingmaker/internal/sys/compression"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// Stop ends Job.Map early and without error.
var Stop = errors.New("no more results are needed") //nolint:staticcheck,revive // A signal like fs.SkipAll, not a failure.

// A Blob is bytes named by their digest. Data is nil when they are only in the store.
type Blob struct {
	Digest digest.Digest `json:"digest"`
	Size   int64         `json:"size"`
	Data   []byte        `json:"-"`
}

// Inline returns a blob for data that is in memory, which must not change afterwards.
func Inline(data []byte) Blob {
	return Blob{Digest: digest.Of(data), Size: int64(len(data)), Data: data}
}

// A Task describes one shard's work. Its key covers the recipe's code, Args,
// the content of Inputs, and its batch's Uses and Pack.
type Task struct {
	Args   any
	Inputs []Blob
	Weight int64 // its share of Batch.Total
	// Uses, if set, is the part of the batch's Uses that this task depends on.
	Uses []string
	// Reuse, if set, is the key of a StoredShard that is the result, whatever the rest says.
	Reuse digest.Digest
}

// A Batch is a stream of tasks.
type Batch struct {
	// Tasks is drawn from on another goroutine, a few tasks ahead of the results.
	Tasks iter.Seq2[Task, error]
	// Unit and Total label the progress bar: "games", and the sum of the
	// weights or 0 if unknown. The unit "bytes" is shown with prefixes. With no unit, the recipe shows its own progress.
	Unit  string
	Total int64
	// Done is the weight that earlier batches of the same work have finished.
	Done int64
	// Uses lists the roles of the stage's inputs that shards may open, such as an engine's.
	Uses []string
	// Pack compresses each Out, so that a compressed output is joined from stored pieces.
	Pack compression.Format
	// Passing says that each Out is needed only by the call that receives it, which writes it to the stage's
	// one output. So it is not stored once that output is too big to be copied, or by the weights is going to be.
	Passing bool
	// Limit bounds how many shards run at once on a machine; 0 means one a job.
	Limit int
	// Cores is how many each shard keeps busy; 0 means one.
	Cores int
	// Timed shards give results that depend on their speed, so nothing else runs on their cores between them.
	Timed bool
	// EngineTime, if not nil, marks results as too dear to lose to a change of Kingmaker's code.
	EngineTime *EngineTime
}

// A Result is what one task gave. The Data of its blobs is valid only during
// the call that received it; use Job.Load, then or later.
type Result struct {
	Index     int // of the task in its batch
	Task      Task
	Out, Side Blob
	Rows      int64
	// Engine is as in StoredShard. Reused means that the task's Reuse named another result than its own.
	Engine digest.Digest
	Reused bool
}

// A Shard is one task being done.
type Shard struct {
	Worker
	// Inputs holds the bytes of the task's inputs, which must not be changed or kept.
	Inputs [][]byte
	// Refused is the Out of a stored result that EngineTime.Stands refused, or nil. The shard may keep the parts that stand.
	Refused []byte
	// Out is the main product. It starts empty, with room to append to.
	Out []byte
	// Side is an optional small product that can be read without loading Out.
	Side []byte
	// Rows counts the rows in Out.
	Rows int64
	// Counts are added to the stage's, whether or not the result came from the store.
	Counts []Count
	// Compress, if set, returns Out as an S2 block in the room of dst, more quickly than the store would.
	Compress func(dst, data []byte) []byte
	// Trace, which is usually nil, is told of every row.
	Trace func(end, game, ply int)
}

// Row counts the row that was just appended to Out, and says where it came
// from: the game's index in the shard and the number of half-moves played.
func (s *Shard) Row(game, ply int) {
	s.Rows++
	if s.Trace != nil {
		s.Trace(len(s.Out), game, ply)
	}
}

// Count adds n to a count. It searches a list, so add up in a variable inside hot loops.
func (s *Shard) Count(name string, n int64) { s.Counts = AddCount(s.Counts, name, n) }

// A Count is a named total.
type Count struct {
	Name string `json:"name"`
	N    int64  `json:"n"`
}

// AddCount adds n to the named count in a list kept in order of first mention.
func AddCount(counts []Count, name string, n int64) []Count {
	for i := range counts {
		if counts[i].Name == name {
			counts[i].N += n
			return counts
		}
	}
	return append(counts, Count{name, n})
}

// A Worker does a batch's shards one after another.
type Worker interface {
	// Files gives the inputs whose roles the batch Uses.
	Files() Files
	// Scratch makes an empty private folder that lasts as long as the worker.
	Scratch() (string, error)
	// Keep returns what open returned the first time this worker was asked for
	// name, and closes it when the batch ends. It is how a process is reused.
	Keep(name string, open func() (io.Closer, error)) (io.Closer, error)
	// The answers that a shard adds are saved even if it fails. Its batch must use their role.
	AnswerStore
}

// Keep is Worker.Keep for a value of any type, which is closed only if it is an io.Closer.
func Keep[T any](w Worker, name string, open func() (T, error)) (T, error) {
	closer, err := w.Keep(name, func() (io.Closer, error) {
		value, err := open()
		return keptValue[T]{value}, err
	})
	kept, _ := closer.(keptValue[T]) // After an error there may be none.
	return kept.value, err
}

type keptValue[T any] struct{ value T }

func (k keptValue[T]) Close() error {
	if closer, ok := any(k.value).(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

// TaskList returns Batch.Tasks for tasks that are known in advance.
func TaskList(tasks ...Task) iter.Seq2[Task, error] {
	return func(yield func(Task, error) bool) {
		for _, task := range tasks {
			if !yield(task, nil) {
				return
			}
		}
	}
}
