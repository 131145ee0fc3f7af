package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/format/vault"
	"github.com/playwarden/playwarden/internal/python/shellwords"
)

func (v *vaultTool) createCommand() *cobra.Command {
	var skipCheck bool
	command := vaultAction("create FILE", "Write a new vault in your editor", cobra.ExactArgs(1), func(files []string) error {
		path := files[0]
		if !skipCheck && !isTerminal(v.stdout) {
			return &exit{exitOptions, diag.Errorf(diag.Pos{}, "an editor needs a terminal").WithHint("if yours does not, add --skip-tty-check")}
		}
		if _, err := os.Lstat(path); err == nil {
			return diag.Errorf(diag.Pos{}, "%s already exists", path).WithHint(`use "edit" to change it`)
		}
		secret, err := v.encryptSecret()
		if err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		plain, err := v.runEditor(path, nil)
		if err != nil {
			return err
		}
		return v.saveEdit(path, plain, secret)
	})
	command.Flags().BoolVar(&skipCheck, "skip-tty-check", false, "open the editor even without a terminal")
	return command
}

func (v *vaultTool) editCommand() *cobra.Command {
	return vaultAction("edit FILE...", "Change vaults in your editor", cobra.MinimumNArgs(1), func(files []string) error {
		keyring, err := v.keyring(false)
		for i := 0; err == nil && i < len(files); i++ {
			err = v.edit(files[i], keyring)
		}
		return err
	})
}

// edit keeps the vault's id and password, unless --encrypt-vault-id names others.
func (v *vaultTool) edit(path string, keyring *vault.Keyring) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	before, secret, err := keyring.Open(data)
	if err != nil {
		return diag.At(diag.In(path), err)
	}
	if v.encryptID != "" {
		if secret, err = chooseSecret(keyring, v.encryptID); err != nil {
			return err
		}
	}
	after, err := v.runEditor(path, before)
	if err != nil || v.encryptID == "" && bytes.Equal(before, after) {
		return err
	}
	return v.saveEdit(path, after, secret)
}

// saveEdit prints a vault that it cannot write, so that the user's work is not lost.
func (v *vaultTool) saveEdit(path string, plain []byte, secret vault.Secret) error {
	sealed, err := v.seal(plain, secret)
	if err != nil {
		return err
	}
	if err := v.write(path, sealed, keepMode); err != nil {
		fmt.Fprintf(v.stdout, "%s", sealed)
		return diag.At(diag.Pos{}, err).WithHint("what you wrote is printed above, encrypted; save it by hand")
	}
	return nil
}

// runEditor works in a private folder, which also catches the editor's swap and backup files.
func (v *vaultTool) runEditor(path string, text []byte) ([]byte, error) {
	editor, err := v.program(config.Editor.Get(v.config))
	if err != nil {
		return nil, fmt.Errorf("cannot run the editor: %w", err)
	}
	dir, err := os.MkdirTemp("", "playwarden-vault-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	draft := filepath.Join(dir, filepath.Base(path))
	if err := os.WriteFile(draft, text, 0o600); err != nil {
		return nil, err
	}
	editor.Args, editor.Stdin = append(editor.Args, draft), v.stdin
	if err := editor.Run(); err != nil {
		return nil, fmt.Errorf("the editor failed, so %s stays as it was: %w", path, err)
	}
	return os.ReadFile(draft)
}

// page shows text through a pager on a terminal, which keeps it out of the scrollback.
func (v *vaultTool) page(text []byte) error {
	pager, err := v.program(config.Pager.Get(v.config))
	if err != nil || !isTerminal(v.stdout) {
		return v.write(standardStream, text, makePrivate)
	}
	pager.Stdin = bytes.NewReader(text)
	return pager.Run()
}

// program prepares a command line from the settings.
func (v *vaultTool) program(line string) (*exec.Cmd, error) {
	words, err := shellwords.Split(line)
	if len(words) == 0 {
		return nil, cmp.Or(err, errors.New("its setting is empty"))
	}
	command := exec.Command(words[0], words[1:]...)
	command.Stdout, command.Stderr = v.stdout, v.stderr
	return command, command.Err
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
