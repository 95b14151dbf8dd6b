package bench

// This file runs the other tools.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/notnil/chess"
)

// findPeer returns the first of the programs that is installed.
func findPeer(names ...string) (string, error) {
	for _, candidate := range append(slices.Clip(names), "/usr/games/"+names[0]) {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", errors.New("it is not installed")
}

func (b *bench) pgnExtract(ctx context.Context, args ...string) (timing, error) {
	program, err := findPeer("pgn-extract")
	if err != nil {
		return timing{}, err
	}
	return best(b.Runs, func() (timing, error) { return timePeer(ctx, b.Dir, nil, program, append(args, b.games.path)...) })
}

func (b *bench) measureUnit(ctx context.Context) error {
	work := fmt.Sprintf("pgn-extract -s -r, on %d games in %d MB", len(b.games.starts), b.games.size/1e6)
	t, err := b.pgnExtract(ctx, "-s", "-r")
	b.unit = t.cpu
	if err != nil {
		b.report(Row{Work: work, Skipped: err.Error() + ", so no figure is given in P"})
	} else {
		b.report(b.inUnits(work, t))
	}
	return ctx.Err()
}

// notnilGames is how many games notnil/chess is given. All of a large set would take it a quarter of an hour.
const notnilGames = 1000

func (b *bench) peers(ctx context.Context) error {
	const listing = "pgn-extract -Wepd, which lists positions as fens does"
	if t, err := b.pgnExtract(ctx, "-s", "-Wepd", "-o", os.DevNull); err != nil {
		b.report(Row{Work: listing, Skipped: err.Error()})
	} else {
		b.report(b.inUnits(listing, t))
	}
	file, err := os.Open(b.games.path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	var spent time.Duration
	var read int64
	sample := b.games.shuffled(0)[:min(notnilGames, len(b.games.starts))]
	for _, game := range sample {
		start, size := b.games.span(game)
		text := make([]byte, size)
		if _, err := file.ReadAt(text, start); err != nil || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		began := time.Now()
		if readWithNotnil(text) {
			spent, read = spent+time.Since(began), read+size
		}
	}
	work := fmt.Sprintf("notnil/chess reading, scaled up from %d games", len(sample))
	if read == 0 {
		b.report(Row{Work: work, Skipped: "it can read none of them"})
		return nil
	}
	seconds := spent.Seconds() * float64(b.games.size) / float64(read)
	b.report(b.inUnits(work, timing{cpu: seconds, wall: seconds}))
	return nil
}

func readWithNotnil(text []byte) (ok bool) {
	defer func() { _ = recover() }() // It panics on some comments.
	_, err := chess.PGN(bytes.NewReader(text))
	return err == nil
}

// A pipelinePeer is a tool that decides what is stale, set up with one step that reads the games.
type pipelinePeer struct {
	program, file, text string
	setUp               []string
	run                 string
}

var pipelinePeers = []pipelinePeer{
	{
		program: "dvc", file: "dvc.yaml", run: "repro",
		text:  "stages:\n  count:\n    cmd: wc -l games.pgn > count.txt\n    deps: [games.pgn]\n    outs: [count.txt]\n",
		setUp: []string{"init --no-scm", "config core.check_update false", "config core.analytics false"},
	},
	{
		program: "snakemake", file: "Snakefile", run: "--cores 1",
		text: "rule count:\n    input: 'games.pgn'\n    output: 'count.txt'\n    shell: 'wc -l {input} > {output}'\n",
	},
}

func (b *bench) peerNoop(ctx context.Context, peer pipelinePeer) (timing, error) {
	program, err := findPeer(peer.program)
	if err != nil {
		return timing{}, err
	}
	dir := filepath.Join(b.Dir, peer.program)
	err = errors.Join(os.Mkdir(dir, 0o777), os.WriteFile(filepath.Join(dir, peer.file), []byte(peer.text), 0o666),
		os.Link(b.games.path, filepath.Join(dir, "games.pgn")))
	env := []string{"DVC_NO_ANALYTICS=1", "DVC_SITE_CACHE_DIR=" + filepath.Join(dir, ".site"), "XDG_CACHE_HOME=" + filepath.Join(dir, ".cache")}
	for _, command := range append(peer.setUp, peer.run) {
		if err == nil {
			_, err = timePeer(ctx, dir, env, program, strings.Fields(command)...)
		}
	}
	if err != nil {
		return timing{}, err
	}
	return best(3*b.Runs, func() (timing, error) { return timePeer(ctx, dir, env, program, strings.Fields(peer.run)...) })
}
