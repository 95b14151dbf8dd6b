package bench

// This file times games from xz and 7z, as rating lists publish them.

import (
	"context"
	"os"
	"path/filepath"
)

// packedGames bounds the time that packing takes, which is many times that of unpacking.
const packedGames = 50_000

// A packer is a program that makes an archive, and that is timed as it tests one.
type packer struct {
	suffix     string
	programs   []string
	pack, test func(plain string) []string
}

var packers = []packer{
	{".xz", []string{"xz"},
		func(plain string) []string { return []string{"--keep", "--force", plain} },
		func(plain string) []string { return []string{"--test", plain + ".xz"} }},
	{".7z", []string{"7zz", "7z"},
		func(plain string) []string { return []string{"a", plain + ".7z", plain} },
		func(plain string) []string { return []string{"t", plain + ".7z"} }},
}

func (b *bench) packed(ctx context.Context) error {
	plain := filepath.Join(b.Dir, "packed.pgn")
	if err := b.games.write(plain, os.O_TRUNC, b.games.order(0, min(packedGames, len(b.games.starts)))); err != nil {
		return err
	}
	for _, p := range packers {
		work := "games from " + p.suffix[1:]
		program, err := findPeer(p.programs...)
		if err != nil {
			b.report(Row{Work: work, Skipped: p.programs[0] + " is not installed"})
			continue
		}
		if _, err := timePeer(ctx, b.Dir, nil, program, p.pack(plain)...); err != nil {
			return err
		}
		peer, err := best(b.Runs, func() (timing, error) { return timePeer(ctx, b.Dir, nil, program, p.test(plain)...) })
		if err != nil {
			return err
		}
		own, other, err := b.bothFromNothing(ctx, plain+p.suffix, "games", "--jobs=1")
		if err != nil {
			return err
		}
		// The smallest file may take no time that can be measured.
		b.report(own.against(work, own.cpu/max(peer.cpu, 0.001), "times the CPU time of unpacking by "+filepath.Base(program)))
		b.reportOther(work, other, other.cpu/own.cpu, "times the CPU time")
	}
	return nil
}
