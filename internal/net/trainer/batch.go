package trainer

// This file computes the outputs and gradients of one batch on many cores.
//
// Floating-point sums depend on their order, so the work is cut by the shape and
// the batch size alone: the neurons into strips, and the positions into lanes.
// Each pair of a strip and a lane is a task with gradients of its own, and lanes
// are added up in order. Which core did a task cannot show in the result.

import (
	"sync"
	"sync/atomic"

	"github.com/kingmaker/kingmaker/internal/net/nnue"
)

const (
	// enoughTasks is how many cores a narrow net is cut up to keep busy.
	enoughTasks = 32
	// smallestLane keeps the adding up of lanes cheap beside the filling of them.
	smallestLane = 1024
	// chunk is how many positions make a task where strips play no part.
	chunk = 1024
)

// A pass holds the working memory for batches of up to a given size.
type pass struct {
	*model
	kernels
	jobs, size int

	samples   []Sample
	inputs    []nnue.Inputs
	sums      []row     // [strip][position][view]
	shares    []float32 // [strip][position], of the output
	outputs   []float64
	slopes    []float32
	losses    []float64
	gradients [][]row // for each lane, laid out like the weights
}

func newPass(m *model, k kernels, size, jobs int) *pass {
	p := &pass{
		model: m, kernels: k, jobs: jobs, size: size,
		inputs:    make([]nnue.Inputs, size),
		sums:      make([]row, m.strips*size*m.shape.Views()),
		shares:    make([]float32, m.strips*size),
		outputs:   make([]float64, size),
		slopes:    make([]float32, size),
		losses:    make([]float64, size),
		gradients: make([][]row, max(1, min(size/smallestLane, ceilDiv(enoughTasks, m.strips)))),
	}
	for lane := range p.gradients {
		p.gradients[lane] = make([]row, len(m.weights))
	}
	return p
}

// predict sets the outputs for samples and returns the sum of their losses.
// With mirror, every other one is seen mirrored.
func (p *pass) predict(samples []Sample, mirror bool) float64 {
	p.samples = samples
	inChunks(p.jobs, len(samples), func(from, to int) {
		for i := from; i < to; i++ {
			p.shape.Encode(&samples[i].Board, &p.inputs[i])
			if mirror && i%2 == 1 {
				p.shape.Mirror(&p.inputs[i])
			}
		}
	})
	p.eachTask(p.forwardTask)
	inChunks(p.jobs, len(samples), p.finishOutputs)
	return sum(p.losses[:len(samples)])
}

// differentiate adds the gradients of the last predicted batch's mean loss to its lanes.
func (p *pass) differentiate() {
	p.eachTask(p.backwardTask)
	biases := outputBiases(p.gradients[0])
	for i := range p.samples {
		biases[p.inputs[i].Output] += p.slopes[i]
	}
}

func (p *pass) eachTask(do func(strip, lane, from, to int)) {
	lanes, n := len(p.gradients), len(p.samples)
	inParallel(p.jobs, p.strips*lanes, func(task int) {
		lane := task % lanes
		do(task/lanes, lane, n*lane/lanes, n*(lane+1)/lanes)
	})
}

func (p *pass) viewOn(table []row) *view {
	return &view{table: table, bias: &table[p.biasRow()], squared: p.shape.Family == nnue.Leorik}
}

func (p *pass) forwardTask(strip, _, from, to int) {
	weights := p.strip(p.weights, strip)
	v, views, outputs := p.viewOn(weights), p.shape.Views(), weights[p.outputRow(0, 0):]
	sums, shares := p.sums[strip*p.size*views:], p.shares[strip*p.size:]
	for i := from; i < to; i++ {
		in := &p.inputs[i]
		var share float32
		for side := range views {
			v.active, v.sums, v.outputs = in.Active[side][:in.Count], &sums[i*views+side], &outputs[int(in.Output)*views+side]
			share += p.forward(v)
		}
		shares[i] = share
	}
}

func (p *pass) finishOutputs(from, to int) {
	biases, perSample := outputBiases(p.weights), 2/float64(len(p.samples))
	for i := from; i < to; i++ {
		output := float64(biases[p.inputs[i].Output])
		for strip := range p.strips {
			output += float64(p.shares[strip*p.size+i])
		}
		chance := Sigmoid(output)
		miss := chance - float64(p.samples[i].Target)
		p.outputs[i], p.losses[i] = output, miss*miss
		p.slopes[i] = float32(perSample * miss * chance * (1 - chance))
	}
}

func (p *pass) backwardTask(strip, lane, from, to int) {
	gradients, first := p.strip(p.gradients[lane], strip), p.outputRow(0, 0)
	v, views, outputs := p.viewOn(gradients), p.shape.Views(), p.strip(p.weights, strip)[first:]
	sums := p.sums[strip*p.size*views:]
	for i := from; i < to; i++ {
		in := &p.inputs[i]
		for side := range views {
			output := int(in.Output)*views + side
			v.active, v.sums, v.outputs = in.Active[side][:in.Count], &sums[i*views+side], &outputs[output]
			p.backward(v, &gradients[first+output], p.slopes[i])
		}
	}
}

// gather adds up the lanes' gradients for a range of rows, and returns them.
func (p *pass) gather(from, to int) []row {
	total := p.gradients[0][from:to]
	for _, lane := range p.gradients[1:] {
		p.drain(total, lane[from:to])
	}
	return total
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

// inParallel calls do for 0 to n-1 on up to jobs goroutines, the caller's among them.
func inParallel(jobs, n int, do func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			do(i)
		}
	}
	var helpers sync.WaitGroup
	for range min(jobs, n) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
}

func inChunks(jobs, n int, do func(from, to int)) {
	inParallel(jobs, ceilDiv(n, chunk), func(i int) { do(i*chunk, min(n, (i+1)*chunk)) })
}
