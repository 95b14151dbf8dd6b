// Package net trains a network on the CPU and quantises it.
//
// It reads the roles "data" and, optionally, "validation" and "from", and
// writes the outputs "net" and "training".
package net

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/kingmaker/kingmaker/internal/net/nnue"
	"github.com/kingmaker/kingmaker/internal/net/trainer"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/netresult"
	"github.com/kingmaker/kingmaker/recipes/internal/netdata"
)

// Params describe the net and its training.
type Params struct {
	Net        netdata.Params   `key:",inline"`
	Schedule   trainer.Schedule `key:",inline"`
	Checkpoint float64          `key:"checkpoint_seconds" default:"30" min:"0" hash:"-" help:"Seconds of training between checkpoints."`
}

// Recipe trains the net.
//
// Its key holds the trainer's own arithmetic, and not the readers of its data, Go or the libraries.
var Recipe = recipe.New("net", run).Having(recipe.Traits{
	Training: true,
	Code:     []string{"recipes/net", "recipes/internal/netdata", "recipes/internal/labels", "internal/net/trainer", "internal/net/nnue", "internal/data/heldout"},
})

// tolerableError is the mean error in centipawns beyond which quantising gets a warning.
const tolerableError = 10

func run(ctx context.Context, job recipe.Job, p Params) error {
	start, err := startingNet(job, p)
	if err != nil {
		return err
	}
	if err := job.Reserve(ctx); err != nil {
		return err
	}
	set, err := netdata.Load(ctx, job, p.Net, netdata.All)
	if err != nil {
		return err
	}
	defer func() { _ = set.Close() }()
	job.Count("positions", set.Positions)
	job.Count("held_out", int64(len(set.HeldOut)))
	job.Count("epochs", int64(p.Schedule.Epochs))

	t := trainer.New(set.Shape, p.Schedule, set.Data, job.Jobs())
	if start != nil {
		job.Metric("starting_loss", set.Loss(set.Shape, set.Evals(start, job.Jobs())))
		t.GoOnFrom(start.Weights())
	}
	total := set.Positions * int64(p.Schedule.Epochs)
	if state := job.Kept().Checkpoint(); state != nil {
		if err := t.Resume(state); err != nil {
			job.Warn("training starts again, as %v", err)
		} else {
			job.Metric("resumed_at_epoch", float64(len(t.Epochs())+1))
		}
	}
	if err := train(ctx, job, t, total, p.Checkpoint); err != nil {
		return err
	}

	file := t.Weights().File()
	result, evals, err := set.Judge(job, file)
	if err != nil {
		return fmt.Errorf("reading the net back: %w", err)
	}
	result.Positions, result.Epochs, result.Quantising = set.Positions, t.Epochs(), t.Quantising(evals)
	checkQuantising(job, result.Quantising)
	checkOverfitting(job, result.Epochs)
	return netdata.Write(job, file, result, "give it more positions, or lower net.hidden")
}

// startingNet returns the net to go on from, or nil.
func startingNet(job recipe.Job, p Params) (nnue.Net, error) {
	shape, err := p.Net.NetShape()
	if err != nil || len(job.Inputs("from")) == 0 {
		return nil, err
	}
	net, err := nnue.Read(shape, job.Inputs("from")[0])
	if err != nil {
		return nil, fmt.Errorf("the net in from must fit shape and hidden: %w", err)
	}
	return net, nil
}

// train finishes the schedule. It saves a checkpoint every so many seconds, and when interrupted.
func train(ctx context.Context, job recipe.Job, t *trainer.Trainer, total int64, seconds float64) error {
	start, first := time.Now(), t.Seen()
	saved, shown := start, 0
	for !t.Done() {
		if ctx.Err() != nil {
			return errors.Join(ctx.Err(), save(job, t))
		}
		if err := t.Step(); err != nil {
			return err
		}
		job.Progress("positions", t.Seen(), total)
		if epochs := t.Epochs(); len(epochs) > shown {
			shown = len(epochs)
			job.Standing(fmt.Sprintf("held-out loss %.5f after epoch %d", epochs[shown-1].HeldOutLoss, shown))
			job.Reading("Held-out loss", epochs[shown-1].HeldOutLoss, shown, "epochs")
		}
		if time.Since(saved).Seconds() >= seconds {
			if err := save(job, t); err != nil {
				return err
			}
			saved = time.Now()
		}
	}
	if elapsed := time.Since(start).Seconds(); elapsed > 0 {
		job.Metric("positions_per_second", float64(int64(float64(t.Seen()-first)/elapsed)))
	}
	return nil
}

func save(job recipe.Job, t *trainer.Trainer) error {
	state, err := t.Checkpoint()
	if err != nil {
		return err
	}
	return job.Kept().SaveCheckpoint(state)
}

func checkQuantising(job recipe.Job, q *netresult.Quantising) {
	status, detail := recipe.Pass, fmt.Sprintf("the file is within %g centipawns of the float model, and %g on average", q.MaxError, q.MeanError)
	if q.MeanError > tolerableError {
		status, detail = recipe.Warn, detail+": train for more epochs, so that the weights outgrow the rounding"
	}
	job.Check("quantising", status, detail)
}

func checkOverfitting(job recipe.Job, epochs []netresult.Epoch) {
	best := slices.MinFunc(epochs, func(a, b netresult.Epoch) int { return cmp.Compare(a.HeldOutLoss, b.HeldOutLoss) })
	last := epochs[len(epochs)-1]
	status, detail := recipe.Pass, fmt.Sprintf("the held-out loss was lowest after epoch %d (%g) and ends at %g", best.Epoch, best.HeldOutLoss, last.HeldOutLoss)
	if last.HeldOutLoss > 1.05*best.HeldOutLoss {
		status, detail = recipe.Warn, detail+": give it more positions, or lower net.epochs or net.hidden"
	}
	job.Check("overfitting", status, detail)
}
