package publish

import (
	"path"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspacetest"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// publishParts writes the named files of a folder of outputs, each with the same text, and returns what the user is told.
func publishParts(d workspacetest.Dir, text string, names ...string) (told string) {
	s := &Stage{
		Dir: d.Dir, Name: "split", Outputs: []workspace.Output{{Name: "parts", Path: "out/split", Folder: true}},
		ReadManifest: func(out workspace.Output) (*manifest.Manifest, error) {
			return manifest.Read(d.Abs(out.ManifestPath()))
		},
		Notice: func(text string) { told += text },
	}
	m := &manifest.Manifest{Version: manifest.Version, Stage: s.Name, Declared: []manifest.Declared{{Name: "parts", Path: "out/split", Folder: true}}}
	temps := map[string]string{}
	for _, name := range names {
		file := manifest.File{Path: path.Join("out/split", name), Size: int64(len(text)), Digest: digest.OfString(text)}
		m.Outputs = append(m.Outputs, manifest.Output{Name: "parts/" + name, File: file})
		temps["parts/"+name] = d.Write("temp/"+name, text)
	}
	d.Check(s.Publish(d.Context(), "built", m, temps))
	return told
}

func TestOnlyItsOwnFilesAreReplacedOrRemoved(t *testing.T) {
	d := workspacetest.New(t)
	publishParts(d, "first", "replaced", "obsolete", "edited")
	d.Write("out/split/edited", "my edit")
	d.Write("out/split/notes", "my notes")
	told := publishParts(d, "second", "replaced", "edited")
	for name, want := range map[string]string{"replaced": "second", "edited": "second", "obsolete": "", "notes": "my notes"} {
		if got := d.Read("out/split/" + name); got != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
	if _, aside, _ := strings.Cut(told, "moved aside to "); d.Read(aside) != "my edit" {
		t.Errorf("it says %q", told)
	}
}
