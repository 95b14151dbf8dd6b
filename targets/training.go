package targets

// This file declares ShallowGuess's four forms of text, and the validation set.

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/fens"
	"github.com/kingmaker/kingmaker/recipes/preprocessed"
	"github.com/kingmaker/kingmaker/recipes/static"
	"github.com/kingmaker/kingmaker/recipes/training"
	"github.com/kingmaker/kingmaker/recipes/validation"
)

type trainingSettings struct {
	Games        string          `key:"games" help:"The named set of games to read, in place of the default one."`
	FENs         []string        `key:"fens" help:"Existing files of tags and FENs, as pgn-extract -Wfen writes them, to read in place of games."`
	Preprocessed []string        `key:"preprocessed" help:"Existing files of fen,result,count,total lines, from which to make static and training."`
	Static       []string        `key:"static" help:"Existing files of fen,label lines, from which to make training."`
	Params       training.Params `key:",inline"`
	Validation   validation.Size `key:"validation"`
	Output       string          `key:"output" help:"Write the training text to this path and not under out/; a name that ends in .zst or .gz is compressed."`
	Compress     string          `key:"compress" default:"none" oneof:"none zst gz" help:"How to compress the outputs, whose names then end in this suffix."`
}

var trainingTable = table[trainingSettings]("training")

func init() {
	fileFlags := []flag{
		{name: "games", key: "training.games", help: "read the set of games with this `NAME`"},
		recordOutputFlag,
		{name: "compress", key: "training.compress", help: "compress the output in this `FORMAT`: zst or gz"},
	}
	windowFlags := slices.Concat(fileFlags, []flag{
		{name: "skip", key: "training.skip", help: "leave out the first `N` positions of each game (10)"},
		{name: "max", key: "training.max", help: "leave out each game's positions from number `N` on (200)"},
	})
	validationFlags := slices.Concat(windowFlags, []flag{
		{name: "count", key: "training.validation.count", help: "set aside games for `N` validation rows"},
		{name: "draw-ratio", key: "training.validation.draw_ratio", help: "make this `SHARE` of the validation rows draws (0.3)"},
	})
	for _, a := range []artifact{{
		name: "fens", flags: fileFlags, declare: declareFENs,
		summary: "List the tags and every position of each game, as pgn-extract -Wfen does",
		example: "kingmaker fens --pgn games.pgn",
	}, {
		name: "preprocessed", flags: windowFlags, declare: declarePreprocessed,
		summary: "Write positions with their result and their place in the game",
		example: "kingmaker preprocessed --skip 10 --max 200",
	}, {
		name: "static", flags: windowFlags, declare: declareStatic,
		summary: "Write the quiet positions as FENs, each with a label",
		example: "kingmaker static --pgn games.pgn",
	}, {
		name: "training", flags: validationFlags, declare: declareTraining, inAll: always,
		summary: "Write the quiet positions as ShallowGuess's run-length training text",
		example: "kingmaker training --pgn 'twic/*.pgn' --compress zst",
	}, {
		name: "validation", flags: validationFlags, declare: declareValidation,
		summary: "Set whole games aside from training, and write their rows",
		example: "kingmaker validation --count 1000 --draw-ratio 0.3",
	}} {
		a.table, a.aliases = trainingTable, []string{a.name + ".txt", a.name + ".txt.zst", a.name + ".txt.gz"}
		register(a)
	}
}

func declareFENs(d *declaration) error {
	return trainingTable.of(d).declare(d, fens.Recipe.With(d.section(), fens.Params{}))
}

func declarePreprocessed(d *declaration) error {
	s := trainingTable.of(d)
	return s.declare(d, preprocessed.Recipe.With(d.section(), preprocessed.Params(s.Params)), "fens")
}

func declareStatic(d *declaration) error {
	s := trainingTable.of(d)
	return s.declare(d, static.Recipe.With(d.section(), static.Params(s.Params)), "fens", "preprocessed")
}

func declareTraining(d *declaration) error {
	s := trainingTable.of(d)
	if s.Validation.Count > 0 {
		d.stageInput("held", qualified("validation", d.instance), "held")
	}
	return s.declare(d, training.Recipe.With(d.section(), s.Params), "fens", "preprocessed", "static")
}

func declareValidation(d *declaration) error {
	s := trainingTable.of(d)
	if s.Validation.Count == 0 {
		return d.keyError("validation.count", errors.New("say how many rows the validation set has, here or with --count"))
	}
	if form, _, _ := s.imported(d); form != "" && form != "fens" {
		return d.keyError(form, errors.New("these files do not hold whole games, so none can be set aside; "+
			"remove validation.count, and sample their rows with `kingmaker tool build_validation_dataset`"))
	}
	params := validation.Params{Window: s.Params.Window, Size: s.Validation, Seed: uint64(d.config.Seed)}
	err := s.declare(d, validation.Recipe.With(d.section(), params), "fens")
	d.storedOutput("held")
	return err
}

// declare describes a stage that reads the imported files if they are in one of the given forms, and otherwise games.
func (s trainingSettings) declare(d *declaration, bound recipe.Bound, reads ...string) error {
	form, files, err := s.imported(d)
	switch {
	case err != nil:
		return err
	case slices.Contains(reads, form):
		d.input(form, files...)
	case form != "":
		return d.keyError(form, fmt.Errorf("%s cannot be made from %s files; remove this key to make it from games", d.target.name, form))
	default:
		d.games(s.Games)
	}
	s.file(d).declare(d, d.target.name, "training/"+d.target.name+".txt")
	d.recipe(bound)
	return nil
}

// file says where a stage writes. Five targets share the table, so its key output
// is for training alone, and the flag for the target that it was typed with.
func (s trainingSettings) file(d *declaration) recordFile {
	file := recordFile{Compress: s.Compress}
	if a, instance := findArtifact(d.call.word); a == d.target && instance == d.instance {
		file.Output = d.call.flag("output")
	}
	if file.Output == "" && d.target.name == "training" {
		file.Output = s.Output
	}
	return file
}

// imported returns the files that stand in for games, if there are any, and their form.
func (s trainingSettings) imported(d *declaration) (form string, files []string, _ error) {
	if s.Games != "" {
		form = "games"
	}
	for _, source := range []struct {
		form  string
		files []string
	}{{"fens", s.FENs}, {"preprocessed", s.Preprocessed}, {"static", s.Static}} {
		if len(source.files) > 0 && form != "" {
			return "", nil, d.keyError(source.form, fmt.Errorf("%s.%s is given too; keep one of the two sources", d.section(), form))
		} else if len(source.files) > 0 {
			form, files = source.form, source.files
		}
	}
	if files == nil {
		return "", nil, nil
	}
	return form, files, nil
}
