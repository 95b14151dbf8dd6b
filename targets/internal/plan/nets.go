package plan

// This file marks the targets that make networks.

import (
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/net/nnue"
)

// A NetMaker is the settings of a target that makes nets. Having this method is what
// lets an engine be given the target as its net, and the target's name stand for that engine.
type NetMaker interface {
	// MakesNet returns the shape of the instance's nets, and the part of it that has the final one: "" for its own stage.
	MakesNet() (shape nnue.Shape, part string, err error)
}

// MakesNets reports whether a reference is to such a target, or to any of its instances, parts or outputs.
func (p *Plan) MakesNets(ref string) bool {
	a := p.Catalog.Named(ref[:strings.IndexAny(ref+":", ":#")])
	if a == nil || a.Table == nil {
		return false
	}
	_, makes := a.Table.info().defaults().(NetMaker)
	return makes
}

// NetMaker returns the settings of an instance of a target that MakesNets, or nil.
func (p *Plan) NetMaker(a *Artifact, instance string) NetMaker {
	if a == nil || !p.MakesNets(a.Name) {
		return nil
	}
	settings, _ := a.Table.info().named(p.Config, instance)
	return settings.(NetMaker)
}

// MakerOfNet returns the settings of the target that makes an input, or nil if that makes no nets.
func (p *Plan) MakerOfNet(in artifacts.Input) NetMaker {
	maker := p.Declared[in.Stage]
	for maker != nil && maker.Owner != nil && maker.Owner.Target == maker.Target {
		maker = maker.Owner
	}
	if maker == nil {
		return nil
	}
	return p.NetMaker(maker.Target, maker.Instance)
}
