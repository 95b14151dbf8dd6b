package targets_test

// These tests plant a marker in each place that a secret can come from, and look for it wherever Kingmaker writes.

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
	"github.com/kingmaker/kingmaker/targets"
)

func init() {
	scriptCommands["leakless"], scriptCommands["no-secrets"], scriptCommands["get-page"] = leakless, noSecrets, getPage
	// keep-match NAME PATTERN sets a variable to the first group that the last command's output has.
	scriptCommands["keep-match"] = func(ts *testscript.TestScript, _ bool, args []string) {
		match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
		expect(ts, false, match != nil, "nothing matches %s", args[1])
		ts.Setenv(args[0], match[1])
	}
}

// readNoSettings are the commands that never see a workspace's secrets, or that the scripts for Slurm and for downloads cover.
var readNoSettings = map[string]bool{"bench": true, "download": true, "bench-fit": true, "release": true, "worker": true}

func TestEveryCommandIsSearchedForSecrets(t *testing.T) {
	const script = "testdata/script/secrets_everywhere.txtar"
	text, err := os.ReadFile(script)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range targets.Names() {
		run := regexp.MustCompile(`(?m)(^(! )?leakless|'exec kingmaker) ` + regexp.QuoteMeta(name) + `( |$)`)
		if !readNoSettings[name] && !run.Match(text) {
			t.Errorf("add a line `leakless %s ...` to %s", name, script)
		}
	}
}

// marker matches every secret of the scripts, and the quick digest of each, from which it could be guessed.
var marker = func() *regexp.Regexp {
	pattern := `hush\d\d`
	for i := range 40 {
		pattern += "|" + digest.OfString(fmt.Sprintf("hush%02d", i)).String()
	}
	return regexp.MustCompile(pattern)
}()

func refuteMarker(ts *testscript.TestScript, where string, text []byte) {
	if at := marker.FindIndex(text); at != nil {
		ts.Fatalf("%s holds a secret: %q", where, text[max(0, at[0]-100):at[1]])
	}
}

// leakless runs kingmaker, and checks what it prints. A verdict may go either way, but no stage may fail. With ! the command must fail.
func leakless(ts *testscript.TestScript, negated bool, args []string) {
	err := ts.Exec("kingmaker", args...)
	printed := ts.ReadFile("stdout") + ts.ReadFile("stderr")
	refuteMarker(ts, "what it printed", []byte(printed))
	lostVerdict := strings.Contains(printed, "\nbuilt ") && !strings.Contains(printed, "\nerror ")
	if negated && err == nil || !negated && err != nil && !lostVerdict {
		ts.Fatalf("it ended with %v", err)
	}
}

// noSecrets searches each file below the folders, unpacked, apart from those in which the secrets were planted.
func noSecrets(ts *testscript.TestScript, negated bool, folders []string) {
	found := false
	defer func() { expect(ts, false, found == negated, "the search found no secret") }()
	for _, folder := range folders {
		searched := 0
		ts.Check(filepath.WalkDir(ts.MkAbs(folder), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == ".git" { // Its address holds a planted password.
				return fs.SkipDir
			}
			if err != nil || !entry.Type().IsRegular() || entry.Name() == "kingmaker.toml" || strings.HasPrefix(entry.Name(), "planted") {
				return err
			}
			if info, err := entry.Info(); err != nil || info.Size() > 10<<20 { // That is a worker's copy of Kingmaker.
				return err
			}
			file, err := unpack.Open(unpack.Path(path))
			if err != nil {
				return err
			}
			defer func() { _ = file.Close() }()
			content, err := io.ReadAll(file)
			searched++
			if negated {
				found = found || !marker.Match(content) && marker.Match(unsealed(content))
			} else {
				refuteMarker(ts, path, append(content, unsealed(content)...))
			}
			return err
		}))
		if searched == 0 {
			ts.Fatalf("%s holds no file", folder)
		}
	}
}

// unsealed returns the compressed records in a file of the store, which may be a pack of them.
func unsealed(content []byte) (all []byte) {
	const magic, restOfHeader, packIndex = "KMS\x01", 25, 21
	records := bytes.Split(content, []byte(magic))[1:]
	for i, record := range records {
		if i == len(records)-1 && bytes.HasPrefix(content, []byte("KMP")) {
			record = record[:max(0, len(record)-packIndex*len(records)-20)]
		}
		text, _ := s2.Decode(nil, record[min(len(record), restOfHeader):]) // What is not compressed is searched as it is.
		all = append(all, text...)
	}
	return all
}

// getPage searches pages of the server whose address a file holds.
func getPage(ts *testscript.TestScript, _ bool, args []string) {
	printed := regexp.MustCompile(`(http://(?:127\.0\.0\.1|localhost):\d+)(\S*)`).FindStringSubmatch(ts.ReadFile(args[0]))
	cookies, err := cookiejar.New(nil)
	ts.Check(err)
	client := &http.Client{Jar: cookies}
	for _, page := range append([]string{printed[2]}, args[1:]...) {
		response, err := client.Get(printed[1] + page)
		ts.Check(err)
		text, err := io.ReadAll(response.Body)
		ts.Check(err)
		ts.Check(response.Body.Close())
		if response.StatusCode != http.StatusOK {
			ts.Fatalf("%s gave %s: %s", page, response.Status, text)
		}
		refuteMarker(ts, page, text)
	}
}
