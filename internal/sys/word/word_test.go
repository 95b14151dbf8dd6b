package word

import (
	"regexp"
	"testing"

	"pgregory.net/rapid"
)

// Stages and their files are named by these, so they must not change.
func TestTheyAgreeWithRegularExpressions(t *testing.T) {
	others := regexp.MustCompile(`[^\pL\pN_+-]+`)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "start") + rapid.SampledFrom([]string{"", "\xff", "-", "é½"}).Draw(t, "middle") + rapid.String().Draw(t, "end")
		if got, want := Plain(text, "_+-", "-"), others.ReplaceAllString(text, "-"); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
		if got := IsPlain(text, "_+-"); got != (text != "" && !others.MatchString(text)) {
			t.Errorf("IsPlain(%q) is %v", text, got)
		}
	})
}
