package lockfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/playwarden/playwarden/host/internal/base/atomicfile"
)

// Downloads is the folder beside the lock file for the plugins that come from a URL.
const Downloads = "playwarden_plugins"

// Downloaded reports whether the entry's file is a copy of a URL, which the commands may replace and delete.
func (e *Entry) Downloaded() bool {
	return IsURL(e.Source) && filepath.Dir(e.File) == Downloads && filepath.Ext(e.File) == ".wasm"
}

// Save writes a downloaded entry's file. A lock file comes with a clone, and so do links, so neither may lead the
// write out of the project.
func (l *Lock) Save(e *Entry, content []byte) error {
	if !e.Downloaded() {
		return fmt.Errorf("%s is not a .wasm file in %s, so it is not written", e.File, Downloads)
	}
	root, err := os.OpenRoot(filepath.Dir(l.path))
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(Downloads, 0o777); err != nil {
		return err
	}
	return atomicfile.Replace(root, e.File, 0o644, func(file *os.File) error {
		_, err := file.Write(content)
		return errors.Join(err, file.Chmod(0o644))
	})
}
