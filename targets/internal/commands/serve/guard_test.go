package serve_test

// These tests send the server what its own pages would not.

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type header = map[string]string

type reply struct {
	status int
	header http.Header
	text   string
}

// ask sends a request as one of the pages would, but for the headers given. A body makes it a POST.
func (s server) ask(path, body string, changed header) reply {
	s.t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.origin+path, strings.NewReader(body))
	must(s.t, err)
	headers := header{"Origin": s.origin, "Host": s.address.Host, "Cookie": "kingmaker-" + s.address.Port() + "=" + s.address.Query().Get("token")}
	maps.Copy(headers, changed)
	for name, value := range headers {
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	request.Host = headers["Host"]
	response, err := http.DefaultTransport.RoundTrip(request)
	must(s.t, err)
	text, err := io.ReadAll(response.Body)
	must(s.t, errors.Join(err, response.Body.Close()))
	return reply{response.StatusCode, response.Header, string(text)}
}

func (s server) expect(status int, text, path, body string, changed header) {
	s.t.Helper()
	if got := s.ask(path, body, changed); got.status != status || !strings.Contains(got.text, text) {
		s.t.Errorf("%s %s with %v gave %d, and not %d with %q:\n%s", path, body, changed, got.status, status, text, got.text)
	}
}

func TestOnlyItsOwnPagesAreAnswered(t *testing.T) {
	s := newWorkspace(t, "").serve()
	const order = `{"target": "games"}`
	for _, path := range []string{"/", "/api/graph", "/pages/graph.js", "/download?path=kingmaker.toml"} {
		s.expect(200, "", path, "", header{"Origin": ""})
		s.expect(401, "token", path, "", header{"Cookie": ""})
		s.expect(401, "token", path, "", header{"Cookie": "kingmaker-" + s.address.Port() + "=guess"})
		s.expect(403, "own pages", path, "", header{"Origin": "http://example.com"})
		s.expect(403, "answers only to", path, "", header{"Host": "example.com:" + s.address.Port(), "Origin": ""})
	}
	s.expect(401, "token", "/?token=guess", "", header{"Cookie": ""})
	s.expect(401, "token", "/api/build", order, header{"Cookie": ""})
	for _, origin := range []string{"", "null", "http://example.com", "http://127.0.0.1:1"} {
		s.expect(403, "own pages", "/api/build", order, header{"Origin": origin})
	}
	s.expect(403, "own pages", "/api/graph", "", header{"Origin": "", "Sec-Fetch-Site": "same-site"})
	s.expect(405, "", "/api/build?target=games", "", nil)
	for _, word := range []string{"clean", "--help", "serve", ""} {
		s.expect(200, "unknown target", "/api/build", `{"target": "`+word+`"}`, nil)
	}

	first := s.ask("/results?"+s.address.RawQuery, "", header{"Cookie": "", "Origin": ""}).header
	if cookie, err := http.ParseSetCookie(first.Get("Set-Cookie")); err != nil || !cookie.HttpOnly || first.Get("Location") != "/results" {
		t.Errorf("the token was not traded for a cookie: %v", first)
	}
	if !strings.HasPrefix(first.Get("Content-Security-Policy"), "default-src 'none'; script-src 'self';") {
		t.Errorf("the policy is missing: %v", first)
	}

	for _, path := range []string{"results", "stage?name=games", "diff?name=games&from=1&to=2", "activity", "folder", "book/form", "book/result", "book/notes"} {
		s.expect(200, "", "/api/"+path, "", nil)
	}
	if entries, _ := os.ReadDir(s.dir); len(entries) != 1 {
		t.Errorf("without one order that was taken, the workspace has come to hold %v", entries)
	}
	if status := s.interrupt(); status != 130 {
		t.Errorf("Ctrl-C gave the status %d", status)
	}
}

const opening = "[White \"<script>\"]\n\n1. e4 e5 *\n"

func TestPathsStayInsideTheAllowedFolders(t *testing.T) {
	w := newWorkspace(t, "")
	for _, name := range []string{"in.pgn", "../allowed/a.pgn", "../allowed-not/b.pgn"} {
		w.write(name, opening)
	}
	must(t, errors.Join(os.Symlink("../allowed-not", w.path("door")), os.Symlink("../allowed-not/new", w.path("nowhere")), os.Symlink("../allowed/a.pgn", w.path("link.pgn"))))
	s := w.serve("--allow", "../allowed")
	form := func(input, output, engine string) string {
		text, err := json.Marshal(map[string]any{
			"input": input, "output": output, "engines": []header{{"name": engine, "mode": "depth", "value": "1"}},
			"openings": "1", "min_eval": "0", "max_eval": "1", "max_diff": "1", "min_rule": "any", "order": "balanced",
		})
		must(t, err)
		return string(text)
	}
	for _, name := range []string{"in.pgn", "link.pgn", "../allowed/a.pgn"} {
		s.expect(200, opening, "/download?path="+name, "", nil)
		s.expect(200, `"mistakes":{}`, "/api/book/form", form(name, "../allowed/new/deep", "squire"), nil)
	}
	const outside = "lies outside"
	for _, name := range []string{"../allowed-not/b.pgn", w.path("../allowed-not/b.pgn"), "door/b.pgn", "door", "nowhere", "..", "out/../../allowed-not"} {
		s.expect(403, outside, "/download?path="+url.QueryEscape(name), "", nil)
		s.expect(403, outside, "/api/folder?path="+url.QueryEscape(name), "", nil)
		s.expect(200, outside, "/api/book/start", form(name, "out", "squire"), nil)
		s.expect(200, outside, "/api/book/start", form("in.pgn", name, "squire"), nil)
		s.expect(200, outside, "/api/book/start", form("in.pgn", "out", name), nil)
		s.expect(200, outside, "/api/book/engine", `{"name": "`+filepath.ToSlash(name)+`"}`, nil)
	}
	s.expect(200, outside, "/api/book/form", form("in.pgn", "~/out", "squire"), nil)
	// A setting would read these as other paths than they seem.
	for _, name := range []string{"~other/out", `"../allowed-not"`, "'../allowed-not'"} {
		s.expect(200, "not a plain path", "/api/book/form", form("in.pgn", name, "squire"), nil)
	}
	s.expect(200, "no such file", "/api/book/form", form("in.pgn", "out", "sh"), nil)
	s.expect(200, `"jobs":[]`, "/api/activity", "", nil)
	if listed := s.ask("/api/folder", "", nil).text; strings.Contains(listed, "door") || !strings.Contains(listed, "link.pgn") || !strings.Contains(listed, `"parent":""`) {
		t.Errorf("the workspace is listed as %s", listed)
	}

	s.expect(200, `"path":"books/up.pgn"`, "/api/book/upload?name=../up.pgn", opening, nil)
	s.expect(200, `"path":"books/up.pgn"`, "/api/book/upload?name=up.pgn", opening, nil)
	s.expect(200, `/up.pgn"`, "/api/book/upload?name=up.pgn", "1. d4 *\n", nil)
	s.expect(200, "holds no opening", "/api/book/upload?name=notes.txt", "no chess here", nil)
	if kept, _ := fs.Glob(os.DirFS(w.path("books")), "*"); len(kept) != 2 || w.read("books/up.pgn") != opening {
		t.Errorf("the uploads are %v", kept)
	}
}

func TestAWrongCallSaysWhatToDo(t *testing.T) {
	s := newWorkspace(t, "").serve()
	for flag, want := range map[string]string{
		"--port=" + s.address.Port(): "cannot listen on port " + s.address.Port() + " (bind: address already in use); choose another with --port",
		"--port=http":                "--port must be a whole number",
		"--allow=gone":               "gone is not one",
	} {
		if out, err := s.command("kingmaker", "serve", flag).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("%s gave %v: %s", flag, err, out)
		}
	}
}
