//go:build slow

package plugins

import (
	"encoding/base64"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/crypto/bcrypt"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

// TestShipping pushes, signs, adds, restores and updates plugins. $REGISTRY is a real registry that needs the login in
// $DOCKER_CONFIG, and $SERVER serves the script's own files.
func TestShipping(t *testing.T) {
	testneed.Program(t, "clang")
	testneed.Program(t, "minisign")
	dir := t.TempDir()
	address := startRegistry(t, dir)
	login := base64.StdEncoding.EncodeToString([]byte("author:sesame"))
	testcmd.WriteFile(t, filepath.Join(dir, "config.json"), fmt.Appendf(nil, `{"auths": {%q: {"auth": %q}}}`, address, login))
	params := testcmd.Scripts("testdata/shipping", "REGISTRY="+address, "DOCKER_CONFIG="+dir, "WASI_SDK_PATH="+os.Getenv("WASI_SDK_PATH"))
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		serveFiles(env)
		return setup(env)
	}
	params.Cmds = map[string]func(*testscript.TestScript, bool, []string){"patch": patchFile}
	testscript.Run(t, params)
}

// startRegistry runs docker-registry on loopback until the test ends, and returns its address.
func startRegistry(t *testing.T, dir string) string {
	program := testneed.Program(t, "docker-registry")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	hash, err := bcrypt.GenerateFromPassword([]byte("sesame"), bcrypt.MinCost)
	if err != nil {
		t.Fatal(err)
	}
	testcmd.WriteFile(t, filepath.Join(dir, "htpasswd"), fmt.Appendf(nil, "author:%s\n", hash))
	const settings = "{version: 0.1, storage: {filesystem: {rootdirectory: %q}}, http: {addr: %q}, auth: {htpasswd: {realm: test, path: %q}}}"
	testcmd.WriteFile(t, filepath.Join(dir, "registry.yml"), fmt.Appendf(nil, settings, filepath.Join(dir, "data"), address, filepath.Join(dir, "htpasswd")))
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
