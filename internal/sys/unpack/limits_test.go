package unpack

import (
	"bytes"
	"context"
	"errors"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func TestBlankLinesWithoutEndAreRefused(t *testing.T) {
	frame := must(zstd.NewWriter(nil)).EncodeAll(bytes.Repeat([]byte("\r\n"), 1<<19), nil)
	text, err := readBack(t, bytes.Repeat(frame, 20_000), Open)
	if !errors.Is(err, errBlank) || len(text) > 2*maxBlank {
		t.Errorf("got %v after %d bytes", err, len(text))
	}
}

func TestExpansionIsBounded(t *testing.T) {
	b := &budget{unpacked: freeBytes}
	b.packed.Store(1)
	if err := b.spend(make([]byte, maxRatio)); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if err := b.spend([]byte{0}); err == nil {
		t.Error("a byte past the limit was read")
	}
}

func TestReadingStopsOnASignal(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	release := StopOn(ctx)
	interrupt()
	var err error
	for err == nil { // The context tells its watchers on another goroutine.
		_, err = readBack(t, []byte("1. e4"), Open)
	}
	release()
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if _, err := readBack(t, []byte("1. e4"), Open); err != nil {
		t.Errorf("after the release: %v", err)
	}
}
