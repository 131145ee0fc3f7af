// Package datafile finds and loads the files that the user wrote, decrypting those that are vaults.
package datafile

import (
	"crypto/sha256"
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
	"github.com/playwarden/playwarden/internal/filestamp"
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
	// encrypted has the paths of the files that were vaults.
	encrypted sync.Map

	filesMu sync.Mutex
	files   map[string]*loaded

	wroteMu sync.RWMutex
	wrote   map[string]struct{}

	distrusted distrusted
}

// loaded is what is known of a file.
type loaded struct {
	// first is what Load gave first. The fields under mu describe the last reading.
	first atomic.Pointer[any]

	mu     sync.Mutex
	parsed bool
	stamp  filestamp.Stamp
	// sum spares a file that was only touched, or has only just been written, from being decrypted and parsed again.
	sum    [sha256.Size]byte
	secret bool
	value  any
	err    error
}

// NewLoader returns a loader that opens vaults with keyring, which may be nil.
func NewLoader(keyring *vault.Keyring, warn diag.Warn) *Loader {
	return &Loader{keyring: keyring, warn: warn, files: map[string]*loaded{}, wrote: map[string]struct{}{}}
}

// Read returns a file's content, decrypted if it is a vault. The error for a missing file wraps fs.ErrNotExist, and
// has no position, so that the caller can give that of the reference.
func (l *Loader) Read(path string) ([]byte, error) {
	data, err := bounded.ReadFile(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	data, secret, err := l.open(path, data)
	if secret {
		l.Vaulted.AddDocument(data)
	}
	return data, err
}

func (l *Loader) open(name string, data []byte) (plain []byte, secret bool, err error) {
	if !vault.IsVault(data) {
		return data, false, nil
	}
	l.NoteEncrypted(name)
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
// change it. As in Ansible, a run keeps to what it first loaded of a file, so that all hosts get the same tasks, role
// variables and group_vars, whatever a task does to the project.
func (l *Loader) Load(path string) (any, error) {
	file := l.file(path)
	if first := file.first.Load(); first != nil {
		return *first, nil
	}
	v, err := l.loadCurrent(path)
	if err != nil {
		return nil, err
	}
	file.first.CompareAndSwap(nil, &v)
	return *file.first.Load(), nil
}

// loadCurrent is Load for the file as it is now. It is parsed again only if its content has changed.
func (l *Loader) loadCurrent(path string) (any, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	file := l.file(path)
	file.mu.Lock()
	defer file.mu.Unlock()
	stamp := filestamp.FromInfo(info)
	// What is no regular file, such as a pipe, can be read only once.
	if file.parsed && (file.stamp.Unchanged(stamp) || !info.Mode().IsRegular()) {
		return file.value, file.err
	}
	data, err := bounded.ReadFile(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	sum := sha256.Sum256(data)
	if !file.parsed || sum != file.sum {
		file.value, file.err = l.parseFile(path, data)
		file.secret = file.secret || vault.IsVault(data)
	}
	file.parsed, file.stamp, file.sum = true, stamp, sum
	return file.value, file.err
}

func (l *Loader) file(path string) *loaded {
	l.filesMu.Lock()
	defer l.filesMu.Unlock()
	if l.files[path] == nil {
		l.files[path] = &loaded{}
	}
	return l.files[path]
}

// Decryptions counts how often a file has been decrypted.
func (l *Loader) Decryptions() int64 { return l.decryptions.Load() }

// LoadVars is Load for a file of variables. An empty file gives an empty map, and so does a placeholder such as [].
func (l *Loader) LoadVars(path string) (*value.Map, error) {
	v, err := l.Load(path)
	if err != nil {
		return nil, err
	}
	return asVars(path, v)
}

// CurrentVars is LoadVars for the file as it is now, which is how include_vars reads it.
func (l *Loader) CurrentVars(path string) (*value.Map, error) {
	v, err := l.loadCurrent(path)
	if err != nil {
		return nil, err
	}
	return asVars(path, v)
}

func asVars(path string, v any) (*value.Map, error) {
	if vars, ok := v.(*value.Map); ok {
		return vars, nil
	}
	if !value.Truth(v) {
		return value.NewMap(0), nil
	}
	return nil, notVariables(diag.In(path))
}

// CurrentLayers is CurrentVars for a file of vars_files, which may also hold a list of mappings, the weakest first.
func (l *Loader) CurrentLayers(path string) ([]*value.Map, error) {
	v, err := l.loadCurrent(path)
	if err != nil {
		return nil, err
	}
	switch v := v.(type) {
	case nil:
		return nil, nil
	case *value.Map:
		return []*value.Map{v}, nil
	case *value.List:
		layers := make([]*value.Map, len(v.Items))
		for i, item := range v.Items {
			layer, ok := item.(*value.Map)
			if !ok {
				return nil, notVariables(v.Pos(i))
			}
			layers[i] = layer
		}
		return layers, nil
	}
	return nil, notVariables(diag.In(path))
}

func notVariables(pos diag.Pos) error {
	return diag.Errorf(pos, "a file of variables must hold a mapping").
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
