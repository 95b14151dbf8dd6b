package shallowguess

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/chess/pgn"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

var usual = Window{Skip: 10, Max: 200}

// stored returns the games of a text as one stored shard.
func stored(t testing.TB, text []byte) []byte {
	t.Helper()
	w := gameset.NewWriter(nil, nil)
	for game, err := range pgn.Read(bytes.NewReader(text)) {
		if err != nil || game.Fault != nil {
			t.Fatal(err, game)
		}
		w.Add(game)
	}
	return w.Shard
}

func public(t testing.TB, name string) []byte {
	t.Helper()
	r, err := unpack.Open(unpack.Path(testkit.Data(t, name)))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = r.Close() }()
	data, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func convert(t testing.TB, step Step, input []byte) *recipe.Shard {
	t.Helper()
	s := &recipe.Shard{Inputs: [][]byte{input, {gameset.Version}}}
	if err := Shard(context.Background(), s, step); err != nil {
		t.Fatal(err)
	}
	return s
}

// randomGames has games of every result and start, some of them very long.
func randomGames(n int) (text []byte) {
	random := rand.New(rand.NewPCG(1, 2))
	for game := range n {
		p := chess.Start()
		if game%3 == 0 {
			p = chess.Start960(random.IntN(960), random.IntN(960))
		}
		result := chess.Result(random.IntN(4))
		text = fmt.Appendf(text, "[Event \"A\"]\n[Result \"%v\"]\n[FEN \"%s\"]\n\n", result, p.FEN())
		for range []int{0, 12, 60, 150, 900}[random.IntN(5)] {
			if moves := p.AppendMoves(nil); len(moves) > 0 {
				move := moves[random.IntN(len(moves))]
				text = append(p.AppendSAN(text, move), ' ')
				p.Play(move)
			}
		}
		text = fmt.Appendf(text, "%v\n\n", result)
	}
	return text
}

func TestEveryWayToAFormGivesTheSameText(t *testing.T) {
	order := []Form{Games, FENs, Preprocessed, Static, Training}
	texts := map[Form][]byte{Games: stored(t, randomGames(60))}
	for i, to := range order[1:] {
		for _, from := range order[:i+1] {
			s := convert(t, NewStep(from, to, Window{Skip: 3, Max: 300}), texts[from])
			if from == Games {
				texts[to] = s.Out
			}
			if s.Rows == 0 || !bytes.Equal(s.Out, texts[to]) {
				t.Errorf("%s from %s has %d rows and differs from that from games %s", to, from, s.Rows, s.Side)
			}
			unexplained := int64(0)
			for _, count := range s.Counts {
				if count.Name == "positions" {
					unexplained += count.N
				} else if count.Name != "games" {
					unexplained -= count.N
				}
			}
			if unexplained != 0 {
				t.Errorf("%s from %s: the counts %v do not add up", to, from, s.Counts)
			}
		}
	}
}

func TestFENsEqualTheBoardsOwn(t *testing.T) {
	err := gameset.Decode(stored(t, randomGames(200)), nil, func(g *gameset.Game) error {
		board := newFENBoard(&g.Start)
		for i, move := range g.Moves {
			// Leaving some positions out lets changes pile up, as the filters do.
			board.play(move)
			if i%7 < 2 {
				continue
			}
			if got, want := board.appendFEN(nil), board.AppendFEN(nil, chess.AlwaysEnPassant); !bytes.Equal(got, want) {
				return fmt.Errorf("got %s, want %s", got, want)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestLabelsAreThoseOfAPrinter(t *testing.T) {
	for total := 1; total <= 400; total++ {
		for count := 1; count <= total; count++ {
			half := 0.5 * (float32(count) / float32(total))
			for halfPoints, label := range []float32{0.5 - half, 0.5, 0.5 + half} {
				want := "," + strconv.FormatFloat(float64(label), 'f', 2, 32) + "\n"
				if got := allLabels().static[place{halfPoints, count, total}.hundredths()]; got != want {
					t.Fatalf("position %d of %d has the label %q, want %q", count, total, got, want)
				}
			}
		}
	}
}

func TestKnownRows(t *testing.T) {
	const fen = "8/5k2/8/3p4/8/1P6/2K3R1/8 b - - 7 52"
	for _, c := range []struct {
		from, to    Form
		input, want string
	}{
		{Static, Training, fen + ",0.93\r\n\r\n", "27X305X91X204X123X13,0.06999999\n"},
		{Static, Training, "\ufeff" + fen + ",0.125", "27X305X91X204X123X13,0.875\n"},
		{Preprocessed, Static, fen + ",1,1,4\n" + fen + ",1.0,3,4\n", fen + ",0.62\n" + fen + ",0.88\n"},
		{FENs, Preprocessed, "[Result \"0-1\"]\n" + fen + "\n[Result \"*\"]\n" + fen + "\n[Event \"A\"]\n" + fen, fen + ",0,1,1\n"},
		{Games, FENs, "[FEN \"" + fen + "\"] [White \"\"A\"\"]\n½-½", "[FEN \"" + fen + "\"]\n[White \"\\\"A\\\"\"]\n[Result \"1/2-1/2\"]\n\n" + fen + "\n\n"},
	} {
		input := []byte(c.input)
		if c.from == Games {
			input = stored(t, input)
		}
		if s := convert(t, Step{From: c.from, To: c.to, Window: Window{Max: 200}}, input); string(s.Out) != c.want {
			t.Errorf("%q gives %q %s, want %q", c.input, s.Out, s.Side, c.want)
		}
	}
}

func TestMalformedLines(t *testing.T) {
	const fen = chess.StartFEN
	for _, c := range []struct {
		from        Form
		input, want string
	}{
		{FENs, "[Event \"A\"]\n\n1. e4 e5 2. Nf3 *", `!2 "1. e4 e5 2. Nf3 *" is not a position`},
		{FENs, fen + "\n[\n", `!1 "[" is not a tag`},
		{Preprocessed, fen + ",1,11,50\n" + fen + ",1,12", "!1 expected fen,result,count,total"},
		{Preprocessed, fen + ",1,12,5", `!0 "12,5" is not a count and a total`},
		{Preprocessed, fen + ",1,0,0", `!0 "0,0" is not a count and a total`},
		{Preprocessed, fen + ",0.7,11,50", `!0 the result "0.7"`},
		{Static, fen + ",1,11,50", "!0 expected fen,label"},
		{Static, fen + ",", `!0 the label ""`},
		{Static, "8/8/8/8/8/8/8/8 w - - 0 1,0.5", "exactly one king"},
	} {
		s := convert(t, Step{From: c.from, To: Training, Window: usual}, []byte(c.input))
		if !strings.Contains(string(s.Side), c.want) || len(s.Out) > 0 {
			t.Errorf("%q gives %q and the fault %q, want %q", c.input, s.Out, s.Side, c.want)
		}
	}
}

func TestAnInsertionChangesFewPieces(t *testing.T) {
	if testing.Short() {
		t.Skip("cuts many megabytes")
	}
	var text []byte
	for game := range 3000 {
		text = fmt.Appendf(text, "[Event \"A\"]\n[Result \"*\"]\n\n%s\n", strings.Repeat(fmt.Sprintf("%60d\n", game), 40))
		for ply := range 40 {
			text = fmt.Appendf(text, "%50d %d\n", game, ply)
		}
	}
	for _, form := range []Form{FENs, Static} {
		known := map[string]bool{}
		for round, text := range [][]byte{text, append([]byte("[Event \"B\"]\n\nfirst\n\n"), text...)} {
			var joined []byte
			fresh := 0
			err := cut(recipe.MemoryFile("memory", text), form, func(p piece) error {
				if p.line != 1+bytes.Count(joined, []byte{'\n'}) || form == FENs && !bytes.HasPrefix(p.text, []byte("[Event")) {
					t.Fatalf("%s: a piece at line %d starts with %.20q", form, p.line, p.text)
				}
				joined = append(joined, p.text...)
				if !known[string(p.text)] {
					known[string(p.text)] = true
					fresh++
				}
				return nil
			})
			if err != nil || !bytes.Equal(joined, text) || round == 0 && fresh < 5 || round == 1 && fresh > 2 {
				t.Errorf("%s, round %d: %d new pieces hold %d of %d bytes", form, round, fresh, len(joined), len(text))
			}
		}
	}
}

func BenchmarkFromGames(b *testing.B) {
	games := stored(b, public(b, "games/small.pgn"))
	for _, to := range []Form{FENs, Preprocessed, Static, Training} {
		b.Run(string(to), func(b *testing.B) {
			s := convert(b, NewStep(Games, to, usual), games)
			positions := s.Counts[1].N
			for b.Loop() {
				s.Out = s.Out[:0]
				if err := Shard(context.Background(), s, NewStep(Games, to, usual)); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(positions)/float64(b.N), "ns/position")
		})
	}
}
