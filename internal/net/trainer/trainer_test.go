package trainer

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/net/nnue"
)

var shapeNames = []string{"leorik-3.1", "leorik-3.2", "shallowguess"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// randomSamples labels positions of random games by material and by how far the
// mover's pieces have advanced, which material alone cannot explain.
func randomSamples(n int) (samples []Sample) {
	random := rand.New(rand.NewPCG(1, 2))
	var moves []chess.Move
	for game := chess.NewGame(chess.Start()); len(samples) < n; {
		moves = game.AppendMoves(moves[:0])
		if len(moves) == 0 || game.FullmoveNumber() > 100 {
			game = chess.NewGame(chess.Start())
			continue
		}
		game.Play(moves[random.IntN(len(moves))])
		board := nnue.BoardOf(&game.Position)
		lead := board.Material()
		advanced := (board.Occupied >> 32).Count() - chess.Bitboard(uint32(board.Occupied)).Count()
		samples = append(samples, Sample{board, float32(Sigmoid(0.2*float64(lead[0]+3*lead[3]) + 0.2*float64(advanced)))})
	}
	return samples
}

func spooled(t testing.TB, samples []Sample) *Data {
	file := must(os.Create(filepath.Join(t.TempDir(), "samples")))
	t.Cleanup(func() { _ = file.Close() })
	spool := NewSpool(file)
	for _, sample := range samples {
		if err := spool.Add(sample); err != nil {
			t.Fatal(err)
		}
	}
	return must(spool.Split(0.1, 1))
}

func finish(t testing.TB, trainer *Trainer) []byte {
	for !trainer.Done() {
		if err := trainer.Step(); err != nil {
			t.Fatal(err)
		}
	}
	return must(trainer.Checkpoint())
}

func schedule(epochs, batch int) Schedule {
	return Schedule{Epochs: epochs, Batch: batch, Rate: 0.005, RateDrop: 0.75, RateStep: 1, Decay: 0.01, Factorise: true, Mirror: true}
}

// roughModel has sums on both sides of every corner of the activation.
func roughModel(shape nnue.Shape) *model {
	random := rand.New(rand.NewPCG(3, 4))
	m := newModel(shape, random)
	for r := range m.stripRows {
		for neuron := range shape.Hidden {
			*m.at(r, neuron) += float32(random.NormFloat64() * 0.12)
		}
	}
	return m
}

// referenceLoss is the network's definition in float64, with none of the trainer's layout.
func referenceLoss(w *nnue.Weights, samples []Sample) (loss float64) {
	s := w.Shape
	for _, sample := range samples {
		var in nnue.Inputs
		s.Encode(&sample.Board, &in)
		output := float64(w.OutputBiases[in.Output])
		for view := range s.Views() {
			for neuron := range s.Hidden {
				a := float64(w.Biases[neuron])
				for _, f := range in.Active[view][:in.Count] {
					a += float64(w.Features[int(f)*s.Hidden+neuron])
				}
				a = max(a, 0)
				if s.Family == nnue.Leorik {
					a = min(a*a, 1)
				}
				output += a * float64(w.Outputs[(int(in.Output)*s.Views()+view)*s.Hidden+neuron])
			}
		}
		loss += math.Pow(Sigmoid(output)-float64(sample.Target), 2)
	}
	return loss / float64(len(samples))
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	var samples []Sample
	for some := range slices.Chunk(randomSamples(300), 37) {
		samples = append(samples, some[0])
	}
	for _, name := range shapeNames {
		m := roughModel(must(nnue.Named(name, 40)))
		p := newPass(m, fastest(), 2*smallestLane, 2)
		w, got := m.export(), p.predict(samples, false)/float64(len(samples))
		if want := referenceLoss(w, samples); math.Abs(got-want) > 1e-6 {
			t.Errorf("%s: the loss is %g, want %g", name, got, want)
		}
		p.differentiate()
		g := (&model{m.shape, m.strips, m.stripRows, p.gather(0, len(m.weights))}).export()
		for _, layer := range []struct {
			name               string
			weights, gradients []float32
		}{
			{"feature weight", w.Features, g.Features}, {"bias", w.Biases, g.Biases},
			{"output weight", w.Outputs, g.Outputs}, {"output bias", w.OutputBiases, g.OutputBiases},
		} {
			moving := 0
			for i := 0; i < len(layer.weights); i += 1 + len(layer.weights)/400 {
				weight := layer.weights[i]
				up, down := weight+1e-6, weight-1e-6
				layer.weights[i] = up
				rise := referenceLoss(w, samples)
				layer.weights[i] = down
				rise -= referenceLoss(w, samples)
				layer.weights[i] = weight
				want := rise / (float64(up) - float64(down))
				if got := float64(layer.gradients[i]); math.Abs(got-want) > 1e-7+1e-3*math.Abs(want) {
					t.Errorf("%s: %s %d has gradient %g, want %g", name, layer.name, i, got, want)
				}
				if want != 0 {
					moving++
				}
			}
			if moving == 0 {
				t.Errorf("%s: no %s that was tried has a gradient", name, layer.name)
			}
		}
	}
}

func TestAdamFirstStepDecayAndClipping(t *testing.T) {
	weights, gradients := []row{{1, 1, 1, -1.9}}, []row{{0.5, -0.002, 0, 3}}
	fastest().adam(weights, make([]row, 1), make([]row, 1), gradients, newAdamStep(1, 0.1, 0.01))
	for i, want := range []float32{0.899, 1.099, 0.999, -nnue.MaxWeight} {
		if got := weights[0][i]; math.Abs(float64(got-want)) > 1e-5 {
			t.Errorf("weight %d is %g, want %g", i, got, want)
		}
	}
	if gradients[0] != (row{}) {
		t.Error("the gradients were not cleared")
	}
}

// A first step of Adam is the rate, so one knight's gradient shows which factors each feature shares with it.
func TestFactorsMoveTheirMembers(t *testing.T) {
	const knights, b1, g1, c1, b5, e4, rate = 64, 1, 6, 2, 33, 28, 0.01
	m := newModel(must(nnue.Named("leorik-3.2", 1)), rand.New(rand.NewPCG(1, 2)))
	clear(m.weights)
	p, f, step := newPass(m, fastest(), 1, 1), newFactors(m, true), newAdamStep(1, rate, 0)
	fading := *step
	fading.keep = 0.5
	p.gradients[0][knights+b1][0] = -1
	p.update(moments{make([]row, len(m.weights)), make([]row, len(m.weights))}, f, &steps{plain: step, square: &fading})
	for feature, shared := range map[int]float64{
		knights + b1: 5, nnue.PieceSquares + knights + b1: 4, knights + g1: 3, knights + c1: 2, knights + b5: 2, knights + e4: 1, b1: 0,
	} {
		if got := float64(m.weights[feature][0]); math.Abs(got-shared*rate) > 1e-6 {
			t.Errorf("feature %d moved by %g, want %g", feature, got, shared*rate)
		}
	}
}

func TestMirroredInputsAreThoseOfTheMirroredBoard(t *testing.T) {
	for _, name := range shapeNames {
		shape := must(nnue.Named(name, 1))
		var in [2]nnue.Inputs
		for i, fen := range []string{"8/5k2/8/3p4/8/1P6/2K3R1/8 b - - 0 1", "8/2k5/8/4p3/8/6P1/1R3K2/8 b - - 0 1"} {
			shape.Encode(new(nnue.BoardOf(new(must(chess.ParseFEN(fen))))), &in[i])
		}
		shape.Mirror(&in[0])
		for i := range 4 {
			slices.Sort(in[i/2].Active[i%2][:])
		}
		if in[0] != in[1] {
			t.Errorf("%s: got %v, want %v", name, in[0], in[1])
		}
	}
}

func TestSameBytesWithAnyJobsAndKernels(t *testing.T) {
	data := spooled(t, randomSamples(2400))
	for _, name := range shapeNames {
		train := func(jobs int, k kernels) []byte {
			trainer := New(must(nnue.Named(name, 40)), schedule(2, 2160), data, jobs)
			trainer.pass.kernels, trainer.pass.model = k, roughModel(trainer.pass.shape)
			return finish(t, trainer)
		}
		want := train(1, fastest())
		if !bytes.Equal(train(7, fastest()), want) {
			t.Errorf("%s: 7 jobs give other weights than 1", name)
		}
		if !testing.Short() && !bytes.Equal(train(2, portable), want) {
			t.Errorf("%s: the portable kernels give other weights than the vector kernels", name)
		}
	}
}

func TestResumingAfterEveryStepChangesNothing(t *testing.T) {
	data, shape := spooled(t, randomSamples(1000)), must(nnue.Named("leorik-3.1", 8))
	start := func() *Trainer { return New(shape, schedule(3, 300), data, 1) }
	trainer := start()
	for !trainer.Done() {
		if err := trainer.Step(); err != nil {
			t.Fatal(err)
		}
		state := must(trainer.Checkpoint())
		trainer = start()
		if trainer.Resume(state[:len(state)/2]) == nil {
			t.Fatal("half a checkpoint was accepted")
		}
		if err := trainer.Resume(state); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(finish(t, trainer), finish(t, start())) {
		t.Error("the resumed run differs")
	}
}

func TestAnEpochSeesEachPositionOnce(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes over a million samples to fill a window")
	}
	samples := make([]Sample, windowRuns*longestRun*6/5)
	for i := range samples {
		samples[i].Board.Occupied = chess.Bitboard(i)
	}
	data, seen := spooled(t, samples), make([]byte, len(samples))
	windows := data.windows(0)
	if len(windows) != 2 || slices.Equal(windows[0], data.windows(1)[0]) {
		t.Errorf("want 2 windows that change with the epoch, got %d", len(windows))
	}
	for _, s := range slices.Concat(data.HeldOut, must(data.read(nil, windows[0])), must(data.read(nil, windows[1]))) {
		seen[s.Board.Occupied]++
	}
	if slices.Min(seen) != 1 || slices.Max(seen) != 1 {
		t.Errorf("positions were seen %d to %d times", slices.Min(seen), slices.Max(seen))
	}
}

func TestExportedNetsBeatMaterialAndAgreeWithTheModel(t *testing.T) {
	if testing.Short() {
		t.Skip("it trains three nets")
	}
	data := spooled(t, randomSamples(60000))
	material := must(data.MaterialLoss())
	for _, name := range shapeNames {
		shape := must(nnue.Named(name, 24))
		trainer := New(shape, schedule(4, 256), data, 1)
		finish(t, trainer)
		evals := data.Evals(must(nnue.Parse(shape, trainer.Weights().File())), 2)
		if loss := data.Loss(shape, evals); loss > material/2 {
			t.Errorf("%s: held-out loss %g, and %g for material", name, loss, material)
		}
		if q := trainer.Quantising(evals); q.MeanError > 5 || q.MaxError > 40 || q.MaxError == 0 {
			t.Errorf("%s: quantising added %+v centipawns", name, *q)
		}
	}
}

func TestMaterialFitFindsTheValues(t *testing.T) {
	samples, want := randomSamples(3000), []float64{0.25, 0.7, 0.8, 1.2, 2.2, 0.1}
	for i := range samples {
		var output float64
		for j, term := range materialTerms(samples[i].Board.Material()) {
			output += term * want[j]
		}
		samples[i].Target = float32(Sigmoid(output))
	}
	if got := fitMaterial(samples); !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-3 }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// BenchmarkStep trains on positions of random games, on one core.
func BenchmarkStep(b *testing.B) {
	data := spooled(b, randomSamples(1<<18))
	for _, name := range shapeNames {
		for _, hidden := range []int{32, 256, 640} {
			b.Run(fmt.Sprint(name, "/", hidden), func(b *testing.B) {
				trainer := New(must(nnue.Named(name, hidden)), schedule(math.MaxInt32, 16384), data, 1)
				for b.Loop() {
					if err := trainer.Step(); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(trainer.Seen())/b.Elapsed().Seconds(), "positions/s")
			})
		}
	}
}
