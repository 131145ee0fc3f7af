package cli

import (
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/playwarden/playwarden/host/internal/app/engine"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/format/vault"
)

// projectFlags say where a command's inventory, variables and modules come from.
type projectFlags struct {
	vault                          vaultFlags
	sources, extraVars, modulePath []string
	limit, playbookDir             string
	// planning is set by the command that makes a plan.
	planning *engine.Planning
	// playbooks is for the command to set.
	playbooks                      []string
	explaining, onlyReadingLookups bool
	allowPython, maskVault         bool
}

func (f *projectFlags) add(flags *pflag.FlagSet) {
	f.vault.add(flags)
	flags.StringArrayVarP(&f.sources, "inventory", "i", nil, "an inventory file or folder, or hosts with a comma after each; may be repeated")
	flags.StringArrayVarP(&f.extraVars, "extra-vars", "e", nil, "variables as key=value, JSON, YAML or @FILE; may be repeated")
	flags.StringVarP(&f.limit, "limit", "l", "", "only the hosts that also match this pattern, or are in @FILE")
	flags.StringArrayVarP(&f.modulePath, "module-path", "M", nil, "folders of modules to search first, with colons between")
	flags.BoolVar(&f.maskVault, "mask-vault", false, "mask decrypted vault values of six characters or more in all output")
	flags.BoolVar(&f.allowPython, "allow-python-plugins", false, "run Python filters, tests, lookups and inventory plugins, which are not sandboxed")
}

// addPlaybookDir adds the flag of the commands that have no playbook.
func (f *projectFlags) addPlaybookDir(flags *pflag.FlagSet) {
	flags.StringVar(&f.playbookDir, "playbook-dir", "", "the folder that stands in for the playbook's")
}

// open returns the project, without its inventory. The caller must close it.
func (f *projectFlags) open(a *app) (*engine.Project, error) {
	if f.allowPython {
		config.AllowPythonPlugins.Set(a.config, true)
	}
	if f.maskVault {
		config.MaskVault.Set(a.config, true)
	}
	keyring, err := f.vault.keyring(a.config, a.terminal, a.warn)
	if err != nil {
		return nil, err
	}
	return f.openWith(a, keyring)
}

func (f *projectFlags) openWith(a *app, keyring *vault.Keyring) (*engine.Project, error) {
	o := engine.ProjectOptions{
		Config: a.config, Keyring: keyring, Reporter: a.reporter, Log: a.log, Sources: f.sources, ExtraVars: f.extraVars, Dir: f.playbookDir,
		Playbooks: f.playbooks, Explaining: f.explaining, OnlyReadingLookups: f.onlyReadingLookups, Planning: f.planning,
	}
	for _, list := range f.modulePath {
		o.ModulePath = append(o.ModulePath, filepath.SplitList(list)...)
	}
	project, err := engine.Open(o)
	return project, failure(err)
}
