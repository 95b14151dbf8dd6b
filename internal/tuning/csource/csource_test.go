package csource

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/tuning/lexer"
)

var program = Parse([]lexer.File{
	{Name: "eval.h", Text: `#define TEMPO 10
#define PIECES 6
#define SLOTS (PIECES + 1)
extern const int VALUE[];
`},
	{Name: "eval.c", Text: `#include "eval.h"
/* const int COMMENTED = 1; */
const int VALUE[] = {100, 300,
	-500};
#if FAST
static int margin = 20;
#else
static int margin = 30;
#endif
int counts[SLOTS];
int evaluate(int piece) { return VALUE[piece] + TEMPO + margin; }
`},
})

func TestConstantsAreFoundInOrderWithAllTheirDefinitions(t *testing.T) {
	var got []string
	for _, c := range program.Constants {
		got = append(got, fmt.Sprintf("%s:%d %s %d", c.File, c.Line, c.Name, len(c.Literals)))
	}
	for _, want := range []string{"eval.h:1 TEMPO 1", "eval.h:2 PIECES 1", "eval.c:3 VALUE 3", "eval.c:6 margin 2"} {
		at := slices.Index(got, want)
		if at < 0 {
			t.Fatalf("%s is not among %q", want, got)
		}
		got = got[at+1:]
	}
	if slices.ContainsFunc(program.Constants, func(c *Constant) bool { return c.Name == "COMMENTED" }) {
		t.Error("a comment was read as code")
	}
}

func TestWhatTheCompilerNeedsIsRigidThroughOtherMacros(t *testing.T) {
	for _, c := range program.Constants {
		switch why := program.Rigidity(c); c.Name {
		case "PIECES":
			if !strings.HasPrefix(why, "SLOTS, which follows from it,") || !strings.HasSuffix(why, "eval.c:10") {
				t.Errorf("PIECES sizes an array, and gives %q", why)
			}
		case "TEMPO", "VALUE", "margin":
			if why != "" {
				t.Errorf("%s can vary, and gives %q", c.Name, why)
			}
		}
	}
}

func TestALineLeadsToTheConstantsThatItDefinesOrUses(t *testing.T) {
	for line, want := range map[int]string{4: "VALUE", 10: "PIECES", 11: "TEMPO"} {
		found := program.Mentioned("eval.c", line)
		if len(found) == 0 || found[0].Name != want {
			t.Errorf("line %d leads to %v, want %s first", line, found, want)
		}
	}
}
