//go:build slow

package plugins

import (
	"crypto"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

// The logins that the servers accept.
const user, password, identityToken = "author", "sesame", "long-lived"

// startPlainRegistry runs one with plain HTTP that asks for a basic login.
func startPlainRegistry(t *testing.T) (address string) {
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
	if err != nil {
		t.Fatal(err)
	}
	logins := filepath.Join(t.TempDir(), "htpasswd")
	testcmd.WriteFile(t, logins, fmt.Appendf(nil, "%s:%s\n", user, hash))
	return startRegistry(t, "{}", fmt.Sprintf("{htpasswd: {realm: test, path: %q}}", logins))
}

// startSecureRegistry runs one with HTTPS that, like the public ones, sends its clients to another server for a token.
// One certificate serves both, and signs the tokens.
func startSecureRegistry(t *testing.T) (address, certificate string) {
	var pair tls.Certificate
	tokens := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { issueToken(w, r, &pair) }))
	tokens.StartTLS()
	t.Cleanup(tokens.Close)
	pair = tokens.TLS.Certificates[0]
	secret, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	certificate, key := filepath.Join(t.TempDir(), "certificate.pem"), filepath.Join(t.TempDir(), "key.pem")
	testcmd.WriteFile(t, certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}))
	testcmd.WriteFile(t, key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}))
	auth := fmt.Sprintf("{token: {realm: %q, service: test, issuer: test, rootcertbundle: %q}}", tokens.URL, certificate)
	return startRegistry(t, fmt.Sprintf("{certificate: %q, key: %q}", certificate, key), auth), certificate
}

// issueToken grants all that is asked for to one who has a login. Anybody may pull from public/.
func issueToken(w http.ResponseWriter, r *http.Request, pair *tls.Certificate) {
	name, given, hasLogin := r.BasicAuth()
	known := r.FormValue("refresh_token") == identityToken || name == user && given == password
	if !known && (hasLogin || r.Method == http.MethodPost) {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	access := []any{}
	for scope := range strings.FieldsSeq(strings.Join(r.Form["scope"], " ")) {
		parts := strings.Split(scope, ":")
		if known || strings.HasPrefix(parts[1], "public/") && parts[2] == "pull" {
			access = append(access, map[string]any{"type": parts[0], "name": parts[1], "actions": strings.Split(parts[2], ",")})
		}
	}
	encode := func(part map[string]any) string {
		text, _ := json.Marshal(part) // It is plain data.
		return base64.RawURLEncoding.EncodeToString(text)
	}
	token := encode(map[string]any{"alg": "RS256", "x5c": pair.Certificate}) + "." +
		encode(map[string]any{"iss": "test", "aud": "test", "exp": time.Now().Add(time.Hour).Unix(), "access": access})
	sum := sha256.Sum256([]byte(token))
	signature, _ := pair.PrivateKey.(crypto.Signer).Sign(rand.Reader, sum[:], crypto.SHA256) // Without one, the script fails.
	fmt.Fprintf(w, `{"access_token": %q}`, token+"."+base64.RawURLEncoding.EncodeToString(signature))
}

// startRegistry runs docker-registry on loopback until the test ends, with these sections of its settings.
func startRegistry(t *testing.T, encryption, auth string) (address string) {
	program, dir := testneed.Program(t, "docker-registry"), t.TempDir()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address = listener.Addr().String()
	const settings = "{version: 0.1, storage: {filesystem: {rootdirectory: %q}}, http: {addr: %q, tls: %s}, auth: %s}"
	testcmd.WriteFile(t, filepath.Join(dir, "registry.yml"), fmt.Appendf(nil, settings, filepath.Join(dir, "data"), address, encryption, auth))
	registry := exec.CommandContext(t.Context(), program, "serve", filepath.Join(dir, "registry.yml"))
	listener.Close()
	if err := registry.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = registry.Wait() }) // The end of the test's context has killed it.
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			conn.Close()
			return address
		}
	}
	t.Fatal("docker-registry does not listen")
	return ""
}
