package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/format/vault"
)

// promptSource is the source of a password that is typed in.
const promptSource = "prompt"

// vaultFlags say where vault passwords come from.
type vaultFlags struct {
	ids, files []string
	ask        bool
}

// passwordSource is a vault id, and a file or promptSource.
type passwordSource struct{ id, from string }

func (f *vaultFlags) add(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.ids, "vault-id", nil, "a vault password, as `[ID@]SOURCE`: a file, a script or \"prompt\"; may be repeated")
	flags.StringArrayVar(&f.files, "vault-password-file", nil, "a `FILE` or script that gives a vault password; may be repeated")
	flags.BoolVarP(&f.ask, "ask-vault-password", "J", false, "ask for a vault password")
	for alias, name := range map[string]string{"vault-pass-file": "vault-password-file", "ask-vault-pass": "ask-vault-password"} {
		flag := *flags.Lookup(name)
		flag.Name, flag.Shorthand, flag.Hidden = alias, "", true
		flags.AddFlag(&flag)
	}
}

// keyring gets the passwords that the flags and the settings name. It is empty if they name none.
func (f *vaultFlags) keyring(c *config.Config, t *terminal.Terminal, warn diag.Warn) (*vault.Keyring, error) {
	sources, err := f.sources(c)
	if err != nil {
		return nil, err
	}
	return passwordReader{c, t, warn}.read(sources, false)
}

func (f *vaultFlags) sources(c *config.Config) ([]passwordSource, error) {
	if f.ask && len(f.files) > 0 {
		return nil, &exit{exitUsage, errors.New("--ask-vault-password and --vault-password-file exclude each other")}
	}
	var sources []passwordSource
	for _, text := range slices.Concat(config.VaultIdentityList.Get(c), f.ids) {
		if text != "" {
			sources = append(sources, parseVaultID(c, text))
		}
	}
	for _, file := range append(slices.Clone(f.files), config.VaultPasswordFile.Get(c)) {
		if file != "" {
			sources = append(sources, passwordSource{config.VaultIdentity.Get(c), c.Path(file)})
		}
	}
	if f.ask || config.AskVaultPass.Get(c) {
		sources = append(sources, parseVaultID(c, promptSource))
	}
	return sources, nil
}

func parseVaultID(c *config.Config, text string) passwordSource {
	id, from, labelled := strings.Cut(text, "@")
	if !labelled {
		id, from = "", text
	}
	if from != promptSource {
		from = c.Path(from)
	}
	return passwordSource{cmp.Or(id, config.VaultIdentity.Get(c)), from}
}

// passwordReader gets vault passwords from their sources.
type passwordReader struct {
	config   *config.Config
	terminal *terminal.Terminal
	warn     diag.Warn
}

// read only warns of a file that fails while another source works, since people who share a list of ids seldom hold
// every password on it. A fresh password is one to encrypt with, and is asked for twice.
func (r passwordReader) read(sources []passwordSource, fresh bool) (*vault.Keyring, error) {
	keyring := &vault.Keyring{MatchID: config.VaultIDMatch.Get(r.config)}
	var problems diag.List
	for _, source := range sources {
		if source.from != promptSource {
			problems.Add(keyring.AddFile(source.id, source.from))
			continue
		}
		password, err := r.prompt(source.id, fresh)
		if err != nil {
			return nil, err
		}
		keyring.Add(source.id, []byte(password))
	}
	if len(keyring.Secrets()) == 0 {
		return keyring, problems.Err()
	}
	for _, problem := range problems {
		r.warn.At(problem.Pos, "%s", problem.Msg)
	}
	return keyring, nil
}

func (r passwordReader) prompt(id string, fresh bool) (string, error) {
	question := "Vault password: "
	if id != vault.DefaultID {
		question = fmt.Sprintf("Vault password (%s): ", id)
	}
	if !fresh {
		return r.ask(question)
	}
	password, err := r.ask("New " + question)
	if err != nil {
		return "", err
	}
	again, err := r.ask("Confirm New " + question)
	if err == nil && again != password {
		err = errors.New("the two vault passwords differ")
	}
	return password, err
}

func (r passwordReader) ask(question string) (string, error) {
	answer, err := r.terminal.AskPassword(question)
	if answer = strings.Trim(answer, " \t\r\n\v\f"); answer == "" {
		return "", &diag.Error{Msg: "no vault password was entered", Hint: "without a terminal, use --vault-password-file", Cause: err}
	}
	return answer, err
}
