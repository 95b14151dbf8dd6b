// Package trainer fits networks on the CPU. The weights depend on the samples,
// the seed and the schedule, and not on the number of cores or on whether the
// run was stopped and resumed.
package trainer

import (
	"math"
	"slices"

	"github.com/kingmaker/kingmaker/internal/net/nnue"
	"github.com/kingmaker/kingmaker/internal/results/netresult"
)

// A Schedule says how long and how fast to train.
type Schedule struct {
	Epochs   int     `key:"epochs" default:"10" min:"1" help:"Passes over the training positions."`
	Batch    int     `key:"batch" default:"0" min:"0" max:"1048576" help:"Positions in a step; 0 means 16,384, or fewer if an epoch would have under 500 steps."`
	Rate     float64 `key:"rate" default:"0.001" min:"0" max:"1" help:"The learning rate at the start."`
	RateDrop float64 `key:"rate_drop" default:"0.75" min:"0" max:"1" help:"What the rate is multiplied by each time it falls."`
	RateStep int     `key:"rate_step" default:"1" min:"1" help:"Epochs between falls of the rate."`
	Decay    float64 `key:"decay" default:"0.01" min:"0" max:"1" help:"AdamW's weight decay."`

	Factorise bool `key:"factorise" default:"true" help:"Let a piece's squares share weights while training, which needs far fewer positions."`
	Mirror    bool `key:"mirror" help:"Show half of each batch mirrored left to right, which helps with few positions."`
}

func (s Schedule) batchSize(positions int64) int {
	if s.Batch > 0 {
		return int(min(int64(s.Batch), positions))
	}
	size := 16384
	for size > 64 && positions/int64(size) < 500 {
		size /= 2
	}
	return size
}

// A Trainer takes a network through a schedule, one batch at a time.
type Trainer struct {
	schedule  Schedule
	data      *Data
	pass      *pass
	moments   moments
	factors   *factors
	at        place
	continued bool // from another net
	epochs    []netresult.Epoch

	// These follow from at, and are loaded when first needed.
	windows [][]uint32
	window  []Sample
}

// A place is how far training has come within an epoch.
type place struct {
	Steps         int64 // since the start of training
	Window, Batch int64
	Seen          int64
	Loss          float64 // summed over what was seen
}

// New returns a trainer at the start of its schedule, which uses up to jobs cores.
func New(shape nnue.Shape, schedule Schedule, data *Data, jobs int) *Trainer {
	m := newModel(shape, data.random(forWeights, 0, 0))
	return &Trainer{
		schedule: schedule,
		data:     data,
		pass:     newPass(m, fastest(), schedule.batchSize(data.Positions), jobs),
		moments:  moments{make([]row, len(m.weights)), make([]row, len(m.weights))},
		factors:  newFactors(m, schedule.Factorise),
	}
}

// GoOnFrom starts from a net of the same shape, in place of random weights.
func (t *Trainer) GoOnFrom(w *nnue.Weights) {
	t.pass.set(w)
	t.continued = true
}

// Done reports whether the schedule is finished.
func (t *Trainer) Done() bool { return len(t.epochs) >= t.schedule.Epochs }

// Seen returns how many positions have been trained on, over all epochs.
func (t *Trainer) Seen() int64 { return int64(len(t.epochs))*t.data.Positions + t.at.Seen }

// Epochs describes the finished epochs.
func (t *Trainer) Epochs() []netresult.Epoch { return t.epochs }

// Weights returns the network as it is now.
func (t *Trainer) Weights() *nnue.Weights { return t.pass.export() }

// Step trains on the next batch. After an epoch's last, it measures the held-out loss.
func (t *Trainer) Step() error {
	if err := t.load(); err != nil {
		return err
	}
	// Leorik's file keeps output weights in steps of 1/64, about their own size in a
	// wide net. So they are rounded before the last epoch, in which the rest adapts.
	settling := len(t.epochs) > 0 && len(t.epochs) == t.schedule.Epochs-1 && t.pass.shape.Family == nnue.Leorik
	if settling && t.at.Seen == 0 {
		t.pass.roundOutputs()
	}
	batches := ceilDiv(len(t.window), t.pass.size)
	batch := part(t.window, int(t.at.Batch), batches)
	t.at.Loss += t.pass.predict(batch, t.schedule.Mirror)
	t.at.Seen += int64(len(batch))
	t.at.Steps++
	t.pass.differentiate()
	t.pass.update(t.moments, t.factors, t.steps(settling))

	t.at.Batch++
	if int(t.at.Batch) == batches {
		t.at.Window, t.at.Batch, t.window = t.at.Window+1, 0, t.window[:0]
	}
	if int(t.at.Window) == len(t.windows) {
		t.endEpoch()
	}
	return nil
}

func (t *Trainer) load() (err error) {
	if t.windows == nil {
		t.windows = t.data.windows(len(t.epochs))
	}
	if len(t.window) == 0 {
		t.window, err = t.data.read(t.window, t.windows[t.at.Window])
		shuffle(t.window, t.data.random(forWindow, len(t.epochs), int(t.at.Window)))
	}
	return err
}

// slowing is the share of the starting rate that is left.
func (t *Trainer) slowing() float64 {
	return math.Pow(t.schedule.RateDrop, float64(len(t.epochs)/t.schedule.RateStep))
}

func (t *Trainer) rate() float64 { return t.schedule.Rate * t.slowing() }

// fastestFading bounds the share of a square's own weights that fades in one step.
const fastestFading = 0.01

func (t *Trainer) steps(holdOutputs bool) *steps {
	plain := newAdamStep(t.at.Steps, t.rate(), t.schedule.Decay)
	square := *plain
	if t.schedule.Factorise && !t.continued { // All that a given net knows is in its squares, and must not fade.
		// What sets a square apart from its factors fades in about half an epoch unless
		// more positions confirm it. That stops a net from learning a small set by
		// heart, and costs next to nothing on a large one.
		fading := float64(t.slowing() * min(2*float64(t.pass.size)/float64(t.data.Positions), fastestFading))
		square.keep = max(min(plain.keep, float32(1-fading)), 1-fastestFading)
	}
	return &steps{plain, &square, holdOutputs}
}

func (t *Trainer) endEpoch() {
	var loss float64
	for batch := range slices.Chunk(t.data.HeldOut, t.pass.size) {
		loss += t.pass.predict(batch, false)
	}
	t.epochs = append(t.epochs, netresult.Epoch{
		Epoch:       len(t.epochs) + 1,
		Rate:        rounded(t.rate()),
		TrainLoss:   rounded(t.at.Loss / float64(t.at.Seen)),
		HeldOutLoss: rounded(loss / float64(len(t.data.HeldOut))),
	})
	t.at, t.windows = place{Steps: t.at.Steps}, nil
}
