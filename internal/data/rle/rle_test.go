package rle

import (
	"math/bits"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func (r *Row) appendLine(dst []byte) []byte { return AppendLabel(r.Planes.Append(dst), r.Label) }

func TestKnownLine(t *testing.T) {
	const line = "27X305X91X204X123X13,0.06999999\n"
	row, err := Parse([]byte(line))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := row.Planes.AppendActive(nil), []uint16{27, 333, 425, 630, 754}; !slices.Equal(got, want) {
		t.Errorf("features are %v, want %v", got, want)
	}
	if got := string(row.appendLine(nil)); got != line {
		t.Errorf("written back as %q", got)
	}
}

func TestRoundTrip(t *testing.T) {
	plane := rapid.OneOf(rapid.Just(uint64(0)), rapid.Just(^uint64(0)), rapid.Uint64(), rapid.Map(rapid.Uint64(), bits.Reverse64))
	rapid.Check(t, func(t *rapid.T) {
		row := Row{Label: rapid.Float32Range(0, 1).Draw(t, "label")}
		for i := range row.Planes {
			row.Planes[i] = plane.Draw(t, "plane")
		}
		line := row.appendLine([]byte("before"))
		if got, err := Parse(line[len("before"):]); err != nil || got != row {
			t.Fatalf("%q reads as %v, %v", line, got, err)
		}
		var text [room + 4]byte
		if size, _ := row.Planes.writePortable(&text); !strings.HasPrefix(string(line), "before"+string(text[:size])) || size < strings.LastIndex(string(line), "X")-len("before") {
			t.Fatalf("%q is written portably as %q", line, text[:size])
		}
	})
}

func TestEmptyAndFullRows(t *testing.T) {
	for _, line := range []string{"768,0\n", "X766X,1\n", strings.Repeat("X", Features) + ",0.5\n"} {
		row, err := Parse([]byte(line))
		if got := string(row.appendLine(nil)); err != nil || got != line {
			t.Errorf("%q is written back as %q, %v", line, got, err)
		}
	}
}

func TestMalformedLines(t *testing.T) {
	for line, want := range map[string]string{
		"27X305X91X204X123X13":        "no comma",
		"27X305X91X204X123X,0.5":      "add up to 755",
		"27X305X91X204X123X14,0.5":    "more than 768",
		"768X,0.5":                    "more than 768",
		"99999999999999999999X,0.5":   "more than 768",
		"8/5k2/8/3p4/8 b - - 7 52,1":  "column 2",
		"27X305X91X204X123X13,":       "not a number",
		"27X305X91X204X123X13,1.5":    "not a number",
		"27X305X91X204X123X13,NaN":    "not a number",
		"27X305X91X204X123X13,0.5,11": "not a number",
	} {
		if _, err := Parse([]byte(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", line, err, want)
		}
	}
}
