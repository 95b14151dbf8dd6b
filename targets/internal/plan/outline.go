package plan

// This file looks ahead at the stages that a call has not asked for.

// An outline answers where stages write and what they need, so that a path can be linked to the stage that writes it.
// Those follow from each target's settings, and so from its declaration. An outline links no paths itself,
// and nothing in it is ever built: data runs from the configuration to the outline to the plan.
type outline struct {
	*Plan
	complete bool
}

func (p *Plan) outline() *outline {
	if p.outlined == nil {
		p.outlined = &outline{Plan: p.Blank()}
		p.outlined.isOutline, p.outlined.outlined = true, p.outlined
	}
	return p.outlined
}

// everything declares every target that can be declared.
func (o *outline) everything() *Plan {
	if o.complete {
		return o.Plan
	}
	o.complete = true
	for _, name := range o.TargetNames() {
		if name != AllTarget && o.OwnStage(name) == nil {
			_ = o.Want(name, false) // A target that is not set up has no stages.
		}
	}
	return o.Plan
}
