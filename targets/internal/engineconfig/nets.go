package engineconfig

import (
	"strings"

	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// NetsMustDiffer reports whether engines with different nets must score differently. A tuner may have changed a file of weights too little for that.
func NetsMustDiffer(p *plan.Plan, uses ...Use) bool {
	for _, use := range uses {
		name, _ := splitRevision(p, use.Name)
		if e, err := Find(p, name); err != nil || e.TrustFiles || len(e.tunings) > 0 || use.Tuned != "" {
			return false
		}
	}
	return true
}

// splitRevision splits NAME@REVISION, unless that is a path.
func splitRevision(p *plan.Plan, word string) (name, revision string) {
	name, revision, found := strings.Cut(word, "@")
	if !found || strings.ContainsAny(name, `/\`) || p.Exists(word) {
		return word, ""
	}
	return name, revision
}
