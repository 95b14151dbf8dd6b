package recipe

import (
	"context"
	"strings"
	"testing"
)

var repeat = NewService("repeat", func(_ context.Context, s *Shard, args struct{ Times int }) error {
	s.Out = append(s.Out, strings.Repeat("e4 ", args.Times)...)
	return nil
})

func TestADescribedTaskFindsItsCode(t *testing.T) {
	var s Shard
	if err := RunShard(t.Context(), string(repeat), &s, []byte(`{"Times":2}`)); err != nil || string(s.Out) != "e4 e4 " {
		t.Errorf("it gave %q and %v", s.Out, err)
	}
	for id, want := range map[string]string{string(repeat): "reading a shard's arguments", "other": "no shard function in other"} {
		if err := RunShard(t.Context(), id, &s, []byte(`{"Times":"2"}`)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", id, err, want)
		}
	}
}
