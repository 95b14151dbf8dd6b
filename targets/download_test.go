package targets_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// A fileServer serves a script's folder www. The first part of a path says how it behaves, and it logs each request to the file requests.
type fileServer struct{ work string }

// cutWriter ends the connection after so many bytes of the body.
type cutWriter struct {
	http.ResponseWriter
	left int
}

func (w *cutWriter) Write(data []byte) (int, error) {
	n, err := w.ResponseWriter.Write(data[:min(len(data), w.left)])
	w.left -= n
	if n < len(data) {
		_ = http.NewResponseController(w.ResponseWriter).Flush()
		panic(http.ErrAbortHandler)
	}
	return n, err
}

func (s fileServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if requests, err := os.OpenFile(filepath.Join(s.work, "requests"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666); err == nil {
		_, _ = fmt.Fprintln(requests, strings.TrimSpace(r.URL.Path+" "+r.Header.Get("Range")+r.Referer()))
		_ = requests.Close()
	}
	way, name, _ := strings.Cut(r.URL.Path[1:], "/")
	content, err := os.ReadFile(filepath.Join(s.work, "www", name))
	_, password, _ := r.BasicAuth()
	_, noOutage := os.Stat(filepath.Join(s.work, "outage"))
	switch {
	case err != nil:
		http.NotFound(w, r)
		return
	case way == "moved":
		http.Redirect(w, r, "/plain/"+name, http.StatusFound)
		return
	case way == "insecure":
		http.Redirect(w, r, "http://"+r.Host+"/plain/"+name, http.StatusFound)
		return
	case way == "circle":
		http.Redirect(w, r, r.URL.Path, http.StatusFound)
		return
	case way == "private" && (!strings.HasPrefix(password, "hush") || r.FormValue("sig") == ""):
		http.Error(w, "no", http.StatusUnauthorized)
		return
	case way == "outage" && noOutage == nil && r.Header.Get("Range") != "":
		http.Error(w, "later", http.StatusServiceUnavailable)
		return
	case way == "outage" && noOutage == nil, way == "flaky", way == "rangeless":
		w = &cutWriter{w, 5000}
	}
	if way == "rangeless" {
		r.Header.Del("Range")
	}
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}

func TestDownloads(t *testing.T) {
	t.Parallel()
	runWith(t, "download", "", func(t testing.TB, env *testscript.Env) {
		server := httptest.NewUnstartedServer(fileServer{env.WorkDir})
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.StartTLS()
		env.Defer(server.Close)
		certificate := filepath.Join(env.WorkDir, "server.pem")
		if err := os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o666); err != nil {
			t.Fatal(err)
		}
		env.Setenv("SSL_CERT_FILE", certificate)
		env.Setenv("SERVER", server.URL)
		env.Setenv("HOST", server.Listener.Addr().String())
	})
}
