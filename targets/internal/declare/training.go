package declare

// This file declares ShallowGuess's four forms of text, and the validation set.

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/data/quota"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/training"
	"github.com/kingmaker/kingmaker/recipes/validation"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

type trainingSettings struct {
	Games        string          `key:"games" help:"The named set of games to read, in place of the default one."`
	FENs         []string        `key:"fens" help:"Existing files of tags and FENs, as pgn-extract -Wfen writes them, to read in place of games."`
	Preprocessed []string        `key:"preprocessed" help:"Existing files of fen,result,count,total lines, from which to make static and training."`
	Static       []string        `key:"static" help:"Existing files of fen,label lines, from which to make training."`
	Params       training.Params `key:",inline"`
	Validation   quota.Size      `key:"validation"`
	Output       string          `key:"output" help:"Write the training text to this path and not under out/; a name that ends in .zst or .gz is compressed."`
	Compress     string          `key:"compress" default:"none" oneof:"none zst gz" help:"How to compress the outputs, whose names then end in this suffix."`

	// redirected names the target that writes to redirectedTo, whatever Output says.
	redirected, redirectedTo string
}

var trainingTable = plan.NewTable[trainingSettings]("training")

var (
	textFileFlags = []call.Flag{
		{Name: "games", Key: "training.games", Help: "read the set of games with this `NAME`"},
		recordOutputFlag,
		{Name: "compress", Key: "training.compress", Help: "compress the output in this `FORMAT`: zst or gz"},
	}
	windowFlags = slices.Concat(textFileFlags, []call.Flag{
		{Name: "skip", Key: "training.skip", Help: "leave out the first `N` positions of each game (10)"},
		{Name: "max", Key: "training.max", Help: "leave out each game's positions from number `N` on (200)"},
	})
	validationFlags = slices.Concat(windowFlags, []call.Flag{
		{Name: "count", Key: "training.validation.count", Help: "set aside games for `N` validation rows"},
		{Name: "draw-ratio", Key: "training.validation.draw_ratio", Help: "make this `SHARE` of the validation rows draws (0.3)"},
	})
)

// FENs is the target fens.
var FENs = textTarget(call.Target{
	Name: "fens", Flags: textFileFlags, Declare: declareFENs,
	Summary: "List the tags and every position of each game, as pgn-extract -Wfen does",
	Example: "kingmaker fens --pgn games.pgn",
})

// Preprocessed is the target preprocessed.
var Preprocessed = textTarget(call.Target{
	Name: "preprocessed", Flags: windowFlags, Declare: declarePreprocessed,
	Summary: "Write positions with their result and their place in the game",
	Example: "kingmaker preprocessed --skip 10 --max 200",
})

// Static is the target static.
var Static = textTarget(call.Target{
	Name: "static", Flags: windowFlags, Declare: declareStatic,
	Summary: "Write the quiet positions as FENs, each with a label",
	Example: "kingmaker static --pgn games.pgn",
})

// Training is the target training.
var Training = textTarget(call.Target{
	Name: "training", Flags: validationFlags, Declare: declareTraining, InAll: hasGames,
	Summary: "Write the quiet positions as ShallowGuess's run-length training text",
	Example: "kingmaker training --pgn 'twic/*.pgn' --compress zst",
})

// Validation is the target validation.
var Validation = textTarget(call.Target{
	Name: "validation", Flags: validationFlags, Declare: declareValidation,
	Summary: "Write the rows of some whole games, and the training text without them",
	Example: "kingmaker validation --count 1000 --draw-ratio 0.3",
})

// textTarget completes one of the five targets that share [training]. Its key output is
// for training alone, and the flag for the target that it is typed with.
func textTarget(t call.Target) call.Target {
	t.Table, t.Aliases = trainingTable, []string{t.Name + ".txt", t.Name + ".txt.zst", t.Name + ".txt.gz"}
	t.Prepare = func(c *call.Call) error {
		if file := c.Flag("output"); file != "" {
			c.Override(trainingTable.Edit(c.Instance(), func(s *trainingSettings) { s.redirected, s.redirectedTo = t.Name, file }))
		}
		return nil
	}
	return t
}

func declareFENs(d *plan.Declaration) error {
	return trainingTable.Of(d).declare(d, training.FENs.With(d.Section(), training.NoParams{}))
}

func declarePreprocessed(d *plan.Declaration) error {
	s := trainingTable.Of(d)
	return s.declare(d, training.Preprocessed.With(d.Section(), s.Params), "fens")
}

func declareStatic(d *plan.Declaration) error {
	s := trainingTable.Of(d)
	return s.declare(d, training.Static.With(d.Section(), s.Params), "fens", "preprocessed")
}

func declareTraining(d *plan.Declaration) error {
	s := trainingTable.Of(d)
	if s.Validation.Count > 0 {
		d.StageInput("held", plan.Qualified("validation", d.Instance), "held")
	} else if s.redirected != "training" {
		for _, packing := range []string{"", ".zst", ".gz"} {
			d.Stage.Contradicts = append(d.Stage.Contradicts, artifacts.Contradiction{
				Path: d.OutPath("training/validation.txt" + packing), Reason: "holds games that training no longer leaves out",
			})
		}
	}
	return s.declare(d, training.Recipe.With(d.Section(), s.Params), "fens", "preprocessed", "static")
}

func declareValidation(d *plan.Declaration) error {
	s := trainingTable.Of(d)
	if s.Validation.Count == 0 {
		return d.KeyError("validation.count", errors.New("say how many rows the validation set has, here or with --count"))
	}
	if form, _, _ := s.imported(d); form != "" && form != "fens" {
		return d.KeyError(form, errors.New("these files do not hold whole games, so none can be set aside; "+
			"remove validation.count, and sample their rows with `kingmaker tool build_validation_dataset`"))
	}
	params := validation.Params{Window: s.Params.Window, Size: s.Validation, Seed: uint64(d.Plan.Config.Seed)}
	err := s.declare(d, validation.Recipe.With(d.Section(), params), "fens")
	d.StoredOutput("held")
	// A training text from before would still hold the games.
	d.Include(plan.Qualified("training", d.Instance))
	return err
}

// declare describes a stage that reads the imported files if they are in one of the given forms, and otherwise games.
func (s trainingSettings) declare(d *plan.Declaration, bound recipe.Bound, reads ...string) error {
	form, files, err := s.imported(d)
	switch {
	case err != nil:
		return err
	case slices.Contains(reads, form):
		d.Input(form, files...)
	case form != "":
		return d.KeyError(form, fmt.Errorf("%s cannot be made from %s files; remove this key to make it from games", d.Target.Name, form))
	default:
		addGames(d, s.Games)
	}
	s.file(d).declare(d, d.Target.Name, "training/"+d.Target.Name+".txt")
	d.SetRecipe(bound)
	return nil
}

// file says where a stage writes.
func (s trainingSettings) file(d *plan.Declaration) recordFile {
	file := recordFile{Compress: s.Compress}
	switch d.Target.Name {
	case s.redirected:
		file.Output = s.redirectedTo
	case "training":
		file.Output = s.Output
	}
	return file
}

// imported returns the files that stand in for games, if there are any, and their form.
func (s trainingSettings) imported(d *plan.Declaration) (form string, files []string, _ error) {
	if s.Games != "" {
		form = "games"
	}
	for _, source := range []struct {
		form  string
		files []string
	}{{"fens", s.FENs}, {"preprocessed", s.Preprocessed}, {"static", s.Static}} {
		if len(source.files) > 0 && form != "" {
			return "", nil, d.KeyError(source.form, fmt.Errorf("%s.%s is given too; keep one of the two sources", d.Section(), form))
		} else if len(source.files) > 0 {
			form, files = source.form, source.files
		}
	}
	if files == nil {
		return "", nil, nil
	}
	return form, files, nil
}
