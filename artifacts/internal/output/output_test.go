package output

import (
	"errors"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspacetest"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/compression"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// write makes an output of a heading and a shard's product, under a limit on copies.
func write(d workspacetest.Dir, copyLimit int64) (*record.Stage, string) {
	set, product := NewSet(d.Store, copyLimit), recipe.Inline([]byte("row\n"))
	d.Check(d.Store.PutObject(product.Digest, product.Data, true))
	defer set.Offer(digest.OfString("shard"), &record.Shard{Out: product}, nil)()
	out, err := set.Create("rows", "out/rows", compression.None)
	d.Check(err)
	_, err = out.Write([]byte("heading\n"))
	d.Check(errors.Join(err, out.Append(recipe.Result{Out: product, Rows: 1})))
	result := &record.Stage{Manifest: &manifest.Manifest{Declared: []manifest.Declared{{Name: "rows", Path: "out/rows"}}}}
	d.Check(set.Finish(result))
	return result, d.Read(set.Temps()["rows"])
}

func TestThePiecesGiveTheFileAgain(t *testing.T) {
	d := workspacetest.New(t)
	result, text := write(d, 100)
	out, pieces := result.Manifest.Outputs[0], result.Pieces["rows"]
	path, err := Assemble(t.Context(), d.Store, out, pieces)
	d.Check(err)
	if text != "heading\nrow\n" || d.Read(path) != text || out.Rows != 1 || result.Uncopied {
		t.Errorf("it wrote %q, assembled %q, and lists %+v", text, d.Read(path), out)
	}
	if _, err := Assemble(t.Context(), d.Store, out, pieces[1:]); !errors.Is(err, store.ErrDamaged) {
		t.Errorf("too few pieces give %v", err)
	}
}

func TestALargeOutputIsNotCopied(t *testing.T) {
	d := workspacetest.New(t)
	result, text := write(d, 10)
	if text != "heading\nrow\n" || !result.Uncopied || len(result.Objects()) > 0 || d.Store.HasObject(digest.OfString("heading\n")) {
		t.Errorf("it wrote %q, and the result is %+v", text, result)
	}
}

func TestEveryDeclaredFileHasToBeWritten(t *testing.T) {
	result := &record.Stage{Manifest: &manifest.Manifest{Declared: []manifest.Declared{{Name: "rows"}}}}
	if err := NewSet(workspacetest.New(t).Store, 0).Finish(result); err == nil || !strings.Contains(err.Error(), "did not write its output rows") {
		t.Errorf("it gives %v", err)
	}
}
