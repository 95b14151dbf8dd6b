package compression

import (
	"bytes"
	"slices"
	"testing"
)

// framed returns the pieces of data that was written so many bytes at a time.
func framed(t *testing.T, format Format, data []byte, step int) (pieces [][]byte) {
	t.Helper()
	f := Framer{Format: format, Emit: func(piece []byte) error {
		pieces = append(pieces, bytes.Clone(piece))
		return nil
	}}
	for part := range slices.Chunk(data, step) {
		if _, err := f.Write(part); err != nil {
			t.Fatal(err)
		}
	}
	if err := f.Close(); err != nil {
		t.Fatal(err)
	}
	return pieces
}

func TestPiecesDoNotDependOnHowTheStreamWasWritten(t *testing.T) {
	data := bytes.Repeat([]byte("8/8/8 w\n"), PieceSize/8+10)
	for _, format := range []Format{None, Zstd, Gzip} {
		whole, bits := framed(t, format, data, len(data)), framed(t, format, data, 1001)
		if len(whole) != 2 || !slices.EqualFunc(whole, bits, bytes.Equal) {
			t.Errorf("%q gives %d pieces at once, and %d bit by bit", format, len(whole), len(bits))
		}
		if got, err := format.Unpack(nil, slices.Concat(whole...)); err != nil || !bytes.Equal(got, data) {
			t.Errorf("%q unpacks to %d bytes of %d: %v", format, len(got), len(data), err)
		}
	}
}

func TestAnEmptyStreamIsAValidFile(t *testing.T) {
	for _, name := range []string{"a.txt.zst", "a.txt.gz"} {
		file := slices.Concat(framed(t, ForName(name), nil, 1)...)
		if got, err := ForName(name).Unpack(nil, file); len(file) == 0 || len(got) > 0 || err != nil {
			t.Errorf("%s has %d bytes, which unpack to %q: %v", name, len(file), got, err)
		}
	}
}

func TestAPackedPieceComesAfterWhatWasWrittenBeforeIt(t *testing.T) {
	var file []byte
	f := Framer{Format: Zstd, Emit: func(piece []byte) error {
		file = append(file, piece...)
		return nil
	}}
	if asIs, err := f.Join(None, []byte("first ")); asIs || err != nil {
		t.Fatalf("plain data gives %v, %v", asIs, err)
	}
	packed := Zstd.AppendShard(nil, []byte("second"))
	if asIs, err := f.Join(Zstd, packed); !asIs || err != nil {
		t.Fatalf("packed data gives %v, %v", asIs, err)
	}
	if got, err := Zstd.Unpack(nil, append(file, packed...)); string(got) != "first second" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := f.Join(Gzip, nil); err == nil {
		t.Error("gzip joined zstd")
	}
}
