package targets

// This file declares shuffle, blend and split, which move the rows of any dataset.

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/recipes/blend"
	"github.com/kingmaker/kingmaker/recipes/shuffle"
	"github.com/kingmaker/kingmaker/recipes/split"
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
	shuffleTable = table[shuffleSettings]("shuffle")
	blendTable   = table[blendSettings]("blend")
	splitTable   = table[splitSettings]("split")
)

func init() {
	const args = "[DATA...]"
	format := flag{name: "format", help: "take the rows for this `FORMAT`: lines, bullet, marlin, viri, text or texel"}
	memory := flag{name: "memory-mb", key: "memory_mb", help: "hold at most `N` megabytes of rows at once (256)"}
	folder := flag{name: "output", help: "write into this `DIR`"}
	register(artifact{
		name: "shuffle", table: shuffleTable, inAll: configured, declare: declareShuffle, args: args, prepare: dataArguments,
		summary: "Shuffle lines or records, however many, into one file",
		example: "kingmaker shuffle training --compress zst\nkingmaker shuffle a.bullet b.bullet --output all.bullet",
		flags:   recordFlags("shuffle", recordOutputFlag, recordCompressFlag, memory, format),
	})
	register(artifact{
		name: "blend", table: blendTable, inAll: configured, declare: declareBlend, args: args, prepare: dataArguments,
		summary: "Shuffle lines or records together into files of equal size",
		example: "kingmaker blend positions 'older/*.bullet' --parts 8",
		flags:   recordFlags("blend", flag{name: "parts", help: "write `N` files (2)"}, folder, recordCompressFlag, memory, format),
	})
	register(artifact{
		name: "split", table: splitTable, inAll: configured, declare: declareSplit, args: args, prepare: dataArguments,
		summary: "Cut lines or records, in order, into files of so many rows",
		example: "kingmaker split training --rows 500000",
		flags:   recordFlags("split", flag{name: "rows", help: "put `N` rows in each file (1000000)"}, folder, recordCompressFlag, format),
	})
}

// packedExtensions are those of the files that are unpacked as they are read.
var packedExtensions = []string{".zst", ".gz", ".bz2", ".zip", ".tar", ".tgz"}

// declare adds the input, and returns the extension of its first file, which the
// outputs keep. It settles header here because the recipe may not go by names.
func (s mixSource) declare(d *declaration, format records.Format, header **bool) (extension string) {
	d.dataInput(d.input, s.Data)
	if len(d.stage.Inputs) == 0 {
		return ""
	}
	first := d.pathOf(d.stage.Inputs[0])
	for name := first; ; name = strings.TrimSuffix(name, extension) {
		if extension = path.Ext(name); !slices.Contains(packedExtensions, strings.ToLower(extension)) {
			break
		}
	}
	kind := strings.ToLower(extension)
	if (kind == ".pgn" || kind == ".json") && format == records.Auto {
		d.fail(d.keyError("data", fmt.Errorf("the lines of %s are not rows, and moving them would break it; give --format lines to do so anyway", first)))
	}
	if *header == nil {
		*header = new(kind == ".csv" || kind == ".tsv")
	}
	return extension
}

// declare adds the output, and returns what follows the number in each file's name.
func (f partsFolder) declare(d *declaration, source mixSource, prefix, extension string) (suffix string) {
	suffix = extension + recordFile{Compress: f.Compress}.suffix()
	if f.Output == "" {
		d.outputFolder("parts", d.target.name)
	} else {
		d.outputFolderAt("parts", d.relative(f.Output))
	}
	folder := d.stage.Outputs[0].Path
	d.refuseFeedback(source.Data, path.Join(folder, prefix+"1"+suffix))
	part := regexp.MustCompile(`^` + prefix + `\d+` + regexp.QuoteMeta(suffix) + `$`)
	for _, in := range d.stage.Inputs {
		if path.Dir(in.Path) == folder && part.MatchString(path.Base(in.Path)) {
			d.refuseFeedback([]string{in.Path}, in.Path)
		}
	}
	return suffix
}

func declareShuffle(d *declaration) error {
	s := shuffleTable.of(d)
	extension := s.Source.declare(d, s.Params.Layout.Format, &s.Params.Layout.Header)
	d.refuseFeedback(s.Source.Data, s.File.declare(d, "shuffle", "shuffle/shuffled"+extension))
	d.recipe(shuffle.Recipe.With(d.section(), s.Params))
	return nil
}

func declareBlend(d *declaration) error {
	s := blendTable.of(d)
	extension := s.Source.declare(d, s.Params.Layout.Format, &s.Params.Layout.Header)
	s.Params.Suffix = s.Folder.declare(d, s.Source, "", extension)
	d.recipe(blend.Recipe.With(d.section(), s.Params))
	return nil
}

func declareSplit(d *declaration) error {
	s := splitTable.of(d)
	extension := s.Source.declare(d, s.Params.Format, &s.Params.Header)
	s.Params.Prefix = "part_"
	s.Params.Suffix = s.Folder.declare(d, s.Source, s.Params.Prefix, extension)
	d.recipe(split.Recipe.With(d.section(), s.Params))
	return nil
}
