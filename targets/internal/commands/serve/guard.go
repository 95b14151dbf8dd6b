package serve

// This file lets through only the requests of our own pages, since an order can run a program.

import (
	"crypto/subtle"
	"net/http"
	"path"
	"slices"
	"strings"
)

// policy allows style attributes, which carry the geometry of charts, and nothing else inline.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; img-src data:; " +
	"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

type guard struct {
	token, port string
	next        http.Handler
}

// cookie is named for the port, as a browser shares cookies among the ports of a host.
func (g guard) cookie() string { return "kingmaker-" + g.port }

func (g guard) isToken(text string) bool {
	return subtle.ConstantTimeCompare([]byte(text), []byte(g.token)) == 1
}

// isOurHost keeps out a site whose name has been pointed at this machine.
func (g guard) isOurHost(host string) bool {
	if !strings.Contains(host, ":") {
		host += ":80"
	}
	return host == "127.0.0.1:"+g.port || host == "localhost:"+g.port
}

func (g guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")

	reads := r.Method == http.MethodGet || r.Method == http.MethodHead
	origin, query := r.Header.Get("Origin"), r.URL.Query()
	cookie, err := r.Cookie(g.cookie())
	switch {
	case !g.isOurHost(r.Host):
		http.Error(w, "This server answers only to 127.0.0.1:"+g.port+" and localhost:"+g.port+".", http.StatusForbidden)
	case origin != "http://"+r.Host && (origin != "" || !reads):
		http.Error(w, "This server takes orders only from its own pages.", http.StatusForbidden)
	case reads && g.isToken(query.Get("token")):
		// Lax, unlike Strict, also admits a visit that began with a link in a web terminal.
		http.SetCookie(w, &http.Cookie{Name: g.cookie(), Value: g.token, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode}) //nolint:gosec // Loopback has no TLS.
		query.Del("token")
		next := *r.URL
		next.Path, next.RawPath, next.RawQuery = path.Clean("/"+next.Path), "", query.Encode()
		http.Redirect(w, r, next.RequestURI(), http.StatusSeeOther)
	case err != nil || !g.isToken(cookie.Value):
		http.Error(w, "Open the address that `kingmaker serve` printed, with its token. Each start makes a new one.", http.StatusUnauthorized)
	case !slices.Contains([]string{"", "none", "same-origin"}, r.Header.Get("Sec-Fetch-Site")) && !isPage(r.URL.Path):
		http.Error(w, "This server answers only its own pages.", http.StatusForbidden)
	default:
		g.next.ServeHTTP(w, r)
	}
}
