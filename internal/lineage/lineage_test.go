package lineage

import (
	"testing"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

func TestAMakerIsKnownByWhatItWroteAndNotByItsNameAlone(t *testing.T) {
	build := func(content string) Build {
		return Build{Manifest: &manifest.Manifest{Stage: "positions", Outputs: []manifest.Output{{File: manifest.File{Digest: digest.OfString(content)}}}}}
	}
	origin := Origin{Builds: []Build{build("later"), build("read")}}
	net := &manifest.Manifest{Inputs: []manifest.Input{{Role: "data", Stage: "positions", File: manifest.File{Digest: digest.OfString("read")}}}}
	if got := origin.Maker(net, "data"); got != origin.Builds[1].Manifest {
		t.Errorf("the maker is %+v", got)
	}
	if got := origin.Maker(net, "validation"); got != nil {
		t.Errorf("a role with no input has the maker %+v", got)
	}
}
