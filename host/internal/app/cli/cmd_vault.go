package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playwarden/playwarden/host/internal/base/atomicfile"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/format/vault"
)

// standardStream stands for standard input or output where a file is expected.
const standardStream = "-"

// vaultTool is what the subcommands of vault share.
type vaultTool struct {
	*app
	passwords         vaultFlags
	output, encryptID string
}

func vaultCommand(a *app) *cobra.Command {
	v := &vaultTool{app: a}
	command := &cobra.Command{
		Use:   "vault",
		Short: "Encrypt and decrypt files and values, as ansible-vault does",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return &exit{exitUsage, errors.New("say what to do: create, decrypt, edit, encrypt, encrypt_string, rekey or view")}
		},
	}
	v.passwords.add(command.PersistentFlags())
	encrypt := vaultAction("encrypt [FILE...]", "Encrypt files in place, or standard input", cobra.ArbitraryArgs, v.encrypt)
	decrypt := vaultAction("decrypt [FILE...]", "Decrypt files in place, or standard input", cobra.ArbitraryArgs, v.decrypt)
	view := vaultAction("view FILE...", "Show what vaults hold", cobra.MinimumNArgs(1), v.view)
	create, edit, rekey, encryptString := v.createCommand(), v.editCommand(), v.rekeyCommand(), v.encryptStringCommand()
	for _, c := range []*cobra.Command{encrypt, decrypt, encryptString} {
		c.Flags().StringVar(&v.output, "output", "", "write to this `FILE`, or with - to standard output")
	}
	for _, c := range []*cobra.Command{encrypt, create, edit, rekey, encryptString} {
		c.Flags().StringVar(&v.encryptID, "encrypt-vault-id", "", "the `ID` of the password to encrypt with, if there are several")
	}
	command.AddCommand(create, decrypt, edit, encrypt, encryptString, rekey, view)
	return command
}

func vaultAction(use, short string, args cobra.PositionalArgs, run func(args []string) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: args, RunE: func(_ *cobra.Command, args []string) error { return run(args) }}
}

// keyring asks for a password if nothing names one.
func (v *vaultTool) keyring(fresh bool) (*vault.Keyring, error) {
	sources, err := v.passwords.sources(v.config)
	if err != nil {
		return nil, err
	}
	return v.readPasswords(sources, fresh)
}

func (v *vaultTool) readPasswords(sources []passwordSource, fresh bool) (*vault.Keyring, error) {
	if len(sources) == 0 {
		sources = append(sources, parseVaultID(v.config, promptSource))
	}
	return passwordReader{v.config, v.terminal, v.warn}.read(sources, fresh)
}

// encryptSecret returns the password to encrypt with.
func (v *vaultTool) encryptSecret() (vault.Secret, error) {
	keyring, err := v.keyring(true)
	if err != nil {
		return vault.Secret{}, err
	}
	return chooseSecret(keyring, cmp.Or(v.encryptID, config.VaultEncryptIdentity.Get(v.config)))
}

// chooseSecret returns the password with the id, or without an id the only one.
func chooseSecret(keyring *vault.Keyring, id string) (vault.Secret, error) {
	var ids []string
	for _, secret := range keyring.Secrets() {
		if secret.ID == id {
			return secret, nil
		}
		ids = append(ids, secret.ID)
	}
	switch known := strings.Join(ids, ", "); {
	case id != "":
		return vault.Secret{}, diag.Errorf(diag.Pos{}, "no vault password has the id %q", id).WithHint("the ids are: %s", known)
	case len(ids) > 1:
		return vault.Secret{}, &exit{exitOptions, diag.Errorf(diag.Pos{}, "there are several vault passwords to encrypt with: %s", known).
			WithHint("choose one with --encrypt-vault-id")}
	}
	return keyring.Secrets()[0], nil
}

func (v *vaultTool) seal(plain []byte, secret vault.Secret) ([]byte, error) {
	return vault.Encrypt(plain, secret.Password, secret.ID, []byte(config.VaultEncryptSalt.Get(v.config)))
}

func (v *vaultTool) encrypt(files []string) error {
	secret, err := v.encryptSecret()
	if err != nil {
		return err
	}
	return v.convert(files, makePrivate, "Encryption successful", func(data []byte) ([]byte, error) {
		if vault.IsVault(data) {
			return nil, errors.New("the data is already encrypted")
		}
		return v.seal(data, secret)
	})
}

func (v *vaultTool) decrypt(files []string) error {
	keyring, err := v.keyring(false)
	if err != nil {
		return err
	}
	return v.convert(files, makePrivate, "Decryption successful", keyring.Decrypt)
}

func (v *vaultTool) rekeyCommand() *cobra.Command {
	var newID, newFile string
	command := vaultAction("rekey FILE...", "Change the password of vaults", cobra.MinimumNArgs(1), func(files []string) error {
		if newID != "" && newFile != "" {
			return &exit{exitUsage, errors.New("--new-vault-id and --new-vault-password-file exclude each other")}
		}
		old, err := v.keyring(false)
		if err != nil {
			return err
		}
		secret, err := v.newSecret(newID, newFile)
		if err != nil {
			return err
		}
		return v.convert(files, keepMode, "Rekey successful", func(data []byte) ([]byte, error) {
			plain, err := old.Decrypt(data)
			if err != nil {
				return nil, err
			}
			return v.seal(plain, secret)
		})
	})
	command.Flags().StringVar(&newID, "new-vault-id", "", "the new password, as `[ID@]SOURCE`")
	command.Flags().StringVar(&newFile, "new-vault-password-file", "", "a `FILE` or script that gives the new password")
	return command
}

// newSecret returns the password that rekey changes to. Without a flag that gives one, --encrypt-vault-id picks it
// from the setting vault_identity_list.
func (v *vaultTool) newSecret(newID, newFile string) (vault.Secret, error) {
	id := cmp.Or(v.encryptID, config.VaultEncryptIdentity.Get(v.config))
	var sources []passwordSource
	switch {
	case newID != "":
		sources, id = append(sources, parseVaultID(v.config, newID)), v.encryptID
	case newFile != "":
		sources = append(sources, passwordSource{cmp.Or(id, config.VaultIdentity.Get(v.config)), v.config.Path(newFile)})
	case id != "":
		for _, text := range config.VaultIdentityList.Get(v.config) {
			sources = append(sources, parseVaultID(v.config, text))
		}
	}
	keyring, err := v.readPasswords(sources, true)
	if err != nil {
		return vault.Secret{}, err
	}
	return chooseSecret(keyring, id)
}

// convert changes files in place or into the output. It writes nothing unless every file can be converted.
func (v *vaultTool) convert(files []string, mode modeRule, done string, change func([]byte) ([]byte, error)) error {
	if len(files) == 0 {
		files = []string{standardStream}
	}
	if v.output != "" && len(files) > 1 {
		return &exit{exitOptions, errors.New("--output takes only one input file")}
	}
	results, err := v.readAll(files, change)
	if err != nil {
		return err
	}
	for i, file := range files {
		if err := v.write(cmp.Or(v.output, file), results[i], mode); err != nil {
			return err
		}
	}
	if isTerminal(v.stdout) {
		fmt.Fprintln(v.stderr, done)
	}
	return nil
}

func (v *vaultTool) readAll(files []string, change func([]byte) ([]byte, error)) ([][]byte, error) {
	var problems diag.List
	results := make([][]byte, len(files))
	for i, file := range files {
		data, err := v.read(file)
		if err != nil {
			problems.Add(err)
		} else if results[i], err = change(data); err != nil {
			problems.Add(diag.At(diag.In(file), err))
		}
	}
	return results, problems.Err()
}

func (v *vaultTool) read(file string) ([]byte, error) {
	if file != standardStream {
		return os.ReadFile(file)
	}
	if v.terminal.Interactive() {
		fmt.Fprintln(v.stderr, "Reading from standard input; end with Ctrl-D.")
	}
	return io.ReadAll(v.stdin)
}

// modeRule says what becomes of the mode of a file that is replaced. A new file is always private.
type modeRule bool

const (
	makePrivate modeRule = false
	keepMode    modeRule = true
)

func (v *vaultTool) write(path string, data []byte, mode modeRule) error {
	switch {
	case path == standardStream || path == "/dev/stdout":
		_, err := v.stdout.Write(data)
		return err
	case mode == keepMode:
		return atomicfile.Write(path, data, 0o600)
	}
	return atomicfile.WritePrivate(path, data)
}

func (v *vaultTool) view(files []string) error {
	keyring, err := v.keyring(false)
	if err != nil {
		return err
	}
	texts, err := v.readAll(files, func(data []byte) ([]byte, error) {
		plain, err := keyring.Decrypt(data)
		if len(plain) == 0 || plain[len(plain)-1] != '\n' {
			plain = append(plain, '\n')
		}
		return plain, err
	})
	if err != nil {
		return err
	}
	return v.page(slices.Concat(texts...))
}
