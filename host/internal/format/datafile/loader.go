// Package datafile finds and loads the files that the user wrote, decrypting those that are vaults.
package datafile

import (
	"errors"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"

	"github.com/playwarden/playwarden/host/internal/base/bounded"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/vault"
	"github.com/playwarden/playwarden/host/internal/format/yaml"
)

// Loader reads a project's files. It is safe for concurrent use.
type Loader struct {
	// DuplicateKeys is the setting duplicate_dict_key. Set it before the first use.
	DuplicateKeys string
	// Vaulted, if set, is told all that is decrypted. Set it before the first use.
	Vaulted *secrets.Set

	keyring *vault.Keyring
	warn    diag.Warn

	decryptions atomic.Int64

	filesMu sync.Mutex
	files   map[string]loaded

	wroteMu sync.RWMutex
	wrote   map[string]struct{}
}

// loaded is a file's value, for as long as the file stays as info describes it.
type loaded struct {
	info  fs.FileInfo
	value func() (any, error)
	// secret is set, once value has returned, if the file is a vault.
	secret *atomic.Bool
}

// NewLoader returns a loader that opens vaults with keyring, which may be nil.
func NewLoader(keyring *vault.Keyring, warn diag.Warn) *Loader {
	return &Loader{keyring: keyring, warn: warn, files: map[string]loaded{}, wrote: map[string]struct{}{}}
}

// Read returns a file's content, decrypted if it is a vault. The error for a missing file wraps fs.ErrNotExist, and
// has no position, so that the caller can give that of the reference.
func (l *Loader) Read(path string) ([]byte, error) {
	data, secret, err := l.read(path)
	if secret {
		l.Vaulted.AddDocument(data)
	}
	return data, err
}

func (l *Loader) read(path string) (data []byte, secret bool, err error) {
	if data, err = bounded.ReadFile(path); err != nil {
		return nil, false, unreadable(path, err)
	}
	return l.open(path, data)
}

func (l *Loader) open(name string, data []byte) (plain []byte, secret bool, err error) {
	if !vault.IsVault(data) {
		return data, false, nil
	}
	l.decryptions.Add(1)
	if plain, err = l.keyring.Decrypt(data); err != nil {
		return nil, true, diag.At(diag.In(name), err)
	}
	return plain, true, nil
}

func unreadable(path string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return diag.Errorf(diag.Pos{}, "cannot read %s: %w", path, err)
}

// Load returns the trusted, raw value of a YAML or JSON file, or nil if it is empty. The value is shared: do not
// change it. A file is parsed again only if it has changed.
func (l *Loader) Load(path string) (any, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	l.filesMu.Lock()
	file, ok := l.files[path]
	if !ok || changed(file.info, info) {
		isSecret := &atomic.Bool{}
		file = loaded{info, sync.OnceValues(func() (any, error) {
			data, secret, err := l.read(path)
			if isSecret.Store(secret); err != nil {
				return nil, err
			}
			return l.parse(path, data, secret)
		}), isSecret}
		l.files[path] = file
	}
	l.filesMu.Unlock()
	return file.value()
}

// Decryptions counts how often a file has been decrypted.
func (l *Loader) Decryptions() int64 { return l.decryptions.Load() }

// WasEncrypted reports whether a file that has been loaded is a vault.
func (l *Loader) WasEncrypted(path string) bool {
	l.filesMu.Lock()
	defer l.filesMu.Unlock()
	file, ok := l.files[path]
	return ok && file.secret.Load()
}

// changed is never true of a pipe, which can be read only once.
func changed(was, now fs.FileInfo) bool {
	return now.Mode().IsRegular() && (!os.SameFile(was, now) || was.Size() != now.Size() || !was.ModTime().Equal(now.ModTime()))
}

// LoadVars is Load for a file of variables. An empty file gives an empty map.
func (l *Loader) LoadVars(path string) (*value.Map, error) {
	v, err := l.Load(path)
	if err != nil {
		return nil, err
	}
	switch v := v.(type) {
	case nil:
		return value.NewMap(0), nil
	case *value.Map:
		return v, nil
	}
	return nil, diag.Errorf(diag.In(path), "a file of variables must hold a mapping").
		WithHint(`write each variable as "name: value", with a space after the colon and no dash in front`)
}

// Parse is Load for a text that is not in a file.
func (l *Loader) Parse(name string, text []byte) (any, error) {
	text, secret, err := l.open(name, text)
	if err != nil {
		return nil, err
	}
	return l.parse(name, text, secret)
}

func (l *Loader) parse(name string, text []byte, secret bool) (any, error) {
	v, err := yaml.Parse(name, text, yaml.Options{
		Trusted: true, Note: l.Note, Decrypt: l.Decrypt, Warn: l.warn, HideSource: secret, DuplicateKeys: l.DuplicateKeys,
	})
	if secret {
		l.Vaulted.AddVaulted(v)
	}
	return v, err
}

// Decrypt opens an inline vault value.
func (l *Loader) Decrypt(ciphertext string) (string, error) {
	plain, err := l.keyring.Decrypt([]byte(ciphertext))
	l.Vaulted.AddVaulted(string(plain))
	return string(plain), err
}

// Note records that the user wrote a plain string.
func (l *Loader) Note(text string) {
	l.wroteMu.Lock()
	defer l.wroteMu.Unlock()
	l.wrote[text] = struct{}{}
}

// Wrote reports whether the user wrote exactly this plain string.
func (l *Loader) Wrote(text string) bool {
	l.wroteMu.RLock()
	defer l.wroteMu.RUnlock()
	_, ok := l.wrote[text]
	return ok
}
