package filehash

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	path, cache := filepath.Join(t.TempDir(), "a"), Load(nil)
	var last Entry
	for _, text := range []string{"1-0", "0-1"} {
		check(t, os.WriteFile(path, []byte(text), 0o666))
		check(t, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
		if last != (Entry{}) && Unchanged(path, last) {
			t.Error("the edit went unnoticed")
		}
		entry, err := cache.Hash(t.Context(), path)
		check(t, err)
		if entry.Digest != digest.OfString(text) || !Unchanged(path, entry) {
			t.Errorf("%s has the entry %+v", text, entry)
		}
		last = entry
	}
}

func TestAKnownStampSparesReadingAndAnotherIsDropped(t *testing.T) {
	dir := t.TempDir()
	kept, gone := filepath.Join(dir, "kept"), filepath.Join(dir, "gone")
	check(t, os.WriteFile(kept, []byte("text"), 0o666))
	stamp, err := stat(kept)
	check(t, err)
	planted := Entry{Stamp: stamp, Digest: digest.OfString("not its text")}
	first := &Cache{entries: map[string]Entry{}}
	first.put(kept, planted)
	first.put(gone, planted)
	cache := Load(first.Save())
	if entry, err := cache.Hash(t.Context(), kept); err != nil || entry.Digest != planted.Digest || cache.Save() != nil {
		t.Errorf("the file was read again: %+v, %v", entry, err)
	}
	cache.Wrote(kept, stamp.Modified, stamp.Size, digest.OfString("text"))
	if entries := Load(cache.Save()).entries; len(entries) != 1 || entries[kept].Digest != digest.OfString("text") {
		t.Errorf("the entries to save are %v", entries)
	}
}

func TestWhatCannotBeReadIsAnEmptyCache(t *testing.T) {
	if entries := Load([]byte(`{"/a":{"size":1}}`)).entries; entries == nil || len(entries) > 0 {
		t.Errorf("it holds %v", entries)
	}
}

func TestADigestOfWhatHasSinceChangedIsNotLearnt(t *testing.T) {
	path, cache := filepath.Join(t.TempDir(), "a"), Load(nil)
	check(t, os.WriteFile(path, []byte("short"), 0o666))
	entry, _, err := cache.HashUnless(t.Context(), path, func(int64) bool { return true })
	check(t, err)
	check(t, os.WriteFile(path, []byte("much longer"), 0o666))
	if err := cache.Learn(path, entry); !errors.Is(err, ErrChanged) {
		t.Errorf("it gives %v", err)
	}
	if _, err := cache.Hash(t.Context(), filepath.Dir(path)); !errors.Is(err, ErrNotRegular) {
		t.Errorf("a folder gives %v", err)
	}
}
