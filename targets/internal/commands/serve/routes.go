package serve

// This file says what answers each address. No GET changes anything.

import (
	"embed"
	"encoding/json"
	"errors"
	"html"
	"io"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"
)

//go:embed pages
var files embed.FS

// A page is the files NAME.html and NAME.js, within frame.html.
type page struct{ path, name, title string }

var pages = [...]page{
	{"/", "graph", "Graph"},
	{"/stage", "stage", "Stage"},
	{"/results", "results", "Results"},
	{"/tools/book-evaluation", "book", "Book evaluation"},
}

func isPage(path string) bool {
	return slices.ContainsFunc(pages[:], func(p page) bool { return p.path == path })
}

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	for _, p := range pages {
		pattern := "GET " + p.path
		if p.path == "/" {
			pattern += "{$}"
		}
		mux.Handle(pattern, p)
	}
	mux.HandleFunc("GET /pages/{file}", serveAsset)
	mux.HandleFunc("GET /report.css", serveStyle)
	mux.HandleFunc("GET /download", s.download)
	mux.Handle("GET /api/graph", answer(s.graph))
	mux.Handle("GET /api/activity", answer(s.activity))
	mux.Handle("GET /api/stage", answer(s.stage))
	mux.Handle("GET /api/diff", answer(s.diff))
	mux.Handle("GET /api/results", answer(s.report))
	mux.Handle("GET /api/folder", answer(s.listFolder))
	mux.Handle("GET /api/book/form", answer(s.bookForm))
	mux.Handle("GET /api/book/result", answer(s.bookResult))
	mux.Handle("GET /api/book/notes", answer(s.bookNotes))
	mux.Handle("POST /api/build", order(s.build))
	mux.Handle("POST /api/stop", order(s.stop))
	mux.Handle("POST /api/book/form", order(s.editBookForm))
	mux.Handle("POST /api/book/engine", order(s.tryEngine))
	mux.Handle("POST /api/book/start", order(s.startBook))
	mux.Handle("POST /api/book/save", order(s.saveBook))
	mux.Handle("POST /api/book/upload", answer(s.upload))
	return mux
}

func (p page) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	// Both are embedded, and so cannot be missing.
	frame, _ := fs.ReadFile(files, "pages/frame.html")
	body, _ := fs.ReadFile(files, "pages/"+p.name+".html")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	link := `<a href="` + p.path + `"`
	text := strings.NewReplacer("{{title}}", p.title, "{{name}}", p.name, "{{body}}", string(body), link, link+` aria-current="page"`).Replace(string(frame))
	// The commands that the pages show have the server's own flags, whose paths start from here.
	folder, _ := os.Getwd()
	_, _ = io.WriteString(w, strings.ReplaceAll(text, "{{folder}}", html.EscapeString(folder)))
}

func serveAsset(w http.ResponseWriter, r *http.Request) {
	// Windows' registry may call a script plain text, which a browser then refuses to run.
	if strings.HasSuffix(r.PathValue("file"), ".js") {
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	}
	http.ServeFileFS(w, r, files, "pages/"+r.PathValue("file"))
}

// answer sends a value as JSON, and an error as {"error": ...}. A mistake in a form is neither
// an error nor a failed request: it is part of the answer, to be shown beside its field.
func answer[T any](handle func(*http.Request) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		value, err := handle(r)
		if err == nil {
			_ = json.NewEncoder(w).Encode(value) // Only a closed tab fails this.
			return
		}
		w.WriteHeader(statusOf(err))
		_ = json.NewEncoder(w).Encode(map[string]string{"error": err.Error()})
	})
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, errOutside):
		return http.StatusForbidden
	case errors.Is(err, fs.ErrNotExist):
		return http.StatusNotFound
	}
	return http.StatusBadRequest
}

const largestOrder = 1 << 20

// order is answer for a request whose body is JSON.
func order[In, Out any](handle func(*http.Request, In) (Out, error)) http.Handler {
	return answer(func(r *http.Request) (out Out, _ error) {
		var in In
		if err := json.NewDecoder(io.LimitReader(r.Body, largestOrder)).Decode(&in); err != nil {
			return out, err
		}
		return handle(r, in)
	})
}
