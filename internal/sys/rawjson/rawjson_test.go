package rawjson

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestAnyBytesComeBack(t *testing.T) {
	type record struct {
		Name   string
		ByName map[string][]string
		Next   *record
	}
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{"a", "é", "\xe9", "\xff", "\ufffd", `\ufffd`, "\U0010fee9", "\xf4\x8f", "\xbb", `"`}))
	rapid.Check(t, func(t *rapid.T) {
		text := func() string { return strings.Join(pieces.Draw(t, "text"), "") }
		want := record{text(), map[string][]string{text(): {text()}}, &record{Name: text()}}
		data, err := Marshal(want, "")
		var got record
		if err != nil || !utf8.Valid(data) || Unmarshal(data, &got) != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%#v became %s, and then %#v (%v)", want, data, got, err)
		}
	})
}
