package settings

import (
	"reflect"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

func TestWrittenTablesReadBackTheSame(t *testing.T) {
	const text = `
whole = 1
fractions = [1.0, 1e-7, 2e21, -inf]
text = "a \"b\" \\ \t \u007f é <"
empty = []
[engines."a b".options]
"Skill Level" = true
files = [{ to = "x" }, {}]
`
	node, err := Parse("file", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	written := strings.Join(node.Lines(), "\n")
	var want, got map[string]any
	if err := toml.Unmarshal([]byte(text), &want); err != nil {
		t.Fatal(err)
	}
	if err := toml.Unmarshal([]byte(written), &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("it writes\n%s\nwhich gives %v (%v)", written, got, err)
	}
}
