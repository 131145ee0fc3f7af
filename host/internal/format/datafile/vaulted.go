package datafile

import (
	"maps"

	"github.com/playwarden/playwarden/host/internal/base/secrets"
)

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
