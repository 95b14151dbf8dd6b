package plan

// This file looks ahead at the stages that a call has not asked for.

// outline returns a plan that answers where stages write and what they need, so that a path can be linked to the stage that
// writes it. Those follow from each target's settings, and so from its declaration. An outline links no paths itself,
// and nothing in it is ever built: data runs from the configuration to the outline to the plan.
func (p *Plan) outline() *Plan {
	if p.outlined == nil {
		p.outlined = p.Blank()
		p.outlined.isOutline, p.outlined.outlined = true, p.outlined
	}
	return p.outlined
}

// wholeOutline returns the outline with every target declared that can be.
func (p *Plan) wholeOutline() *Plan {
	o := p.outline()
	if o.isWhole {
		return o
	}
	o.isWhole = true
	for _, name := range o.TargetNames() {
		if name != AllTarget && o.OwnStage(name) == nil {
			_ = o.Want(name, false) // A target that is not set up has no stages.
		}
	}
	return o
}
