package input

import (
	"errors"
	"testing"

	"github.com/kingmaker/kingmaker/artifacts/internal/filehash"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspacetest"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

func TestEveryKindOfFileHasBytesAndAPath(t *testing.T) {
	d, data := workspacetest.New(t), []byte("1. e4")
	d.Check(d.Store.PutObject(digest.Of(data), data, true))
	files := Files{
		{OnDisk: d.Write("a.pgn", string(data))},
		{Input: manifest.Input{Embedded: true}, Store: d.Store, Data: data},
		{Store: d.Store, Pieces: []record.Piece{{Object: digest.Of(data), End: len(data)}}},
	}
	for i, f := range files {
		read, readErr := f.ReadAll()
		path, pathErr := f.Path()
		d.Check(errors.Join(readErr, pathErr))
		if string(read) != "1. e4" || d.Read(path) != "1. e4" {
			t.Errorf("file %d holds %q, and %q at its path", i, read, d.Read(path))
		}
	}
	files.RemoveSpills()
	spilled, _ := files[2].Path()
	if d.Read("a.pgn") == "" || d.Read(spilled) != "" {
		t.Error("it removed the user's file, or left its own")
	}
}

func TestAChangeIsNoticed(t *testing.T) {
	d := workspacetest.New(t)
	f := &File{OnDisk: d.Write("a.pgn", "1. e4")}
	var err error
	f.Seen, err = d.Hashes.Hash(t.Context(), f.OnDisk)
	d.Check(errors.Join(err, Files{f}.Unchanged()))
	d.Write("a.pgn", "1. d4")
	if err := (Files{f}).Unchanged(); !errors.Is(err, filehash.ErrChanged) {
		t.Errorf("it gives %v", err)
	}
}
