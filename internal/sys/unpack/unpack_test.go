package unpack

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/kingmaker/kingmaker/internal/sys/compression"
)

const game = "1. e4 e5 *\n"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readBack(t *testing.T, content []byte, open func(Source) (io.ReadCloser, error)) (string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "my file.pgn")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := open(Path(path))
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(r)
	return string(text), errors.Join(err, r.Close())
}

func fixture(name string) []byte { return must(os.ReadFile(filepath.Join("testdata", name))) }

func TestZipMethods(t *testing.T) {
	for _, name := range []string{"bzip2.zip", "lzma.zip", "lzma-sized.zip", "xz.zip"} {
		if got, err := readBack(t, fixture(name), OpenText); got != strings.Repeat(game, 100) || err != nil {
			t.Errorf("%s gives %.30q, %v", name, got, err)
		}
	}
}

func TestDamageWithin7zIsFound(t *testing.T) {
	content := fixture("stored.7z")
	content[bytes.Index(content, []byte("e4"))] = 'd'
	if _, err := readBack(t, content, OpenText); err == nil || !strings.Contains(err.Error(), "corrupt") {
		t.Errorf("got %v", err)
	}
}

// packed returns the text game + game in every format.
func packed(t *testing.T) map[string][]byte {
	bzipped := must(os.ReadFile("testdata/game.bz2"))
	files := fstest.MapFS{
		"a.pgn": {Data: []byte(strings.TrimSpace(game))}, "b/c.pgn.bz2": {Data: bzipped},
		"README.txt": {Data: []byte("no")}, "__MACOSX/._a.pgn": {Data: []byte("no")},
	}
	var zipped, tarred, long bytes.Buffer
	zipper, tarrer := zip.NewWriter(&zipped), tar.NewWriter(&tarred)
	encoder := must(zstd.NewWriter(&long, zstd.WithWindowSize(1<<20), zstd.WithEncoderConcurrency(1)))
	must(encoder.Write([]byte(game + game)))
	if err := errors.Join(zipper.AddFS(files), zipper.Close(), tarrer.AddFS(files), tarrer.Close(), encoder.Flush(), encoder.Close()); err != nil {
		t.Fatal(err)
	}
	long.Bytes()[5] = (28 - 10) << 3 // Claim a window of 256 MiB, twice what decoders allow unless told.
	twice := func(f compression.Format) []byte { return f.Append(f.Append(nil, []byte(game)), []byte(game)) }
	return map[string][]byte{
		"zstd": twice(compression.Zstd), "gzip": twice(compression.Gzip), "bzip2": slices.Concat(bzipped, bzipped), "zstd --long": long.Bytes(),
		"pzstd": slices.Concat([]byte("\x50\x2a\x4d\x18\x01\x00\x00\x00x"), twice(compression.Zstd)),
		"zip":   zipped.Bytes(), "tar.gz": compression.Gzip.Append(nil, tarred.Bytes()),
		"xz": slices.Concat(fixture("game.xz"), fixture("game.xz")), "7z": fixture("lzma2.7z"), "7z with PPMd": fixture("ppmd.7z"),
	}
}

func TestArchivesAreReadWholeOrNotAtAll(t *testing.T) {
	for format, content := range packed(t) {
		if got, err := readBack(t, content, OpenText); got != game+game || err != nil {
			t.Errorf("%s gives %q, %v", format, got, err)
		}
		if _, err := readBack(t, content[:len(content)-3], OpenText); err == nil || !strings.Contains(err.Error(), "my file.pgn is truncated or corrupt") {
			t.Errorf("truncated %s gives %v", format, err)
		}
	}
}

func TestACorruptEndIsFound(t *testing.T) {
	for _, format := range []compression.Format{compression.Zstd, compression.Gzip} {
		content := format.Append(nil, []byte(strings.Repeat(game, 50_000)))
		content[len(content)-2] ^= 1
		if _, err := readBack(t, content, OpenText); err == nil || !strings.Contains(err.Error(), "corrupt") {
			t.Errorf("%s gives %v", format, err)
		}
	}
}

func TestRefusalsNameTheRemedy(t *testing.T) {
	nested := []byte(game)
	for range maxLayers + 1 {
		nested = compression.Gzip.Append(nil, nested)
	}
	for _, content := range [][]byte{nested, []byte("Rar!\x1a\x07\x00"), fixture("deflate64.zip"), fixture("password.7z"), fixture("hidden-names.7z"), compression.Gzip.Append(nil, packed(t)["zip"])} {
		if _, err := readBack(t, content, Open); err == nil || !strings.HasSuffix(err.Error(), "unpack it first") {
			t.Errorf("%.8q gives %v", content, err)
		}
	}
}

func TestTextEncodings(t *testing.T) {
	const text = "[White \"Zoë\"]\n\n" + game
	forms := []string{text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r"), strings.Replace(text, "ë", "\xeb", 1)}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		forms = append(forms, must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)))
	}
	for _, form := range forms {
		if got, err := readBack(t, []byte(form), OpenText); String([]byte(got)) != text || err != nil {
			t.Errorf("%q gives %q, %v", form, got, err)
		}
		if got, err := readBack(t, []byte(form), Open); got != form || err != nil {
			t.Errorf("as bytes, %q gives %q, %v", form, got, err)
		}
	}
}
