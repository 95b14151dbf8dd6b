package digest

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Stored keys depend on these values. They are the published ones of XXH3-128 and SplitMix64.
func TestKnownValues(t *testing.T) {
	if got := Of(nil).String(); got != "99aa06d3014798d86001c324468d497f" {
		t.Errorf("no bytes give %s", got)
	}
	if got := Mix(0x9e3779b97f4a7c15); got != 0xe220a8397b1dcdaf {
		t.Errorf("Mix gives %x", got)
	}
}

func TestAFileHasTheDigestOfItsBytes(t *testing.T) {
	text := strings.Repeat("1. e4 e5 ", bufferSize/4)
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	var other strings.Builder
	if sum, err := OfFile(t.Context(), path, &other); err != nil || sum != OfString(text) || other.String() != text {
		t.Errorf("got %s (%v), and %d bytes for the other hash", sum, err, other.Len())
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := OfFile(ended, path); !errors.Is(err, context.Canceled) {
		t.Errorf("after the end of its context it gives %v", err)
	}
}

func TestOnlyAWholeDigestIsParsed(t *testing.T) {
	sum := OfString("a")
	if got, err := Parse(sum.String()); err != nil || got != sum {
		t.Errorf("got %s, %v", got, err)
	}
	for _, text := range []string{"", sum.String()[2:], sum.String() + "00", "g" + sum.String()[1:]} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
