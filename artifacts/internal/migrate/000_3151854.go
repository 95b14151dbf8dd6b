package migrate

// This file is the migration from commit 3151854. That release observed nothing, had Kingmaker's code in every key,
// stored games as the PGN that it wrote, and keyed rescoring by a few games of a shard and not by positions.

import (
	"bytes"
	"context"
	"iter"
	"maps"
	"math"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/data/posfilter"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/engineio/transcript"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

type version0 struct{}

// completeManifest infers the engine time of a manifest that records neither that nor what was observed.
func (version0) completeManifest(m *manifest.Manifest) {
	if m.EngineSeconds > 0 || m.Observed != nil {
		return
	}
	recipe := path.Base(m.Code.Package)
	usedEngine := slices.ContainsFunc(m.Inputs, func(in manifest.Input) bool { return in.Role == "engine" })
	if slices.Contains([]string{"selfplay", "gate", "suite", "booksearch"}, recipe) || recipe == "positions" && usedEngine {
		m.EngineSeconds = max(m.Seconds, 0.001)
	}
}

// findResult adopts the result of the same program on the same inputs.
// A workspace adopts each only once, since afterwards a difference in what is observed is news.
func (version0) findResult(ctx context.Context, s *Stage, draft *manifest.Manifest) *record.Stage {
	if s.LookOnly || s.Aside != "" || s.Store.Has(watchedMark(draft)) {
		return nil
	}
	for _, build := range s.builds(ctx, draft.Code.Package) {
		takenMark := donePrefix + build.Key.String()
		if build.Version > 0 || s.Store.Has(takenMark) {
			continue
		}
		old := s.load(ctx, build.Key)
		if old == nil {
			continue
		}
		if then := s.asMadeBy(draft, old.Manifest); then.Key == build.Key {
			if result := s.adopt(draft, s.Find(ctx, then)); result != nil {
				_ = s.Store.WriteFile(takenMark) // The store has just taken a larger file.
				return result
			}
		}
	}
	return nil
}

const notObserved = "an earlier release made it, and observed nothing; --force runs it again under watch"

func (s *Stage) adopt(draft *manifest.Manifest, old *record.Stage) *record.Stage {
	if old == nil {
		return nil
	}
	m := record.WithResults(draft, Manifest(old.Manifest))
	m.Observed = &manifest.Observed{Unseen: []string{notObserved}}
	if draft.Observed != nil {
		m.Observed.Variables = draft.Observed.Variables
	}
	m.Adopted = []manifest.Adoption{{Kingmaker: old.Manifest.Kingmaker, Code: old.Manifest.Code.Digest}}
	result := *old
	result.Version, result.Manifest = record.StageVersion, m
	if m.ComputeKey() != draft.Key || s.Store.PutRecord(store.Name(store.Stages, draft.Key), result) != nil {
		return nil
	}
	return &result
}

// asMadeBy returns the draft as the release that wrote old would have had it. That knew no parameter
// which has been added since, so one that still has its default is left out.
func (s *Stage) asMadeBy(draft, old *manifest.Manifest) *manifest.Manifest {
	defaults := reflect.New(reflect.TypeOf(s.Recipe.Params))
	settings.Defaults(defaults.Interface())
	unset := settings.Flatten(draft.Section, defaults.Elem().Interface())
	then := draft.Unobserved()
	then.Code, then.Params = old.Code, maps.Clone(then.Params)
	maps.DeleteFunc(then.Params, func(name string, value manifest.Value) bool {
		_, known := old.Params[name]
		return !known && string(value) == unset[name]
	})
	return withQuickSecrets(then, s.Secret)
}

func watchedMark(m *manifest.Manifest) string {
	return store.Verdicts + "/watched-" + m.Unobserved().Key.String()
}

// Superseded reports whether a result was adopted unobserved, although it is now known what its program reads.
func (s *Stage) Superseded(result *record.Stage) bool {
	return s.Recipe.Traits.UserProgram && len(result.Manifest.Adopted) > 0 && s.Store.Has(watchedMark(result.Manifest))
}

// Published retires what the stage's new outputs replace: any adopted result of a program that has now
// been watched, and the manifest that a tool had inside its folder, where ShallowGuess reads it as data.
func (s *Stage) Published(m *manifest.Manifest, outputs []workspace.Output) error {
	if s.Recipe.Traits.UserProgram && len(m.Adopted) == 0 {
		_ = s.Store.WriteFile(watchedMark(m)) // The store has just taken a larger file.
	}
	for _, out := range outputs {
		inner := path.Join(out.Path, strings.ReplaceAll(s.Name, ":", "-")+manifest.Suffix)
		if !strings.HasPrefix(s.Name, "tool:") || inner == out.Manifest {
			continue
		}
		if old, err := manifest.Read(s.OutputPath(inner)); err == nil && old.Stage == s.Name {
			return workspace.Remove(s.OutputPath(inner))
		}
	}
	return nil
}

// convertShards looks at the games of every build, since one of 9378f52 that accumulates games may list this release's.
func (version0) convertShards(c *conversion, shards iter.Seq[shard]) iter.Seq[shard] {
	ours := c.build != nil && c.build.Version == 0
	converted := func(yield func(shard) bool) {
		for s := range shards {
			if ours {
				s.Seconds = c.build.Manifest.Seconds / float64(len(c.build.Shards))
				s.topicFiles = describeFiles(c.build.Manifest.Inputs, s.Uses, false)
			}
			if c.convertPGN(&s) && !yield(s) {
				return
			}
		}
	}
	if ours && c.recipe == "positions" {
		return c.recut(converted)
	}
	return converted
}

// convertPGN turns a shard's games into a transcript if they are PGN, and reports whether it could.
func (c *conversion) convertPGN(s *shard) (ok bool) {
	var old struct {
		Engine engineio.Settings
		Rules  oldRules
	}
	if !bytes.HasPrefix(s.Out, []byte("[Event ")) {
		return true
	}
	if !decode(s.Args, &old) || c.build == nil {
		return false
	}
	// Such a shard names neither its code nor its engine.
	m := c.build.Manifest
	if i := slices.IndexFunc(m.Inputs, func(in manifest.Input) bool { return in.Role == old.Engine.Role }); i >= 0 {
		s.Code, s.Engine = m.Code.Digest, m.Inputs[i].Content()
	}
	s.Out, ok = transcriptOfPGN(s.Out, old.Rules.Limit.Timed())
	return ok
}

// endsByWords gives the end of a game by the last words of its last comment.
var endsByWords = map[string]string{
	"mates": "checkmates", "by stalemate": "stalemates", "3-fold repetition": "repetitions", "fifty moves rule": "fifty_moves",
	"mating material": "insufficient_material", "resigns": "resignations",
	"wins by adjudication": "adjudicated_wins", "Draw by adjudication": "adjudicated_draws",
	"wins by adjudication: SyzygyTB": "tablebase_wins", "Draw by adjudication: SyzygyTB": "tablebase_draws",
	"illegal move": "illegal_moves", "disconnects": "crashes", "loses on time": "timeouts",
}

var (
	results  = map[string]chess.Result{"1-0": chess.WhiteWins, "0-1": chess.BlackWins, "1/2-1/2": chess.Draw}
	pgnToken = regexp.MustCompile(`\{[^}]*\}|\S+`)
)

func transcriptOfPGN(text []byte, timed bool) (out []byte, ok bool) {
	parts := strings.Split(string(text), "\n\n")
	for n := 0; 2*n+1 < len(parts); n++ {
		game := transcript.Game{FEN: chess.StartFEN, HasTimes: timed}
		if _, rest, found := strings.Cut(parts[2*n], "\n[FEN \""); found {
			game.FEN, _, _ = strings.Cut(rest, `"`)
		}
		if !readMoves(&game, parts[2*n+1]) {
			return nil, false
		}
		out = transcript.Append(out, game)
	}
	return out, len(out) > 0
}

func readMoves(game *transcript.Game, text string) bool {
	board, err := chess.ParseFEN(game.FEN)
	tokens := pgnToken.FindAllString(text, -1)
	if err != nil || len(tokens) < 2 {
		return false
	}
	game.Result = results[tokens[len(tokens)-1]]
	for words, end := range endsByWords {
		if strings.HasSuffix(tokens[len(tokens)-2], words+"}") {
			game.End = end
		}
	}
	for _, token := range tokens[:len(tokens)-1] {
		comment, isComment := strings.CutPrefix(token, "{")
		comment, _, _ = strings.Cut(strings.TrimSuffix(comment, "}"), ",")
		switch {
		case strings.HasSuffix(token, "."), isComment && len(game.Searches) == 0:
		case !isComment:
			move, err := chess.ParseMove(&board, token)
			if err != nil {
				return false
			}
			board.Play(move)
			game.Moves, game.Searches = append(game.Moves, move), append(game.Searches, engineio.Result{})
		case comment == "book":
			game.Searches = nil
		default:
			readComment(comment, &game.Searches[len(game.Searches)-1])
		}
	}
	return game.End != "" && game.Result != chess.NoResult
}

// readComment reads a score in pawns or in plies to mate, a depth and perhaps a time.
func readComment(comment string, search *engineio.Result) {
	for word := range strings.FieldsSeq(comment) {
		if spent, err := time.ParseDuration(word); err == nil {
			search.Elapsed = spent
		}
		score, depth, found := strings.Cut(word, "/")
		if !found {
			continue
		}
		search.Depth, _ = strconv.Atoi(depth)
		number, _ := strconv.ParseFloat(strings.Replace(score, "M", "", 1), 64)
		search.Score = engineio.Score{Known: true, Value: int(math.Round(100 * number))}
		if strings.Contains(score, "M") {
			search.Score = engineio.Score{Known: true, Mate: true, Value: int(math.Ceil(number / 2))}
		}
	}
}

// gamesPerSearch is how many games a shard of rescoring had.
const gamesPerSearch = 16

// recut gathers the scores of rescoring into searches as they have been cut since 9378f52.
// Each old shard also goes on without its scores, for the sake of the answers that its worker remembered.
func (c *conversion) recut(shards iter.Seq[shard]) iter.Seq[shard] {
	return func(yield func(shard) bool) {
		games := gamesInHand{seen: map[gameset.ID]bool{}}
		var search shard
		var fens []byte
		endSearch := func() bool {
			s := search
			s.Inputs = []recipe.Blob{recipe.Inline(fens)}
			s.Counts = []recipe.Count{{Name: "rescored", N: int64(len(s.Out) / 2)}}
			search.Out, search.Seconds, fens = nil, 0, nil
			return len(s.Out) == 0 || yield(s)
		}
		for s := range shards {
			if !yield(shard{Work: s.Work, topicFiles: s.topicFiles}) {
				return
			}
			positions := c.positionsOf(s, &games)
			if len(positions) == 0 || 2*len(positions) != len(s.Out) {
				continue
			}
			search.Work, search.topicFiles = s.Work, s.topicFiles
			search.Seconds += s.Seconds
			for i := range positions {
				fens = append(positions[i].AppendFEN(fens, chess.Shredder), '\n')
				search.Out = append(search.Out, s.Out[2*i:][:2]...)
				n := len(search.Out) / 2
				if (n == 4096 || n >= 256 && positions[i].Hash()%512 == 0) && !endSearch() {
					return
				}
			}
		}
		endSearch()
	}
}

// gamesInHand is the shard of games that was last read, the masks that its searches may have had, and all the games so far.
type gamesInHand struct {
	digest digest.Digest
	data   []byte
	masks  map[digest.Digest]gameset.Mask
	seen   map[gameset.ID]bool
}

// positionsOf returns the positions that a shard scored, or none if its games are lost.
// It reads this release's own shards of games, as the present ones differ wherever a comment is read better now.
func (c *conversion) positionsOf(s shard, games *gamesInHand) (positions []chess.Position) {
	var old struct {
		Search *search
		Pass   posfilter.Pass
	}
	if !decode(s.Args, &old) || old.Search == nil || len(s.Inputs) != 2 {
		return nil
	}
	if s.Inputs[0].Digest != games.digest {
		games.digest = s.Inputs[0].Digest
		if c.Cache.Usable() {
			c.Cache.FetchObjects(c.ctx, c.Name, []digest.Digest{games.digest})
		}
		games.data, _ = c.Store.Object(games.digest, nil) // Games that are lost have no masks.
		games.masks = possibleMasks(games.data, games.seen)
	}
	mask, found := games.masks[s.Inputs[1].Digest]
	if !found {
		return nil
	}
	filter := posfilter.New(nil, old.Pass)
	_ = gameset.Decode(games.data, mask, func(g *gameset.Game) error { // possibleMasks has decoded them without error.
		if !g.Labelled {
			return nil
		}
		var leaf records.Record
		played := records.Record{Position: g.Start}
		for _, move := range g.Moves {
			played.Move, played.Result = move, records.Result(g.Result.HalfPoints())
			if admitted := filter.Admit(&played, &leaf, uint64(g.ID)); admitted != nil {
				positions = append(positions, admitted.Position)
			}
			played.Position.Play(move)
		}
		return nil
	})
	return positions
}

// possibleMasks returns the masks that searches of a shard may have had, with duplicates dropped or
// kept, by the digests that alone were stored. seen holds the games so far, and is added to.
func possibleMasks(games []byte, seen map[gameset.ID]bool) map[digest.Digest]gameset.Mask {
	var all, unique gameset.Shard
	err := gameset.Decode(games, nil, func(g *gameset.Game) error {
		all.Games++
		if seen[g.ID] {
			unique.Duplicates.Add(g.Index)
		} else {
			seen[g.ID] = true
			unique.Games++
		}
		return nil
	})
	masks := map[digest.Digest]gameset.Mask{}
	for _, whole := range []gameset.Shard{all, unique} {
		if err != nil || whole.Games == 0 {
			continue
		}
		for _, piece := range pieces(whole) {
			masks[piece.Task(nil).Inputs[1].Digest] = piece.Duplicates
		}
	}
	return masks
}

// pieces cuts a shard into runs of games, each of which masks all the others.
func pieces(whole gameset.Shard) (all []gameset.Shard) {
	var kept []int
	for game := 0; int64(len(kept)) < whole.Games; game++ {
		if !whole.Duplicates.Has(game) {
			kept = append(kept, game)
		}
	}
	size := max(kept[len(kept)-1]/8+1, len(whole.Duplicates))
	for run := range slices.Chunk(kept, gamesPerSearch) {
		others := bytes.Repeat([]byte{0xff}, size)
		for _, game := range run {
			others[game/8] &^= 1 << (game % 8)
		}
		all = append(all, gameset.Shard{Blob: whole.Blob, Duplicates: others, Games: int64(len(run))})
	}
	return all
}
