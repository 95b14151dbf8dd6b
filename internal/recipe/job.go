package recipe

import (
	"context"
	"errors"
	"io"

	"github.com/kingmaker/kingmaker/internal/sys/compression"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
)

// A Job is one run of one stage. Nothing that it writes is visible unless the
// recipe returns nil. Errors from its methods must be returned or wrapped with
// %w: the graph recovers from some, such as a damaged store.
type Job interface {
	Files
	Reporter
	AnswerStore

	// Create opens the declared output of that name, or "name/file" inside an
	// output that is a folder. If its path ends in .zst or .gz, what is written
	// is compressed. The graph closes it if the recipe does not.
	Create(name string) (Output, error)

	// Map does the batch's tasks on all cores, or takes their results from the
	// store, and calls each with one result at a time, in task order. If each
	// returns Stop, the rest are abandoned and Map returns nil.
	Map(ctx context.Context, batch Batch, each func(Result) error) error

	// Load returns a blob's bytes, which the caller must not change.
	Load(blob Blob) ([]byte, error)

	// Memo opens the answers remembered under topic for this recipe's code and
	// the present content of the inputs with the given roles.
	Memo(topic string, uses ...string) Memo

	// Scratch makes an empty private folder, which the graph removes.
	Scratch() (string, error)

	// Saw records what a user's program was seen to read. The result then holds
	// only while that is unchanged. A later call replaces an earlier one.
	Saw(seen runner.Seen)

	// Jobs is how many cores the user allows, to all stages together. It must not affect any output.
	Jobs() int
	// Reserve waits until the recipe has all of those to itself, which it needs
	// before it works on several outside Map. Otherwise it has one.
	Reserve(ctx context.Context) error

	// Kept gives access to what lasts from run to run. Most recipes need none of it.
	Kept() Kept
}

// Kept is for the few recipes that have to know what the store keeps for them.
type Kept interface {
	// Stored reports whether Map would find the task's result in the store, so
	// that a recipe can skip producing the task's input.
	Stored(batch Batch, task Task) bool

	// Refer records that an output names the stored blob, which therefore has
	// to exist for as long as the output is used.
	Refer(blob Blob)

	// Checkpoint returns what SaveCheckpoint last saved in an unfinished run
	// with the same key, or nil.
	Checkpoint() []byte
	SaveCheckpoint(state []byte) error

	// WorkDir returns a folder for a user's program, as the last unfinished attempt
	// with the same key left it, or else empty. The graph removes it when the stage succeeds.
	WorkDir() (string, error)

	// LastShards lists the stored shards of the stage's latest build, whatever its key, in order.
	// It fails if the store has lost some that cannot be made again.
	LastShards() ([]StoredShard, error)
}

// Files gives access to a stage's inputs.
type Files interface {
	// Inputs returns the files declared under role, in order, or none.
	Inputs(role string) []File
}

// A File is one input, as stored: a compressed file is not unpacked.
type File interface {
	// Name is the name that the declaration gave, which is part of the key.
	// Where it gave none this is the path, and belongs in messages only.
	Name() string
	Size() int64
	Digest() digest.Digest
	Open() (io.ReadCloser, error)
	// Path returns an absolute path to the content, which must not be changed.
	Path() (string, error)
}

// ReadAll returns the whole content of a file.
func ReadAll(file File) ([]byte, error) {
	reader, err := file.Open()
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(reader)
	return data, errors.Join(err, reader.Close())
}

// An Output is a file being written. It is buffered, and not safe for
// concurrent use.
type Output interface {
	io.Writer
	// Append adds a shard's Out and its rows without storing them again. The
	// batch's Pack must be this output's.
	Append(result Result) error
	// AppendPart adds Out[start:end] of a shard that was not packed. It counts no rows.
	AppendPart(result Result, start, end int) error
	// Flush ends a compressed frame here.
	Flush() error
	// AddRows counts rows that were added by Write or AppendPart.
	AddRows(n int64)
	// Pack is how the output is compressed.
	Pack() compression.Format
	// SetExecutable makes the file a program.
	SetExecutable()
	// SetIdentity makes later stages depend on id instead of on every byte, for
	// content such as debugging information that cannot affect them.
	SetIdentity(id digest.Digest)

	// Close lets go of the buffers and the open file, which a recipe with many
	// outputs must do as it finishes each. Nothing may be added afterwards.
	Close() error
}

// A Reporter collects what a stage has to say. All but Progress goes into the
// manifest and the summary. It is safe for concurrent use.
type Reporter interface {
	// Count adds n to a count. Summaries list counts in order of first mention,
	// so count zero to fix the order. Map adds the counts of shards by itself.
	Count(name string, n int64)
	// Counted returns the total of a count so far.
	Counted(name string) int64
	// Metric records a finite measurement that is not a count, such as an AUC.
	Metric(name string, value float64)
	// Check records a data check. The stage fails if any check does.
	Check(name string, status Status, detail string)
	// Warn records something that the user should read.
	Warn(format string, args ...any)
	// NotRepeatable records why the same key may give other bytes.
	NotRepeatable(reason string)
	// Credit records which engine made the rows from first to last, counted from 1.
	Credit(first, last int64, name string, engine digest.Digest)
	// Progress moves the stage's bar, for work outside Map. total is 0 if unknown.
	Progress(unit string, done, total int64)
	// Standing sets a few words beside the bar, such as the score of a match.
	Standing(text string)
	// Reading adds a point to a curve that serve draws while the stage runs: its value after so many units.
	Reading(curve string, value float64, after int, unit string)
}

// Status is the outcome of a data check.
type Status string

// The outcomes of a data check.
const (
	Pass Status = "pass"
	Warn Status = "warn"
	Fail Status = "fail"
)

// A Memo remembers slow answers from run to run. Forgetting is always allowed,
// so an answer must follow from the topic and the question alone. It is safe
// for concurrent use.
type Memo interface {
	Get(question string) (answer string, ok bool)
	Put(question, answer string)
}

// An AnswerStore holds what engines have answered.
type AnswerStore interface {
	// Answers opens the answers on a topic of the engine whose files have that role. They are
	// keyed by those files and by no code, so every recipe and every release sees the same ones.
	Answers(topic, role string) Memo
}

// Unhashed reports whether a file's digest is still unknown. Reading the file to
// its end then gives the digest, and asking before that reads it an extra time.
func Unhashed(file File) bool {
	late, ok := file.(interface{ Unhashed() bool })
	return ok && late.Unhashed()
}
