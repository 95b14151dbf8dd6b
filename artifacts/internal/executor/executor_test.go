package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/artifacts/internal/answers"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspacetest"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

var squares = recipe.Sharded("squares", func(context.Context, recipe.Job, struct{}) error { return nil },
	func(_ context.Context, s *recipe.Shard, n int) error {
		if n < 0 {
			panic("a negative number")
		}
		s.Out = fmt.Append(s.Out, n*n)
		return nil
	})

// runAll gives an executor a task for each number, and returns them when it is done.
func runAll(d workspacetest.Dir, e Executor, b *Batch, numbers ...int) (all []*Task) {
	b.Answers = answers.NewCache(d.Store)
	tasks := make(chan *Task, len(numbers))
	for i, n := range numbers {
		work := record.Work{Key: digest.OfString(fmt.Sprint(n)), Package: squares.With("", struct{}{}).ID, Args: fmt.Append(nil, n)}
		all = append(all, &Task{Index: i, Work: work, Done: make(chan struct{})})
		tasks <- all[i]
	}
	close(tasks)
	e.Run(d.Context(), b, tasks)
	return all
}

func TestLocalStoresEachResultAndSurvivesAPanic(t *testing.T) {
	d := workspacetest.New(t)
	tasks := runAll(d, Local{Store: d.Store, Cores: NewBudget(2)}, &Batch{}, -1, 12)
	if err := tasks[0].Err; err == nil || !strings.Contains(err.Error(), "a negative number") {
		t.Errorf("the panic gives %v", err)
	}
	if stored := record.WholeShard(d.Store, tasks[1].Work.Key); stored == nil || stored.Out.Digest != digest.OfString("144") {
		t.Errorf("the store has %+v", stored)
	}
}

// inOrder notes the tasks that reach it.
type inOrder struct{ indexes []int }

func (e *inOrder) Ahead() int { return 1 }

func (e *inOrder) Run(_ context.Context, b *Batch, tasks <-chan *Task) {
	for t := range tasks {
		e.indexes = append(e.indexes, t.Index)
		b.Finish(t, nil, nil)
	}
}

func TestAFilterKeepsTheOrderOfWhatItLeaves(t *testing.T) {
	b, next, refusal, lastTried := &Batch{}, &inOrder{}, errors.New("refused"), make(chan struct{})
	filter := Filter{Next: next, Width: 4, Try: func(_ context.Context, task *Task) bool {
		switch task.Index {
		case 0:
			<-lastTried
		case 1:
			b.Finish(task, nil, refusal)
		case 2:
			close(lastTried)
		}
		return task.Index == 1
	}}
	tasks := runAll(workspacetest.New(t), filter, b, 1, 2, 3)
	if !slices.Equal(next.indexes, []int{0, 2}) || !errors.Is(tasks[1].Err, refusal) {
		t.Errorf("it passed on %v, and the other has the error %v", next.indexes, tasks[1].Err)
	}
}
