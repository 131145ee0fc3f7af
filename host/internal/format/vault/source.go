package vault

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/bounded"
	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// AddFile adds the password that the file at an absolute path gives. An executable file is run, and its output is the
// password; one whose name ends in -client is told the id. Any other file holds the password, and may itself be a
// vault that the passwords so far open.
func (k *Keyring) AddFile(id, path string) error {
	info, err := os.Stat(path)
	var password []byte
	switch {
	case errors.Is(err, os.ErrNotExist):
		return fmt.Errorf("the vault password file %s was not found", path)
	case err != nil:
	case info.IsDir():
		err = errors.New("it is a folder")
	case info.Mode().IsRegular() && info.Mode()&0o111 != 0:
		password, err = runScript(id, path)
	default:
		password, err = k.readFile(path)
	}
	if password = bytes.Trim(password, "\r\n"); err == nil && len(password) == 0 {
		err = errors.New("the password is empty")
	}
	if err != nil {
		return fmt.Errorf("cannot get a vault password from %s: %w", path, err)
	}
	k.Add(id, password)
	return nil
}

func (k *Keyring) readFile(path string) ([]byte, error) {
	data, err := bounded.ReadFile(path)
	if data = bytes.Trim(data, " \t\r\n\v\f"); IsVault(data) {
		return k.Decrypt(data)
	}
	return data, err
}

// runScript leaves the script the terminal, since many ask for a passphrase of their own.
func runScript(id, path string) ([]byte, error) {
	const unknownID = 2
	script := exec.Command(path)
	script.Stdin, script.Stderr = os.Stdin, os.Stderr
	client := strings.HasSuffix(strings.TrimSuffix(path, filepath.Ext(path)), "-client")
	if client {
		script.Args = append(script.Args, "--vault-id", id)
	}
	password, err := bounded.Output(script)
	switch {
	case err == nil:
		return password, nil
	case script.ProcessState == nil:
		return nil, diag.Errorf(diag.Pos{}, "the file is executable, but cannot be run: %w", err).
			WithHint("if it holds the password itself, take its execute permission away with chmod -x")
	case client && script.ProcessState.ExitCode() == unknownID:
		return nil, fmt.Errorf("the script has no password for the vault id %q", id)
	}
	return nil, fmt.Errorf("the script failed: %w", err)
}
