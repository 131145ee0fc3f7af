package engine

import (
	"github.com/playwarden/playwarden/host/internal/action/pyplugin"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/factcache"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
)

// This file joins Python's vars plugins, fact caches and callbacks to a run.

// varsPlugins implements inventory.Options.VarsPlugins. A survey notes those that cannot run, and does without them.
func (p *Project) varsPlugins() func() ([]inventory.VarsPlugin, error) {
	noted := map[*diag.Error]bool{}
	return func() ([]inventory.VarsPlugin, error) {
		plugins, err := p.plugins.VarsPlugins()
		if err == nil || p.passed == nil {
			return plugins, err
		}
		var problems diag.List
		problems.Add(err)
		for _, problem := range problems {
			if !noted[problem] {
				noted[problem] = true
				p.passed(problem, true)
			}
		}
		return plugins, nil
	}
}

// openPythonCache opens the fact cache if that is a plugin's.
func (p *Project) openPythonCache() error {
	if factcache.IsBuiltin(p.Config) {
		return nil
	}
	store, err := p.plugins.OpenCache(config.CachePlugin.Get(p.Config))
	switch {
	case err == nil:
		p.Cache.Attach(store)
	case p.passed != nil:
		p.passed(diag.At(diag.Pos{}, err), true)
		return nil
	}
	return err
}

func (r *Run) pythonCallbacks() *pyplugin.Callbacks {
	c := r.Config
	orNone := func(text string) any {
		if text == "" {
			return nil
		}
		return text
	}
	tags := r.Tags.Only
	if len(tags) == 0 {
		tags = []string{"all"}
	}
	return &pyplugin.Callbacks{
		Plugins: r.plugins, Inventory: r.Inventory, Templar: r.Templar, Secrets: r.options.Reporter.Secrets(),
		Flags: value.MapOf(
			"args", value.ListOf(r.options.Playbooks), "inventory", value.ListOf(r.Inventory.Sources()),
			"check", r.Check, "diff", r.Diff, "step", r.Step, "flush_cache", r.FlushCache, "verbosity", r.Verbosity,
			"subset", orNone(r.Limit), "start_at_task", orNone(r.StartAt), "tags", value.ListOf(tags), "skip_tags", value.ListOf(r.Tags.Skip),
			"forks", config.Forks.Get(c), "connection", config.Transport.Get(c), "timeout", config.Timeout.Get(c),
			"remote_user", orNone(config.RemoteUser.Get(c)), "private_key_file", orNone(config.PrivateKeyFile.Get(c)),
			"ssh_common_args", orNone(config.SSHCommonArgs.Get(c)), "ssh_extra_args", orNone(config.SSHExtraArgs.Get(c)),
			"become", config.Become.Get(c), "become_method", config.BecomeMethod.Get(c),
			"ask_pass", r.Connection.Password != "", "become_ask_pass", r.Connection.BecomePassword != "",
			"ask_vault_pass", config.AskVaultPass.Get(c), "listhosts", false, "listtasks", false, "listtags", false, "syntax", false,
		),
	}
}
