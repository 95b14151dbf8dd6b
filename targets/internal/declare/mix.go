package declare

// This file declares shuffle, blend and split, which move the rows of any dataset.

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/recipes/blend"
	"github.com/kingmaker/kingmaker/recipes/shuffle"
	"github.com/kingmaker/kingmaker/recipes/split"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

type mixSource struct {
	Data []string `key:"data" default:"positions" help:"The targets, files, folders or globs whose rows to read."`
}

type shuffleSettings struct {
	Source mixSource      `key:",inline"`
	Params shuffle.Params `key:",inline"`
	File   recordFile     `key:",inline"`
}

// A partsFolder says where the files of a blend or a split go.
type partsFolder struct {
	Output   string `key:"output" help:"Write into this folder and not under out/."`
	Compress string `key:"compress" default:"none" oneof:"none zst gz" help:"Compress each part, and add this to its name."`
}

type blendSettings struct {
	Source mixSource    `key:",inline"`
	Params blend.Params `key:",inline"`
	Folder partsFolder  `key:",inline"`
}

type splitSettings struct {
	Source mixSource    `key:",inline"`
	Params split.Params `key:",inline"`
	Folder partsFolder  `key:",inline"`
}

var (
	shuffleTable = plan.NewTable[shuffleSettings]("shuffle")
	blendTable   = plan.NewTable[blendSettings]("blend")
	splitTable   = plan.NewTable[splitSettings]("split")
)

var (
	rowFormatFlag = call.Flag{Name: "format", Help: "take the rows for this `FORMAT`: lines, " + records.List("records")}
	memoryFlag    = call.Flag{Name: "memory-mb", Key: "memory_mb", Help: "hold at most `N` megabytes of rows at once (256)"}
	folderFlag    = call.Flag{Name: "output", Help: "write into this `DIR`"}
)

// Shuffle is the target shuffle.
var Shuffle = call.Target{
	Name: "shuffle", Table: shuffleTable, InAll: plan.Configured, Declare: declareShuffle, Args: "[DATA...]", Prepare: argumentsAs("data"),
	Summary: "Shuffle lines or records, however many, into one file",
	Example: "kingmaker shuffle training --compress zst\nkingmaker shuffle a.bullet b.bullet --output all.bullet",
	Flags:   recordFlags("shuffle", recordOutputFlag, recordCompressFlag, memoryFlag, rowFormatFlag),
}

// Blend is the target blend.
var Blend = call.Target{
	Name: "blend", Table: blendTable, InAll: plan.Configured, Declare: declareBlend, Args: "[DATA...]", Prepare: argumentsAs("data"),
	Summary: "Shuffle lines or records together into files of equal size",
	Example: "kingmaker blend positions 'older/*.bullet' --parts 8",
	Flags: recordFlags("blend", call.Flag{Name: "parts", Help: "write `N` files (2)"},
		call.Flag{Name: "rows", Help: "draw `N` rows in all"}, folderFlag, recordCompressFlag, memoryFlag, rowFormatFlag),
}

// Split is the target split.
var Split = call.Target{
	Name: "split", Table: splitTable, InAll: plan.Configured, Declare: declareSplit, Args: "[DATA...]", Prepare: argumentsAs("data"),
	Summary: "Cut lines or records, in order, into files of so many rows",
	Example: "kingmaker split training --rows 500000",
	Flags:   recordFlags("split", call.Flag{Name: "rows", Help: "put `N` rows in each file (1000000)"}, folderFlag, recordCompressFlag, rowFormatFlag),
}

// packedExtensions are those of the files that are unpacked as they are read.
var packedExtensions = []string{".zst", ".gz", ".bz2", ".zip", ".tar", ".tgz"}

// declare adds the input, and returns the extension of its first file, which the
// outputs keep. It settles header here because the recipe may not go by names.
func (s mixSource) declare(d *plan.Declaration, format records.Format, header **bool) (extension string) {
	dataInput(d, d.Input, s.Data)
	if len(d.Stage.Inputs) == 0 {
		return ""
	}
	first := d.PathOf(d.Stage.Inputs[0])
	for name := first; ; name = strings.TrimSuffix(name, extension) {
		extension = path.Ext(name)
		if !slices.Contains(packedExtensions, strings.ToLower(extension)) {
			break
		}
	}
	kind := strings.ToLower(extension)
	if (kind == ".pgn" || kind == ".json") && format == records.Auto {
		d.Fail(d.KeyError("data", fmt.Errorf("the lines of %s are not rows, and moving them would break it; give --format lines to do so anyway", first)))
	}
	if *header == nil {
		*header = new(kind == ".csv" || kind == ".tsv")
	}
	return extension
}

// declare adds the output, and returns what follows the number in each file's name.
func (f partsFolder) declare(d *plan.Declaration, source mixSource, prefix, extension string) (suffix string) {
	suffix = extension + recordFile{Compress: f.Compress}.suffix()
	if f.Output == "" {
		d.OutputFolder("parts", d.Target.Name)
	} else {
		d.OutputFolderAt("parts", d.Plan.Relative(f.Output))
	}
	folder := d.Stage.Outputs[0].Path
	d.FolderSuffix = suffix
	refuseFeedback(d, source.Data, path.Join(folder, prefix+"1"+suffix))
	part := regexp.MustCompile(`^` + prefix + `\d+` + regexp.QuoteMeta(suffix) + `$`)
	for _, in := range d.Stage.Inputs {
		if path.Dir(in.Path) == folder && part.MatchString(path.Base(in.Path)) {
			refuseFeedback(d, []string{in.Path}, in.Path)
		}
	}
	return suffix
}

func declareShuffle(d *plan.Declaration) error {
	s := shuffleTable.Of(d)
	extension := s.Source.declare(d, s.Params.Layout.Format, &s.Params.Layout.Header)
	refuseFeedback(d, s.Source.Data, s.File.declare(d, "shuffle", "shuffle/shuffled"+extension))
	d.SetRecipe(shuffle.Recipe.With(d.Section(), s.Params))
	return nil
}

// readUnshuffled replaces each of the data that shuffle writes by what it reads. Those are the same
// rows, and while they are in the order of play their games can be held out exactly, however many there are.
func readUnshuffled(d *plan.Declaration) {
	var inputs []artifacts.Input
	for _, in := range d.Stage.Inputs {
		maker := d.Plan.Declared[in.Stage]
		if in.Role == "data" && maker != nil && maker.Target != nil && maker.Target.Name == shuffleTable.Name() {
			inputs = append(inputs, maker.Stage.Inputs...)
		} else {
			inputs = append(inputs, in)
		}
	}
	d.Stage.Inputs = inputs
}

func declareBlend(d *plan.Declaration) error {
	s := blendTable.Of(d)
	extension := s.Source.declare(d, s.Params.Layout.Format, &s.Params.Layout.Header)
	s.Params.Suffix = s.Folder.declare(d, s.Source, "", extension)
	if err := weigh(d, s.Source.Data, &s.Params); err != nil {
		return d.KeyError("weights", err)
	}
	d.SetRecipe(blend.Recipe.With(d.Section(), s.Params))
	return nil
}

// weigh gives the files of each entry of data a role of their own, by which the recipe knows their weight.
func weigh(d *plan.Declaration, data []string, p *blend.Params) error {
	switch {
	case len(p.Weights) == 0:
		return nil
	case len(p.Weights) != len(data):
		return fmt.Errorf("there are %d for the %d entries of data; give one each, and quote a glob to keep it one entry", len(p.Weights), len(data))
	case slices.Max(p.Weights) == 0:
		return errors.New("they cannot all be 0")
	}
	d.Stage.Inputs = nil
	for i, ref := range data {
		d.Input(fmt.Sprint("data_", i+1), ref)
	}
	p.Names = data
	return nil
}

func declareSplit(d *plan.Declaration) error {
	s := splitTable.Of(d)
	extension := s.Source.declare(d, s.Params.Format, &s.Params.Header)
	s.Params.Prefix = "part_"
	s.Params.Suffix = s.Folder.declare(d, s.Source, s.Params.Prefix, extension)
	d.SetRecipe(split.Recipe.With(d.Section(), s.Params))
	return nil
}
