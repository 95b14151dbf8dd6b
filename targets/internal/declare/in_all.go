package declare

// This file says which of the usual targets `all` can build for a workspace, and what the others lack.

import (
	"fmt"

	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// hasGames leaves out a target that nobody set up, if it is unclear which games it should read.
func hasGames(d *plan.Declaration) bool {
	if _, err := defaultSet(d.Plan); err != nil && !plan.Configured(d) {
		return d.LeaveOut(err.Error())
	}
	return true
}

// studyInAll includes a stage of the king study unless a file stands in for it, or the engine has no dump.
func studyInAll(standIns func(kingSettings) string) func(*plan.Declaration) bool {
	return func(d *plan.Declaration) bool {
		s := KingTable.Of(d)
		if standIns(s) != "" || !hasGames(d) {
			return false
		}
		if s.Engine != "" || s.FeaturesFile+s.MatchedFile != "" || engineconfig.IsSquire(d.Plan, "") {
			return true
		}
		own, err := engineconfig.Own(d.Plan)
		if err != nil {
			return d.LeaveOut(err.Error())
		}
		return d.LeaveOut(fmt.Sprintf("the king study needs a dump of %s's king-safety terms; "+
			"add one as docs/engines.md shows, and set %s.engine = %[1]q", own, d.Section()))
	}
}

// fengenInAll leaves out an engine that is not known to print static and quiescence scores.
func fengenInAll(d *plan.Declaration) bool {
	if plan.Configured(d) || engineconfig.IsSquire(d.Plan, "") {
		return hasGames(d)
	}
	return d.LeaveOut("it needs your engine's static scores; if it has an eval command, add [fengen] with limit = 40")
}
