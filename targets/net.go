package targets

// This file declares the training of a network, by the built-in trainer or an outside one.

import (
	"errors"

	"github.com/kingmaker/kingmaker/internal/net/nnue"
	userprogram "github.com/kingmaker/kingmaker/recipes/command"
	"github.com/kingmaker/kingmaker/recipes/net"
	"github.com/kingmaker/kingmaker/recipes/netcommand"
)

type netSettings struct {
	Data []string   `key:"data" help:"The targets, files, folders or globs to train on: by default positions, or training for the shape shallowguess."`
	Net  netTrainer `key:",inline"`
}

// A netTrainer says which net to make, and how. Its two sets of parameters share most keys, which fill both.
type netTrainer struct {
	BuiltIn    net.Params        `key:",inline"`
	Outside    netcommand.Params `key:",inline"`
	Sources    []string          `key:"sources" help:"Files, folders or globs that the command depends on, beyond those that it names."`
	Validation []string          `key:"validation" help:"The targets or files to measure the loss on, in place of a held-out share of the data."`
}

var netTable = table[netSettings]("net")

func init() {
	register(artifact{
		name: "net", aliases: []string{"training.json"}, table: netTable,
		summary: "Train a network on the CPU, or with an outside trainer, and quantise it",
		example: "kingmaker net --hidden 32 --epochs 20",
		flags: []flag{
			{name: "data", kind: listFlag, key: "net.data", help: "train on these targets, `FILES`, folders or globs"},
			{name: "shape", key: "net.shape", help: "make the net of this `ENGINE`: leorik-3.1, leorik-3.2 or shallowguess"},
			{name: "hidden", key: "net.hidden", help: "give the hidden layer `N` neurons"},
			{name: "epochs", key: "net.epochs", help: "pass over the positions `N` times"},
		},
		declare: declareNet, inAll: configured,
	})
}

func declareNet(d *declaration) error {
	s := netTable.of(d)
	shape, err := s.Net.shape()
	if err != nil {
		return d.keyError("shape", err)
	}
	switch {
	case len(s.Data) > 0:
		d.input("data", s.Data...)
	case d.gave("data"):
		return d.keyError("data", errors.New("the list is empty; name some targets or files, or leave the key out"))
	case shape.Family == nnue.ShallowGuess:
		d.input("data", "training")
	default:
		d.input("data", "positions")
	}
	d.output("net", "net/"+shape.FileName())
	d.output("training", "net/training.json")
	s.Net.declare(d)
	return nil
}

func (t netTrainer) shape() (nnue.Shape, error) {
	return nnue.Named(t.BuiltIn.Net.Shape, t.BuiltIn.Net.Hidden)
}

// Validate refuses sources that nothing would read.
func (t netTrainer) Validate() error {
	if len(t.Sources) > 0 && len(t.Outside.Command) == 0 {
		return errors.New("sources lists the files of an outside trainer, and so needs command; the positions to train on go in data")
	}
	return nil
}

// declare gives its recipe to a stage that has its data and outputs.
func (t netTrainer) declare(d *declaration) {
	d.input("validation", t.Validation...)
	if len(t.Outside.Command) == 0 {
		d.recipe(net.Recipe.With(d.section(), t.BuiltIn))
		return
	}
	d.namedInput("source", t.Sources...)
	if err := d.ownProgram(userprogram.Params{Cmd: t.Outside.Command}); err != nil {
		d.fail(d.keyError("command", err))
	}
	t.Outside.Dir = d.workspace.Root
	d.recipe(netcommand.Recipe.With(d.section(), t.Outside))
}
