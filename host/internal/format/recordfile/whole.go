package recordfile

import (
	"bufio"
	"errors"
	"os"
	"syscall"

	"github.com/playwarden/playwarden/host/internal/base/atomicfile"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/vault"
)

// Write puts a private file with these records in the place of whatever is at a path, in one step.
func (k *Kind) Write(path string, keyring *vault.Keyring, records [][]byte) error {
	framing, header, err := k.newFraming(keyring)
	if err != nil {
		return err
	}
	return atomicfile.Replace(atomicfile.Anywhere{}, path, 0o600, func(file *os.File) error {
		out := bufio.NewWriter(file)
		_, _ = out.Write(header) // Flush has the first error.
		for _, record := range records {
			_, _ = out.Write(framing.appendLine(nil, record))
		}
		return out.Flush()
	})
}

// ReadFile reads a file that Write has made. It takes no lock, so that many runs can share one, and refuses a file that
// someone else could have written.
func (k *Kind) ReadFile(path string, keyring *vault.Keyring, visit Visit) error {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return diag.Errorf(diag.In(path), "the %s cannot be opened: %w", k.Noun, errors.Unwrap(err))
	}
	defer file.Close()
	info, err := file.Stat()
	if err == nil {
		err = k.checkOwner(info)
	}
	if err == nil {
		_, err = k.Read(file, keyring, visit)
	}
	if err != nil {
		return diag.At(diag.In(path), err)
	}
	return nil
}
