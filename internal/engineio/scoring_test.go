package engineio

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/kingmaker/kingmaker/internal/testing/enginetest"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

// scripted returns an engine that speaks UCI, and otherwise does as the cases of a shell script say.
// In them $n is 900 for each queen that White has more than Black, and $own the same for the side to move.
func scripted(t *testing.T, cases string) *Session {
	if runtime.GOOS == "windows" {
		t.Skip("it needs a shell")
	}
	path := filepath.Join(t.TempDir(), "engine")
	script := `#!/bin/sh
while read -r line; do case $line in
uci) echo uciok;; isready) echo readyok;; quit) exit;; ucinewgame) ;;
position*) set -- $line; n=0; case $3 in *Q*) n=900;; esac; case $3 in *q*) n=$((n-900));; esac; own=$n; [ $4 = w ] || own=$((-n));;
` + cases + "\n*) echo unknown command;; esac; done\n"
	if err := os.WriteFile(path, []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	return open(t, enginetest.NewWorker(t, path), Settings{})
}

func TestAnEngineThatNeverAnswersIsToldSo(t *testing.T) {
	if !testkit.InCI() {
		t.Skip("it waits for several time-outs")
	}
	t.Parallel()
	s := scripted(t, "go*) ;;")
	_, err := s.FindScoring(t.Context())
	wantError(t, err, "never answers `go`")
	_, err = s.ObeyedLimit(t.Context(), 1000)
	wantError(t, err, "never answers `go`")
}

func TestTheUsualRepliesGiveWhitesScore(t *testing.T) {
	for cases, want := range map[string]string{
		`eval) echo "eval: ${own}cp";;`:                                          "`eval`",
		`eval) echo "static eval: ${own}cp";;`:                                   "`eval`",
		`eval) echo "Material: 3"; echo "Static eval: $((n/100)).00";;`:          "`eval`",
		`eval) echo " Pawn : 7"; echo " Total : $n";;`:                           "`eval`",
		`eval) echo $own;;`:                                                      "`eval`",
		`evalqs) exit 3;; eval) echo "info string score $n";;`:                   "`eval`",
		`d) echo "Key: 0x12"; echo "Eval (from Black's POV): $((own/100)).00";;`: "`d`",
	} {
		s := scripted(t, cases)
		scoring, err := s.FindScoring(t.Context())
		if err != nil {
			t.Errorf("%s: %v", cases, err)
			continue
		}
		got, err := s.Scores(t.Context(), scoring, lopsidedPositions())
		if err != nil || scoring.String() != want || !slices.Equal(got.Evals, []int32{-900, -900, -900}) {
			t.Errorf("%s is asked by %s, and gives %v, %v", cases, scoring, got.Evals, err)
		}
	}
}

func TestASearchScoresAnEngineWithNoStaticCommand(t *testing.T) {
	s := realEngine(t, "ethereal-chess")
	scoring, err := s.FindScoring(t.Context())
	if err != nil || scoring.Search != (Limit{Depth: 1}) {
		t.Fatalf("it is asked by %+v, %v", scoring, err)
	}
	positions := append(lopsidedPositions(), trialPosition())
	got, err := s.Scores(t.Context(), scoring, positions)
	if err != nil || slices.Max(got.Evals[:3]) > -400 || max(got.Evals[3], -got.Evals[3]) > 200 {
		t.Fatalf("it gave %v, %v", got.Evals, err)
	}
	for i, leaf := range got.Leaves {
		if leaf.Repeats(positions[i]) {
			t.Errorf("the leaf of %s is that position itself", leaf.FEN())
		}
	}
}
