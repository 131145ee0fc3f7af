package main

import (
	"cmp"
	"compress/gzip"
	"crypto/md5"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

var reference = flag.String("reference", "", "run the playbooks of TestHTTP with this ansible-playbook")

// TestHTTP runs uri and get_url against servers on loopback: $ONE, $OTHER, $SECURE and the socket $SOCKET.
// With -reference, ansible-core runs the playbooks that $PLAYBOOK starts.
func TestHTTP(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "http"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("XDG_CACHE_HOME", testcmd.CacheHome())
			env.Setenv("PLAYBOOK", cmp.Or(*reference, "ansible-playbook"))
			return startServers(env)
		},
	})
}

func startServers(env *testscript.Env) error {
	start := func(name string, begin func(*httptest.Server)) *httptest.Server {
		server := httptest.NewUnstartedServer(testSite())
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.TLS = &tls.Config{ClientAuth: tls.RequestClientCert, MaxVersion: tls.VersionTLS12}
		begin(server)
		env.Defer(server.Close)
		env.Setenv(name, server.URL)
		return server
	}
	start("OTHER", (*httptest.Server).Start)
	one, secure := start("ONE", (*httptest.Server).Start), start("SECURE", (*httptest.Server).StartTLS)

	socket, err := net.Listen("unix", filepath.Join(env.WorkDir, "socket"))
	if err != nil {
		return err
	}
	env.Defer(func() { socket.Close() })
	env.Setenv("SOCKET", socket.Addr().String())
	go func() { _ = one.Config.Serve(socket) }() // It ends when the socket is closed.

	// The server's certificate is its own authority, and serves as the client's too.
	key, err := x509.MarshalPKCS8PrivateKey(secure.TLS.Certificates[0].PrivateKey)
	save := func(name, kind string, der []byte) error {
		return os.WriteFile(filepath.Join(env.WorkDir, name), pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600)
	}
	return errors.Join(err, save("cert.pem", "CERTIFICATE", secure.Certificate().Raw), save("key.pem", "PRIVATE KEY", key))
}

func testSite() http.Handler {
	site := http.NewServeMux()
	site.HandleFunc("/echo", echoRequest)
	site.HandleFunc("/digest", checkDigest)
	site.HandleFunc("/basic", func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "ada" || password != "sesame" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	site.HandleFunc("/redirect/{status}", func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(r.PathValue("status"))
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "7", Path: "/"})
		http.Redirect(w, r, cmp.Or(r.URL.Query().Get("to"), r.URL.Path), status)
	})
	site.HandleFunc("/gzip", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		defer packed.Close()
		fmt.Fprint(packed, "unpacked")
	})
	// The query gives the response's headers.
	site.HandleFunc("/headers", func(w http.ResponseWriter, r *http.Request) {
		for name, values := range r.URL.Query() {
			w.Header()[name] = values
		}
		fmt.Fprint(w, "caf\xe9")
	})
	site.HandleFunc("/silent", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	return site
}

func echoRequest(w http.ResponseWriter, r *http.Request) {
	seen := map[string]any{"method": r.Method, "uri": r.RequestURI}
	for name := range r.Header {
		seen[strings.ToLower(name)] = r.Header.Get(name)
	}
	if r.TLS != nil {
		seen["certificates"], seen["cipher"] = len(r.TLS.PeerCertificates), tls.CipherSuiteName(r.TLS.CipherSuite)
	}
	if parts, err := r.MultipartReader(); err == nil {
		for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
			content, _ := io.ReadAll(part)
			seen[part.FormName()] = []string{part.FileName(), strings.TrimSpace(string(content))}
		}
	}
	body, _ := io.ReadAll(r.Body)
	seen["body"] = string(body)
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(seen) // The client sees any failure.
}

func checkDigest(w http.ResponseWriter, r *http.Request) {
	said := map[string]string{}
	for _, pair := range regexp.MustCompile(`(\w+)="?([^",]*)`).FindAllStringSubmatch(r.Header.Get("Authorization"), -1) {
		said[pair[1]] = pair[2]
	}
	sum := func(parts ...string) string { return fmt.Sprintf("%x", md5.Sum([]byte(strings.Join(parts, ":")))) }
	if said["response"] != sum(sum("ada", "a test", "sesame"), "abc", said["nc"], said["cnonce"], "auth", sum(r.Method, r.RequestURI)) {
		w.Header().Set("WWW-Authenticate", `Digest realm="a test", nonce="abc", qop="auth,auth-int", algorithm=MD5`)
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	echoRequest(w, r)
}
