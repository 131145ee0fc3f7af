//go:build slow

package plugins

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// serveFiles serves a script's own files on loopback, at $SERVER. /away redirects to the same server by another name,
// and /echo answers with the request's method, X-Token and body. /hook leaves those in the file hooked, and /silent
// never answers. /private/ has the files again, for one who logs in.
func serveFiles(env *testscript.Env) {
	routes := http.NewServeMux()
	routes.Handle("/", http.FileServer(http.Dir(env.WorkDir)))
	routes.HandleFunc("/away", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://"+strings.Replace(r.Host, "127.0.0.1", "localhost", 1), http.StatusFound)
	})
	routes.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // A part of it fails the script.
		w.Header().Set("Content-Type", "text/plain")
		fmt.Fprintf(w, "%s %s %s", r.Method, r.Header.Get("X-Token"), body)
	})
	routes.HandleFunc("/hook", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // A part of it fails the script.
		if os.WriteFile(filepath.Join(env.WorkDir, "hooked"), fmt.Appendf(nil, "%s %s\n", r.Method, body), 0o600) != nil {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	routes.HandleFunc("/private/{name}", func(w http.ResponseWriter, r *http.Request) {
		name, given, _ := r.BasicAuth()
		if name != user || given != password {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.ServeFileFS(w, r, os.DirFS(env.WorkDir), r.PathValue("name"))
	})
	routes.HandleFunc("/silent", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	server := httptest.NewServer(routes)
	env.Defer(server.Close)
	env.Setenv("SERVER", server.Listener.Addr().String())
}
