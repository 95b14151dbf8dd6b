package declare

// This file declares the training of a network, by the built-in trainer or an outside one.

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/net/nnue"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	userprogram "github.com/kingmaker/kingmaker/recipes/command"
	"github.com/kingmaker/kingmaker/recipes/net"
	"github.com/kingmaker/kingmaker/recipes/netcommand"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
	"github.com/kingmaker/kingmaker/targets/internal/show"
)

type netSettings struct {
	Data []string   `key:"data" help:"The targets, files, folders or globs to train on: by default positions or the engine's self-play, or training for the shape shallowguess."`
	Net  netTrainer `key:",inline"`
}

// A netTrainer says which net to make, and how. Its two sets of parameters share most keys, which fill both.
type netTrainer struct {
	BuiltIn    net.Params        `key:",inline"`
	Outside    netcommand.Params `key:",inline"`
	Watching   plan.Watching     `key:",inline"`
	Sources    []string          `key:"sources" help:"Files, folders or globs that the command depends on, beyond those that it names."`
	From       string            `key:"from" help:"A net, as a target or a file, to go on training from."`
	Validation []string          `key:"validation" help:"The targets or files to measure the loss on, in place of a held-out share of the data."`
}

// MakesNet lets engines take the target as their net.
func (s netSettings) MakesNet() (nnue.Shape, string, error) {
	shape, err := s.Net.shape()
	return shape, "", err
}

// MakesNet lets engines take the best net of a series, or that of any generation.
func (s generationsSettings) MakesNet() (nnue.Shape, string, error) {
	shape, err := s.Net.shape()
	return shape, "best", err
}

var netTable = plan.NewTable[netSettings]("net")

// Net is the target net.
var Net = call.Target{
	Name: "net", Aliases: []string{"training.json"}, Table: netTable,
	Summary: "Train a network on the CPU, or with an outside trainer, and quantise it",
	Example: "kingmaker net --hidden 32 --epochs 20",
	Flags: []call.Flag{
		{Name: "data", Kind: call.ListFlag, Key: "net.data", Help: "train on these targets, `FILES`, folders or globs"},
		{Name: "shape", Key: "net.shape", Help: "make the net of this `ENGINE`: leorik-3.1, leorik-3.2, shallowguess or custom"},
		{Name: "hidden", Key: "net.hidden", Help: "give the hidden layer `N` neurons"},
		{Name: "epochs", Key: "net.epochs", Help: "pass over the positions `N` times"},
	},
	Declare: declareNet, InAll: plan.Configured, Headline: show.NetHeadline,
}

func declareNet(d *plan.Declaration) error {
	s := netTable.Of(d)
	shape, err := s.Net.shape()
	if err != nil {
		return d.KeyError("shape", err)
	}
	if shape.Family == nnue.ShallowGuess && !d.Gave("data") {
		s.Data = []string{"training"}
	}
	if err := trainingData(d, s.Data, ""); err != nil {
		return err
	}
	d.Output("net", "net/"+shape.FileName())
	d.Output("training", "net/training.json")
	s.Net.declare(d)
	return nil
}

// sized fills in the default size. The built-in trainer's data are seldom enough for a wide net, which learns them by heart.
func (t netTrainer) sized() netTrainer {
	t.BuiltIn.Net.Hidden = cmp.Or(t.BuiltIn.Net.Hidden, 32)
	if len(t.Outside.Command) > 0 {
		t.Outside.Net.Hidden = cmp.Or(t.Outside.Net.Hidden, 640)
		t.BuiltIn.Net.Hidden = t.Outside.Net.Hidden
	}
	return t
}

func (t netTrainer) shape() (nnue.Shape, error) {
	shape, err := t.sized().BuiltIn.Net.NetShape()
	if err == nil && shape.Family == nnue.Custom && len(t.Outside.Command) == 0 {
		err = errors.New("a custom shape needs command, the outside trainer that makes it")
	}
	return shape, err
}

// NetShape returns the shape of a net: that in the settings of the target that makes it, or else the one that its name gives.
func NetShape(d *plan.Declaration, net artifacts.Input) (nnue.Shape, error) {
	if maker := d.Plan.MakerOfNet(net); maker != nil {
		shape, _, err := maker.MakesNet()
		return shape, err
	}
	return nnue.ShapeOfFile(path.Base(d.PathOf(net)))
}

// Validate refuses sources that nothing would read.
func (t netTrainer) Validate() error {
	if len(t.Sources) > 0 && len(t.Outside.Command) == 0 {
		return errors.New("sources lists the files of an outside trainer, and so needs command; the positions to train on go in data")
	}
	if t.From != "" && len(t.Outside.Command) > 0 && !strings.Contains(strings.Join(t.Outside.Command, " "), "{from}") {
		return errors.New("from needs {from} in command, where the outside trainer is given that net")
	}
	return nil
}

// declare gives its recipe to a stage that has its data and outputs.
func (t netTrainer) declare(d *plan.Declaration) {
	t = t.sized()
	d.Input("validation", t.Validation...)
	if t.From != "" {
		addOne(d, "from", "from", t.From)
	}
	if len(t.Outside.Command) == 0 {
		readUnshuffled(d)
		d.SetRecipe(net.Recipe.With(d.Section(), t.BuiltIn))
		return
	}
	if len(t.Outside.Checkpoints) > 0 {
		d.OutputFolder(engineconfig.CheckpointsOutput, "net/checkpoints")
		d.Output("log", "net/trainer.log")
	}
	d.NamedInput("source", t.Sources...)
	if err := d.OwnProgram(userprogram.Params{Cmd: t.Outside.Command}); err != nil {
		d.Fail(d.KeyError("command", err))
	}
	t.Outside.Dir = d.Plan.Workspace.Root
	d.RunsProgram(t.Watching, t.Outside.Command, t.Outside.Env, func(control runner.Control) recipe.Bound {
		outside := t.Outside
		outside.Control = control
		return netcommand.Recipe.With(d.Section(), outside)
	})
}
