package enginebattle

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// definitions maps a file to what it defines, or to part of its error.
var definitions = map[string]string{
	`{"Name": "SF", "Path": "C:\\sf.exe", "Protocol": "UCI", "Args": null}`:                                  `"SF" "C:\\sf.exe" "uci" [] map[]`,
	`{"Path": "a", "Protocol": "Winboard", "Args": "-x --n=\"a b\"", "Elo": [1],}`:                           `"" "a" "xboard" ["-x" "--n=a b"] map[]`,
	"{ // mine\n" + `"Path": "a", "Options": {"Hash": 16000000, "C": 1.5, "P": false, "S": "é", "N": null}}`: `"" "a" "" [] map[C:1.5 Hash:16000000 P:false S:é]`,
	`{"Path": "a", "NetworkPath": "nets", "Options": {"WeightsFile": "t.pb"}}`:                               `"" "a" "" [] map[WeightsFile:nets/t.pb]`,
	`{"Path": "a", "NetworkPath": "nets", "Options": {"WeightsFile": "D:/t.pb"}}`:                            `"" "a" "" [] map[WeightsFile:D:/t.pb]`,

	`{"Name": "SF"}`:                             "it gives no Path",
	`{"Path": "a", "Protocol": "USI"}`:           `its Protocol is "USI"`,
	`{"Path": "C:\engines\sf.exe"}`:              "in a Windows path write /",
	"{\n" + `"Path": "a", "Args": ["-x"]}`:       "line 2: Args cannot be a JSON array",
	`[{"Path": "a"}]`:                            "it must hold one object",
	`{"Path": "a", "Options": {"A": "1\nquit"}}`: `the option "A" must be`,
}

func TestDefinitionsReadAlikeHoweverSaved(t *testing.T) {
	for text, want := range definitions {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for _, saved := range []string{text, wide, "\ufeff " + strings.ReplaceAll(text, "\n", " \r\n") + "\r\n\r\n"} {
			d, err := Parse([]byte(saved))
			got := fmt.Sprintf("%q %q %q %q %v", d.Name, d.Path, d.Protocol, d.Args, d.Options)
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, want) {
				t.Errorf("%q gives %s, want %s", saved, got, want)
			}
		}
	}
}

func FuzzDefinition(f *testing.F) {
	for text := range definitions {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		d, err := Parse(text)
		if err == nil && (d.Path == "" || strings.ContainsAny(fmt.Sprint(d.Options), "\r\n")) {
			t.Errorf("accepted %+v", d)
		}
	})
}
