package book

import (
	"testing"

	"github.com/kingmaker/kingmaker/internal/results/bookresult"
)

func TestOrders(t *testing.T) {
	agreed, disputed := []bookresult.Answer{{Score: -80}, {Score: -82}}, []bookresult.Answer{{Score: 60}, {Score: 95}}
	if p := (Params{Order: "balanced"}); p.rank(agreed) >= p.rank(disputed) {
		t.Error("the smaller score does not come first")
	}
	if p := (Params{Order: "disputed"}); p.rank(disputed) >= p.rank(agreed) {
		t.Error("the larger difference does not come first")
	}
}
