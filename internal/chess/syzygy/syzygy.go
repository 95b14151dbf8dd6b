// Package syzygy probes Ronald de Man's win-draw-loss tablebases, of up to seven men.
//
// A table holds one ending, such as KRPvKR. A position is turned until it has a
// standard orientation and numbered (index.go), and its value is then found in
// one compressed block (values.go). Where a capture is best, a table may store
// any value that is no better, and it knows nothing of en passant. So a probe
// tries the captures too, which leads into smaller tables.
package syzygy

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// Extension ends the name of a win-draw-loss table.
const Extension = ".rtbw"

// A WDL is the value of a position for the side to move, with the halfmove clock at 0.
type WDL int8

// The values. The fifty-move rule makes a draw of a cursed win and of a blessed loss.
const (
	Loss WDL = iota - 2
	BlessedLoss
	Draw
	CursedWin
	Win
)

// A File is a table on disk. Its name, such as KQvKR.rtbw, says which ending it should hold.
type File struct{ Name, Path string }

// Tables are a set of endings. They are safe for concurrent use, and nil Tables hold no position.
type Tables struct {
	byMaterial map[material]*table
	men        int // in the largest
}

// Open maps the files. It refuses one that is truncated or not what its name says,
// and a set that lacks a table into which another's captures lead.
func Open(files []File) (*Tables, error) {
	t := &Tables{byMaterial: map[material]*table{}}
	for _, file := range files {
		if err := t.add(file); err != nil {
			return nil, errors.Join(fmt.Errorf("the Syzygy table %s: %w", file.Name, err), t.Close())
		}
	}
	for _, m := range slices.Sorted(maps.Keys(t.byMaterial)) {
		for _, next := range m.afterCaptures() {
			if !t.holds(next) {
				err := fmt.Errorf("the Syzygy table %s%s is missing, and captures in %s lead to it", next.usual(), Extension, m)
				return nil, errors.Join(err, t.Close())
			}
		}
	}
	return t, nil
}

func (t *Tables) add(file File) error {
	m, ok := parseMaterial(strings.TrimSuffix(file.Name, Extension))
	if !ok {
		return fmt.Errorf("its name is not that of an ending of 3 to %d men, such as KQvKR%s", maxMen, Extension)
	}
	if t.holds(m) {
		return errors.New("that ending has two files")
	}
	table, err := openTable(file, m)
	if err == nil {
		t.byMaterial[m], t.men = table, max(t.men, m.men())
	}
	return err
}

func (t *Tables) holds(m material) bool {
	return m == bareKings || t.byMaterial[m] != nil || t.byMaterial[m.swapped()] != nil
}

// Close unmaps the files.
func (t *Tables) Close() (err error) {
	for _, table := range t.byMaterial {
		err = errors.Join(err, table.file.Unmap())
	}
	return err
}

// Missing names the files of the endings that are no larger than the largest here, but absent. The smallest come first.
func (t *Tables) Missing() (names []string) {
	for _, m := range endings(t.men) {
		if !t.holds(m) {
			names = append(names, m.String()+Extension)
		}
	}
	return names
}

// Result returns how a game ends from a position under the fifty-move rule, or NoResult if no table holds it.
// A win is certain only with the halfmove clock at 0: the tables cannot tell how much of the clock it needs, so it may be a draw.
func (t *Tables) Result(p *chess.Position) (result chess.Result, certain bool, _ error) {
	value, ok, err := t.Probe(p)
	switch {
	case !ok:
		return chess.NoResult, false, err
	case value > Loss && value < Win, p.HalfmoveClock() >= 100 && p.HasMoves():
		return chess.Draw, true, nil
	case value == Win:
		return chess.WinFor(p.Turn()), p.HalfmoveClock() == 0, nil
	}
	return chess.WinFor(p.Turn().Other()), p.HalfmoveClock() == 0, nil
}

// Probe returns a position's value, if a table holds it. None holds one with a right to castle.
func (t *Tables) Probe(p *chess.Position) (value WDL, ok bool, err error) {
	if t == nil || p.Occupied().Count() > t.men || p.CastlingRooks() != 0 || !t.holds(materialOf(p)) {
		return Draw, false, nil
	}
	value, err = t.search(p, Loss, Win)
	return value, err == nil, err
}

// search returns the value if it lies between the bounds, and otherwise something beyond the one that it passes.
func (t *Tables) search(p *chess.Position, low, high WDL) (WDL, error) {
	var buffer [chess.MaxMoves]chess.Move
	best, captures := Loss, 0
	for _, move := range p.AppendTactical(buffer[:0]) {
		if !p.IsCapture(move) {
			continue
		}
		next := *p
		next.Play(move)
		reply, err := t.search(&next, -high, -max(low, best))
		best, captures = max(best, -reply), captures+1
		if err != nil || best >= high {
			return best, err
		}
	}
	// If every move is en passant, the table takes the position for mate or stalemate.
	if captures > 0 && p.EnPassant() != chess.NoSquare && captures == len(p.AppendMoves(buffer[:0])) {
		return best, nil
	}
	stored, err := t.stored(p)
	return max(best, stored), err
}

func (t *Tables) stored(p *chess.Position) (WDL, error) {
	m := materialOf(p)
	switch table := t.byMaterial[m]; {
	case m == bareKings:
		return Draw, nil
	case table == nil:
		return t.byMaterial[m.swapped()].lookUp(p, true)
	default:
		// Where the sides have the same men, only White's turn is stored.
		return table.lookUp(p, m == m.swapped() && p.Turn() == chess.Black)
	}
}
