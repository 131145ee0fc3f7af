package ops

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
)

// PrivateFolder makes sure that dir is a folder that only the acting user can enter.
func PrivateFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return checkPrivate(dir)
}

func checkPrivate(dir string) error {
	folder, err := inspect(dir, false)
	if err != nil {
		return err
	}
	if folder.Type != abi.Directory || folder.UID != os.Geteuid() || folder.Mode&0o077 != 0 {
		return fmt.Errorf("%s is not a private folder of this user", dir)
	}
	return nil
}

// Sweep removes from a scratch folder what killed runs left there, and old agents. It goes by age, since other runs
// may be using the folder.
func Sweep(dir string) {
	entries, _ := os.ReadDir(dir) // What cannot be swept now is tried again by the next run.
	for _, entry := range entries {
		keep := 30 * 24 * time.Hour
		if strings.HasPrefix(entry.Name(), "upload-") {
			keep = time.Hour
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keep {
			os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}
