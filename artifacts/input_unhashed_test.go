package artifacts

import (
	"bytes"
	"context"
	"io"
	"os"
	"testing"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

func TestALargeNewInputIsHashedAsItIsRead(t *testing.T) {
	r := newRig(t)
	var (
		content   []byte
		reads     int64 // how much of the file the recipe reads
		meanwhile func()
		late      bool
	)
	write := func(fill byte, more int) {
		content = bytes.Repeat([]byte{fill}, leastUnhashed+more)
		r.check(os.WriteFile(r.workspace.Abs("in"), content, 0o666))
	}
	stage := r.plain("copy", func(_ context.Context, job recipe.Job) error {
		file := job.Inputs("data")[0]
		late = recipe.Unhashed(file)
		reader, err := file.Open()
		if err != nil {
			return err
		}
		_, _ = io.CopyN(io.Discard, reader, reads)
		if meanwhile != nil {
			meanwhile()
		}
		return reader.Close()
	}, Input{Role: "data", Path: "in"})
	stage.Recipe.Traits.HashedLate = "data"
	expect := func(state State) Outcome {
		t.Helper()
		o := r.build(stage, state, 0)
		if m := o.Manifest; m.Inputs[0].Digest != digest.Of(content) || m.Key != m.ComputeKey() || o.Key != m.Key {
			t.Fatalf("the manifest has %v under %v, and the outcome %v", m.Inputs, m.Key, o.Key)
		}
		r.build(stage, Fresh, 0)
		return o
	}

	// A file is hashed first, even so, on the rare occasion that its time looks like a coarse clock's.
	lateRuns := 0
	for i, size := range []int64{2 * leastUnhashed, 100, 0} {
		write('a', i)
		reads = size
		if o := expect(Built); i > 0 && (len(o.Changes) != 1 || o.Changes[0].New != digest.Of(content).String()) {
			t.Errorf("the changes are %v", o.Changes)
		}
		if late {
			lateRuns++
		}
	}
	if lateRuns == 0 {
		t.Error("no build began before its input was hashed")
	}

	// A size that was read before may be a file that was.
	write('a', 0)
	expect(Restored)
	write('b', 0)
	expect(Built)
	if late {
		t.Error("a build began that might not have been needed")
	}

	write('c', 7)
	reads, meanwhile = 2*leastUnhashed, func() { write('d', 7); meanwhile = nil }
	expect(Built)
}
