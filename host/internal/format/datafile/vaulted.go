package datafile

import (
	"maps"

	"github.com/playwarden/playwarden/host/internal/base/secrets"
)

// NoteEncrypted records that a file is a vault. The loader does so for those that it reads itself.
func (l *Loader) NoteEncrypted(path string) {
	l.encrypted.Store(path, true)
	l.decryptions.Add(1)
}

// WasEncrypted reports whether a file that has been read is a vault.
func (l *Loader) WasEncrypted(path string) bool {
	_, encrypted := l.encrypted.Load(path)
	return encrypted
}

// AnyEncrypted reports whether any is.
func (l *Loader) AnyEncrypted() bool { return l.Decryptions() > 0 }

// VaultedValues returns the values of the vaults that have been loaded so far, whether or not the run masks them.
func (l *Loader) VaultedValues() *secrets.Set {
	l.filesMu.Lock()
	files := maps.Clone(l.files)
	l.filesMu.Unlock()
	vaulted := &secrets.Set{}
	for _, file := range files {
		file.mu.Lock()
		if file.secret {
			vaulted.AddVaulted(file.value)
		}
		file.mu.Unlock()
	}
	return vaulted
}
