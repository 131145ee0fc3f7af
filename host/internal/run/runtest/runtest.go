// Package runtest loads a small project, so that the scheduler and the task runner can each be tested without the other.
package runtest

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/format/datafile"
	"github.com/playwarden/playwarden/host/internal/project/collection"
	"github.com/playwarden/playwarden/host/internal/project/factcache"
	"github.com/playwarden/playwarden/host/internal/project/filters"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
)

// Project is one playbook with its hosts, which are all local.
type Project struct {
	Env      *action.Env
	Vars     *vars.Store
	Loader   *playbook.Loader
	Playbook *playbook.Playbook
	Actions  Actions
}

// Load reads a playbook, whose tasks may name only the given actions. hosts is a list with commas.
func Load(t testing.TB, text, hosts string, settings map[string]string, actions Actions) *Project {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	path := filepath.Join(dir, "site.yml")
	must(os.WriteFile(path, []byte(text), 0o600))
	c, err := config.Load(config.Options{Dir: dir, Env: func(name string) (string, bool) {
		v, set := settings[name]
		return v, set
	}})
	must(err)
	files, templates := datafile.NewLoader(nil, nil), templar.New(templar.Options{Library: filters.New(filters.Options{})})
	inv, err := inventory.Load([]string{hosts + ","}, inventory.Options{Config: c, Loader: files, Templar: templates})
	must(err)
	cache, err := factcache.Open(c)
	must(err)
	p := &Project{Actions: actions, Env: &action.Env{
		Config: c, Files: files, Inventory: inv, Secrets: &secrets.Set{}, Modules: modcall.New(modcall.Options{}), Log: hclog.NewNullLogger(),
	}}
	p.Vars = vars.NewStore(vars.Options{
		Config: c, Inventory: inv, Files: files, Templar: templates, Cache: cache,
		Extra: value.MapOf("ansible_connection", "local"), Magic: value.NewMap(0),
	})
	p.Loader = playbook.NewLoader(playbook.Options{Files: files, Modules: actions, Collections: collection.NewFinder(files, nil)})
	p.Playbook, err = p.Loader.Load(path)
	must(err)
	return p
}

// Actions holds stand-ins by their names. It implements playbook.Modules.
type Actions map[string]*Action

// AddFolder finds nothing.
func (Actions) AddFolder(string) error { return nil }

// Find returns the action with a name. Each play names gather_facts, so that one is always there.
func (a Actions) Find(name string, _ []string, pos diag.Pos) (playbook.Module, error) {
	if name == "gather_facts" {
		return &Action{name: name}, nil
	}
	if a[name] == nil {
		return nil, diag.Errorf(pos, "there is no action %q", name)
	}
	named := *a[name]
	named.name = name
	return &named, nil
}

// Action is an action.Action made of a function.
type Action struct {
	Has  action.Traits
	Does func(ctx context.Context, call *action.Call) (action.Outcome, error)
	name string
}

// Name is its key in Actions.
func (a *Action) Name() string { return a.name }

// FreeForm is false.
func (*Action) FreeForm() bool { return false }

// Check finds nothing.
func (*Action) Check(*value.Map, diag.Pos) error { return nil }

// Traits returns Has.
func (a *Action) Traits() action.Traits { return a.Has }

// Run calls Does.
func (a *Action) Run(ctx context.Context, call *action.Call) (action.Outcome, error) {
	return a.Does(ctx, call)
}
