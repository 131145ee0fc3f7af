// Package manifest reads the manifest of a Wasm file, and checks that it makes sense.
package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/kinds"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// MaxFileSize bounds a plugin's file, in bytes.
const MaxFileSize = 256 << 20

// Manifest is a file's manifest as far as this version understands it.
type Manifest struct {
	abi.Manifest
	// Unknown has the kind of each plugin that was left out, because only a later version knows that kind.
	Unknown []abi.Kind
}

// ErrTooNew is in the error for a file that holds an unknown kind, and needs more of the engine than this version has.
// The manifest is returned with it.
var ErrTooNew = errors.New("it also holds a kind of plugin that only a later Playwarden knows")

// Open reads a plugin's file, and checks its manifest, exports, imports and instructions. It runs nothing.
func Open(path string) (content []byte, m *Manifest, err error) {
	content, m, err = OpenOutline(path)
	if err == nil {
		err = sandbox.CheckCode(content)
	}
	return content, m, err
}

// OpenOutline is Open for a run, which opens every plugin that it finds. It leaves the instructions, which take long
// to read, until the file is compiled.
func OpenOutline(path string) (content []byte, m *Manifest, err error) {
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
func VerifyNamed(fileName string, content []byte) (*Manifest, error) {
	if section, _ := wasmfile.Custom(bytes.NewReader(content), abi.ManifestSection); section != nil {
		return Verify(content)
	}
	if !sandbox.IsCommand(content) {
		// It may be a command that cannot be read, and then a manifest is not what it lacks.
		err := sandbox.Check(content)
		if _, lacking := errors.AsType[*wasmfile.Proposal](err); lacking {
			return nil, err
		}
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
	return &Manifest{Manifest: abi.Manifest{ABI: abi.Version, Plugins: []abi.Plugin{p}}}, sandbox.Check(content, p.Kind)
}

// Verify returns a file's manifest, if that is sound and the file's exports and imports agree with it.
func Verify(content []byte) (*Manifest, error) {
	m, err := Read(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	if len(m.Plugins)+len(m.Unknown) == 0 {
		return nil, errors.New("its manifest lists no plugin")
	}
	var held []abi.Kind
	for i := range m.Plugins {
		p := &m.Plugins[i]
		if problems := Problems(p); len(problems) > 0 {
			return nil, fmt.Errorf("in the manifest of %q: %s", p.Name, problems[0])
		}
		if len(p.Capabilities) > 0 && sandbox.IsCommand(content) {
			return nil, fmt.Errorf("it does not export %s, and a plain WASI command cannot have capabilities", p.Kind.Entry())
		}
		held = append(held, p.Kind)
	}
	switch err := sandbox.Check(content, held...); {
	case err == nil:
		return m, nil
	case len(m.Unknown) > 0:
		return m, fmt.Errorf("%w, and %w", ErrTooNew, err)
	default:
		return nil, err
	}
}

// Read returns a file's manifest, without reading the rest of the file.
func Read(file wasmfile.Source) (*Manifest, error) {
	section, err := wasmfile.Custom(file, abi.ManifestSection)
	if err != nil {
		return nil, fmt.Errorf("the file is not usable Wasm: %w", err)
	}
	if section == nil {
		return nil, diag.Errorf(diag.Pos{}, "it has no section %s", abi.ManifestSection).
			WithHint("`playwarden plugin build` adds the manifest")
	}
	m, err := decode(section)
	switch {
	case m.ABI > abi.Version:
		return nil, diag.Errorf(diag.Pos{}, "it is written for plugin ABI %d, and this Playwarden has ABI %d", m.ABI, abi.Version).
			WithHint("upgrade Playwarden, or use an older build of the plugin")
	case err != nil:
		return nil, fmt.Errorf("its manifest is malformed: %w", err)
	case m.ABI < 1:
		return nil, errors.New(`its manifest does not say which "abi" it is written for`)
	}
	return m, nil
}

// decode reads no more than the kind of a plugin whose kind is unknown, since its other keys may have any shape.
func decode(section []byte) (*Manifest, error) {
	m := &Manifest{}
	err := json.Unmarshal(section, &m.Manifest)
	isUnknown := func(kind abi.Kind) bool { return kind != "" && kinds.Of(kind) == nil }
	if err == nil && !slices.ContainsFunc(m.Plugins, func(p abi.Plugin) bool { return isUnknown(p.Kind) }) {
		return m, nil
	}
	var outline struct {
		ABI     int
		Plugins []json.RawMessage
	}
	err = json.Unmarshal(section, &outline)
	m.ABI, m.Plugins = outline.ABI, nil
	for _, text := range outline.Plugins {
		var p abi.Plugin
		var head struct{ Kind abi.Kind }
		if json.Unmarshal(text, &head) == nil && isUnknown(head.Kind) {
			m.Unknown = append(m.Unknown, head.Kind)
			continue
		}
		err = cmp.Or(err, json.Unmarshal(text, &p))
		m.Plugins = append(m.Plugins, p)
	}
	return m, err
}
