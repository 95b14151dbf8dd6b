//go:build mage

// Kingmaker is make for chess-engine datasets. Start with "go tool mage all".
//
//	Set up and run:          all init doctor config build watch
//	Get games and engines:   games engine book selfplay
//	Study king safety:       merged features matched model
//	Make datasets of games:  fengen training fens positions preprocessed static validation
//	Rework datasets:         blend convert shuffle split stats tool
//	Tune and train:          generations net spsa tune apply evalnet
//	Judge a change:          gate loss suite
//	See the results:         report serve log diff trace
//	Check what is built:     status why graph audit verify attest
//	Tend the store:          clean gc push
//	About Kingmaker:         help completion version bench release
//
// Flags follow their target, as in "go tool mage all -pgn='twic/*.pgn' -jobs=8". -set= takes a
// list of any other keys, and "go tool mage help -target=model" describes a target in full.
//
//mage:multiline
package main // Mage puts the comment above in a raw string, so it can hold no backquote.

import (
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/mageargs"
	"github.com/kingmaker/kingmaker/targets"
)

// Aliases lets artifacts answer to their file names.
var Aliases = map[string]any{
	"summary.json": Games, "rejected.tsv": Games, "merged.csv": Merged, "king_features_v4.csv": Features,
	"king_features_matched_v4.csv": Matched, "model.json": Model, "training.txt": Training, "fens.txt": Fens,
	"preprocessed.txt": Preprocessed, "static.txt": Static, "validation.txt": Validation, "games.pgn": Selfplay,
	"suite.json": Suite, "gate.json": Gate, "spsa.json": Spsa, "stats.json": Stats, "training.json": Net, "generations.json": Generations,
	"report.html": Report, "positions.bullet": Positions, "positions.marlin": Positions, "positions.viri": Positions,
	"positions.text": Positions, "positions.texel": Positions, "positions.binpack": Positions, "positions.bin": Positions,
	"positions.plain": Positions, "part-1.epd": Fengen,
	"tune.json": Tune, "tune.patch": Tune, "loss.json": Loss,
}

// All builds the king study, the filtered EPDs, the training text and whatever else is configured.
func All(pgn, seed, executor, jobs, set *string, force, yes, json *bool) { run() }

// Build builds targets by name, such as training:twic or a stage of your own.
func Build(target, pgn, seed, executor, jobs, set *string, force, yes, json *bool) { run("target") }

// Games reads PGN once: it checks every move, filters, and drops duplicates.
func Games(pgn, executor, jobs, set *string, force, yes, json *bool) { run() }

// Engine builds the engines from their sources.
func Engine(pgn, jobs, set *string, force, yes, json *bool) { run() }

// Merged mines the games for kings about to be mated, and for sound kings from draws.
func Merged(pliesBefore, pgn, seed, executor, jobs, set *string, force, yes, json *bool) { run() }

// Features adds the engine's king-safety terms to each mined king.
func Features(engine, pliesBefore, pgn, seed, executor, jobs, set *string, force, yes, json *bool) {
	run()
}

// Matched pairs each mated king with a sound one that faces the same army.
func Matched(engine, pliesBefore, pgn, seed, executor, jobs, set *string, force, yes, json *bool) {
	run()
}

// Model ranks the engine's king defects by how well they foretell mate.
func Model(engine, pliesBefore, pgn, seed, executor, jobs, set *string, force, yes, json *bool) {
	run()
}

// Fengen writes the quiet positions of the games as EPD, with scores and outcomes.
func Fengen(input, output, limit, threads, ignore, engine, pgn, seed, executor, jobs, set *string, force, yes, json *bool) {
	run()
}

// Training writes the quiet positions as ShallowGuess's run-length training text.
func Training(games, output, compress, skip, max, count, drawRatio, pgn, seed, executor, jobs, set *string, force, yes, json *bool) {
	run()
}

// Fens lists the tags and every position of each game.
func Fens(games, output, compress, pgn, executor, jobs, set *string, force, yes, json *bool) { run() }

// Preprocessed writes positions with their result and their place in the game.
func Preprocessed(games, output, compress, skip, max, pgn, executor, jobs, set *string, force, yes, json *bool) {
	run()
}

// Static writes the quiet positions as FENs, each with a label.
func Static(games, output, compress, skip, max, pgn, executor, jobs, set *string, force, yes, json *bool) {
	run()
}

// Validation sets whole games aside from training, and writes their rows.
func Validation(games, output, compress, count, drawRatio, pgn, seed, executor, jobs, set *string, force, yes, json *bool) {
	run()
}

// Positions writes filtered positions as the records that trainers and tuners read.
func Positions(format, preset, output, compress, rescore, nodes, depth, pgn, seed, executor, jobs, set *string, force, yes, json *bool) {
	run()
}

// Convert rewrites training records in another format.
func Convert(input, output, format, from, preset, compress, rescore, nodes, depth, args, seed, jobs, set *string, force, yes, json *bool) {
	run("input")
}

// Stats describes training records, and finds the invalid ones.
func Stats(path, format, args, pgn, jobs, set *string, force, yes, json *bool) { run("path") }

// Shuffle shuffles lines or records, however many, into one file.
func Shuffle(input, output, compress, memoryMB, format, args, pgn, seed, jobs, set *string, force, yes, json *bool) {
	run("input")
}

// Blend shuffles lines or records together into files of equal size.
func Blend(input, parts, rows, output, compress, memoryMB, format, args, pgn, seed, jobs, set *string, force, yes, json *bool) {
	run("input")
}

// Split cuts lines or records, in order, into files of so many rows.
func Split(input, rows, output, compress, format, args, pgn, jobs, set *string, force, yes, json *bool) {
	run("input")
}

// Tool runs one of ShallowGuess's data tools, with its own arguments in -args.
func Tool(args, seed, executor, jobs, set *string, force, yes, json *bool) { run() }

// Selfplay has an engine play itself, and saves the games with their scores.
func Selfplay(engine, games, format, output, nodes, depth, movetime, clock, book, openings, seed, executor, jobs, set *string, force, yes, json *bool) {
	run()
}

// Book keeps the openings of a book that engines find neither dead drawn nor lost.
func Book(input, engine, nodes, depth, movetime, openings, minEval, maxEval, maxDiff, output, seed, executor, jobs, set *string, force, yes, json *bool) {
	run("input")
}

// Suite runs test suites on a changed engine and its baseline.
func Suite(input, candidate, baseline, nodes, depth, movetime, positions, executor, jobs, set *string, force, yes, json *bool) {
	run("input")
}

// Gate plays a changed engine against its baseline, and says whether to keep the change.
func Gate(candidate, baseline, pairs, nodes, depth, movetime, clock, book, openings, elo0, elo1, seed, executor, jobs, set *string, force, yes, json *bool) {
	run()
}

// Spsa tunes the numbers that only games can judge, such as search margins.
func Spsa(engine, tables, options, params, iterations, pairs, nodes, depth, movetime, clock, book, openings, seed, executor, jobs, set *string, force, yes, json *bool) {
	run()
}

// Net trains a network, and quantises it.
func Net(data, shape, hidden, epochs, pgn, seed, executor, jobs, set *string, force, yes, json *bool) {
	run()
}

// Evalnet prints a network's evaluation of positions.
func Evalnet(net, fen, shape, hidden, scale, engine, tolerance, args, set *string, json *bool) {
	run("net", "fen")
}

// Generations repeats self-play, training or tuning, and a gated match.
func Generations(count, method, engine, start, seed, executor, jobs, set *string, force, yes, json *bool) {
	run()
}

// Tune fits the constants of a hand-written evaluation to labelled positions, and writes a patch.
func Tune(engine, tables, data, pgn, seed, executor, jobs, set *string, list, force, yes, json *bool) {
	run()
}

// Loss compares a changed evaluation with its baseline on labelled positions.
func Loss(candidate, baseline, data, positions, pgn, seed, executor, jobs, set *string, force, yes, json *bool) {
	run()
}

// Apply puts the values that a tune found into the engine's sources.
func Apply(target, set *string, json *bool) { runLast("target") }

// Report shows what the workspace has built as one web page.
func Report(title, pgn, seed, executor, jobs, set *string, force, yes, json *bool) { run() }

// Status says which stages are fresh, stale or restorable, and why.
func Status(target, pgn, seed, set *string, check, json *bool) { run("target") }

// Why shows the chain of causes that makes a target stale.
func Why(target, pgn, seed, set *string, json *bool) { run("target") }

// Graph prints the graph of stages as text, DOT or Mermaid.
func Graph(target, format, pgn, set *string, json *bool) { run("target") }

// Audit rehashes outputs and their sources, and names each that is modified, missing, stale or stray.
func Audit(path, pgn, set *string, deep, json *bool) { run("path") }

// Verify computes a target again from nothing, aside, and compares the bytes.
func Verify(target, pgn, seed, jobs, set *string, json *bool) { run("target") }

// Trace names the source file, line, players and ply behind a row.
func Trace(file, path, line *string, json *bool) { run("file", "path", "line") }

// Log lists a target's earlier builds.
func Log(target, set *string, json *bool) { run("target") }

// Diff shows what differs between two builds, by default the last two.
func Diff(target, from, to, set *string, json *bool) { run("target", "from", "to") }

// Attest prints an output's chain as an in-toto statement with SLSA provenance.
func Attest(path *string, json *bool) { run("path") }

// Gc removes old results from the store, but none that the current outputs need.
func Gc(maxSize, maxAge *string, dryRun, json *bool) { runLast() }

// Clean removes outputs that Kingmaker wrote.
func Clean(target, pgn, set *string, dryRun, json *bool) { runLast("target") }

// Push uploads what the shared cache lacks.
func Push(target, remote, pgn, jobs, set *string, verify, json *bool) { runLast("target") }

// Init writes a first kingmaker.toml for your engine, or for a copy of Squire.
func Init(dir *string, json *bool) { runLast("dir") }

// Doctor checks the inputs, the compilers and each engine.
func Doctor(engine, pgn, set *string, json *bool) { run("engine") }

// Watch builds, and builds again whenever a source, input or setting changes.
func Watch(target, pgn, seed, executor, jobs, set *string, force, yes, json *bool) { run("target") }

// Serve shows the workspace in a browser, where it can be built and books can be evaluated.
func Serve(port, allow, pgn, seed, executor, jobs, set *string, json *bool) { run() }

// Config prints every key with its value, default and meaning.
func Config(key, pgn, set *string, json *bool) { run("key") }

// Help lists the targets, or describes one.
func Help(target *string, json *bool) { run("target") }

// Completion prints a script that completes the binary's targets in a shell.
func Completion(shell *string) { run("shell") }

// Version prints Kingmaker's version.
func Version(json *bool) { run() }

// Bench measures Kingmaker beside its peers.
func Bench(pgn, only, runs *string, json *bool) { run() }

// Release builds archives for Linux, macOS, FreeBSD and Windows.
func Release(platforms, output *string, json *bool) { run() }

// words is what remains of the command line.
var words = os.Args[1:]

// run does the next target on the command line. The named flags are its arguments.
func run(positional ...string) { do(next(positional)) }

// runLast is for a target that must not act on half of what was meant. Mage would
// run `clean model` as a bare clean, and only then look at the second word.
func runLast(positional ...string) {
	args := next(positional)
	if len(words) > 0 {
		refuse(fmt.Errorf("%s must come last, and takes only -flag=value, but %q follows it", args[0], words[0]))
	}
	do(args)
}

func next(positional []string) (args []string) {
	var err error
	if args, words, err = mageargs.Next(words, positional...); err != nil {
		refuse(err)
	}
	return args
}

func refuse(err error) {
	_, _ = fmt.Fprintln(os.Stderr, "kingmaker:", err)
	os.Exit(2)
}

func do(args []string) {
	go stopWithParent(os.Getppid())
	if status := targets.Main(append([]string{mageargs.Mark}, args...)); status != 0 {
		os.Exit(status)
	}
}

// stopWithParent makes up for Mage, which dies of SIGTERM without passing it on.
func stopWithParent(parent int) {
	for os.Getppid() == parent {
		time.Sleep(100 * time.Millisecond)
	}
	if self, err := os.FindProcess(os.Getpid()); err == nil {
		_ = self.Signal(syscall.SIGTERM)
	}
}

// bench times whole commands of the running program, which then has to behave as the binary does.
func init() {
	if os.Getenv(mageargs.AsBinary) != "" {
		os.Exit(targets.Main(os.Args[1:]))
	}
}
