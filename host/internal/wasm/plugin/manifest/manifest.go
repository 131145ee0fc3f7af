// Package manifest reads the manifest of a Wasm file, and checks that it makes sense.
package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// MaxFileSize bounds a plugin's file, in bytes.
const MaxFileSize = 256 << 20

// Open reads a plugin's file, and checks its manifest, exports and imports. It runs nothing.
func Open(path string) (content []byte, m *abi.Manifest, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read this file: %w", errors.Unwrap(err))
	}
	if !info.Mode().IsRegular() || info.Size() > MaxFileSize {
		return nil, nil, fmt.Errorf("a plugin must be a regular file of at most %d MiB", MaxFileSize>>20)
	}
	if content, err = os.ReadFile(path); err != nil {
		return nil, nil, fmt.Errorf("cannot read this file: %w", errors.Unwrap(err))
	}
	m, err = VerifyNamed(filepath.Base(path), content)
	return content, m, err
}

// VerifyNamed is Verify, but takes a WASI command without a manifest for a module with the file's name.
func VerifyNamed(fileName string, content []byte) (*abi.Manifest, error) {
	if section, _ := wasmfile.Custom(bytes.NewReader(content), abi.ManifestSection); section != nil || !sandbox.IsCommand(content) {
		return Verify(content)
	}
	// It can change nothing, so it is as true in check mode as ever.
	p := abi.Plugin{
		Name: strings.TrimSuffix(fileName, ".wasm"), Kind: abi.KindModule, Module: abi.ModuleSpec{CheckMode: true},
		Summary: "A WASI command, which takes any arguments",
	}
	if problems := Problems(&p); len(problems) > 0 {
		return nil, fmt.Errorf("a WASI command is named after its file: %s", problems[0])
	}
	return &abi.Manifest{ABI: abi.Version, Plugins: []abi.Plugin{p}}, sandbox.Check(content, abi.KindModule)
}

// Verify returns a file's manifest, if that is sound and the file's exports and imports agree with it.
func Verify(content []byte) (*abi.Manifest, error) {
	m, err := Read(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	if len(m.Plugins) == 0 {
		return nil, errors.New("its manifest lists no plugin")
	}
	var kinds []abi.Kind
	for i := range m.Plugins {
		p := &m.Plugins[i]
		if problems := Problems(p); len(problems) > 0 {
			return nil, fmt.Errorf("in the manifest of %q: %s", p.Name, problems[0])
		}
		if len(p.Capabilities) > 0 && sandbox.IsCommand(content) {
			return nil, fmt.Errorf("it does not export %s, and a plain WASI command cannot have capabilities", p.Kind.Entry())
		}
		kinds = append(kinds, p.Kind)
	}
	if err := sandbox.Check(content, kinds...); err != nil {
		return nil, err
	}
	return m, nil
}

// Read returns a file's manifest, without reading the rest of the file.
func Read(file wasmfile.Source) (*abi.Manifest, error) {
	section, err := wasmfile.Custom(file, abi.ManifestSection)
	if err != nil {
		return nil, fmt.Errorf("the file is not usable Wasm: %w", err)
	}
	if section == nil {
		return nil, diag.Errorf(diag.Pos{}, "it has no section %s", abi.ManifestSection).
			WithHint("`playwarden plugin build` adds the manifest")
	}
	var m abi.Manifest
	err = json.Unmarshal(section, &m)
	switch {
	case m.ABI > abi.Version:
		return nil, diag.Errorf(diag.Pos{}, "it is written for plugin ABI %d, and this Playwarden has ABI %d", m.ABI, abi.Version).
			WithHint("upgrade Playwarden, or use an older build of the plugin")
	case err != nil:
		return nil, fmt.Errorf("its manifest is malformed: %w", err)
	case m.ABI < 1:
		return nil, errors.New(`its manifest does not say which "abi" it is written for`)
	}
	return &m, nil
}
