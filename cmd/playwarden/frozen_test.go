package main

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestFrozen opens what the first release made, which is in testdata/frozen. It needs no toolchain.
// If it fails, mend the engine: neither those files nor what these scripts expect of them may change.
func TestFrozen(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("X-Seen", r.Method+" "+r.Header.Get("X-Sent"))
		_, _ = w.Write(body)
	}))
	t.Cleanup(server.Close)
	run := func(t *testing.T, folder, language string) {
		params := scriptsIn(filepath.Join("frozen", folder), "SERVER="+server.Listener.Addr().String())
		setup := params.Setup
		params.Setup = func(env *testscript.Env) error {
			if err := thaw(env.WorkDir, "abi-v1/"+language, "abi-v1/cases", "abi-v1/command", "stored"); err != nil {
				return err
			}
			return setup(env)
		}
		testscript.Run(t, params)
	}
	for _, language := range []string{"go", "rust", "c", "zig", "assemblyscript"} {
		t.Run(language, func(t *testing.T) { run(t, "each", language) })
	}
	t.Run("once", func(t *testing.T) { run(t, "once", "go") })
}

// thaw lays folders of testdata/frozen over dir, and unpacks their gzipped files.
func thaw(dir string, folders ...string) error {
	for _, folder := range folders {
		if err := os.CopyFS(dir, os.DirFS(filepath.Join("../../testdata/frozen", folder))); err != nil {
			return err
		}
	}
	packed, err := filepath.Glob(filepath.Join(dir, "*.gz"))
	for _, path := range packed {
		if err := gunzip(path); err != nil {
			return err
		}
	}
	return err
}

func gunzip(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	content, err := io.ReadAll(reader)
	if err != nil {
		return err
	}
	return os.WriteFile(strings.TrimSuffix(path, ".gz"), content, 0o600)
}
