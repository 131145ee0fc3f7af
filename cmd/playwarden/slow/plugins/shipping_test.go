//go:build slow

package plugins

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

// TestShipping pushes, signs, adds, restores and updates plugins. $REGISTRY is a real registry that needs the login in
// $DOCKER_CONFIG, $SECURE one with HTTPS and tokens whose certificate is in $CERTIFICATE, and $SERVER serves the
// script's own files.
func TestShipping(t *testing.T) {
	testneed.Program(t, "clang")
	testneed.Program(t, "minisign")
	dir := t.TempDir()
	address := startPlainRegistry(t)
	secure, certificate := startSecureRegistry(t)
	login := base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
	testcmd.WriteFile(t, filepath.Join(dir, "config.json"), fmt.Appendf(nil, `{"auths": {%q: {"auth": %q}}}`, address, login))
	params := testcmd.Scripts("testdata/shipping", "REGISTRY="+address, "SECURE="+secure, "CERTIFICATE="+certificate,
		"DOCKER_CONFIG="+dir, "WASI_SDK_PATH="+os.Getenv("WASI_SDK_PATH"))
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		serveFiles(env)
		return setup(env)
	}
	params.Cmds = map[string]func(*testscript.TestScript, bool, []string){"patch": patchFile}
	testscript.Run(t, params)
}
