package cli

import (
	"path/filepath"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/lockfile"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manifest"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/signature"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox"
)

// checkSignature refuses content that an entry's key has not signed.
func checkSignature(e *lockfile.Entry, content, signed []byte) error {
	if e.Key == "" {
		return nil
	}
	if err := signature.Verify(e.Key, content, signed); err != nil {
		return diag.Errorf(diag.In(e.Source), "this plugin is refused: %w", err).
			WithHint("if its author has a new key, confirm that with them, and give it to `playwarden plugin add` as --key")
	}
	return nil
}

// verifyDownload returns the manifest of what is to become an entry's file.
func verifyDownload(e *lockfile.Entry, content []byte) (*manifest.Manifest, error) {
	m, err := manifest.VerifyNamed(filepath.Base(e.File), content)
	if err == nil {
		err = sandbox.CheckCode(content)
	}
	if err != nil {
		return nil, diag.At(diag.In(e.Source), err)
	}
	return m, nil
}
