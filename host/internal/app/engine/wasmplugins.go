package engine

import (
	"context"
	"errors"

	"github.com/playwarden/playwarden/host/internal/action/wasmplugin"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
)

// openFunctions prepares for the Wasm filters, tests, lookups and inventory plugins.
func (p *Project) openFunctions() {
	p.functions = wasmplugin.New(wasmplugin.Options{
		Config: p.Config, Files: p.Loader, Collections: p.Actions.Collections, Secrets: p.options.Reporter.Secrets(),
		Running: func() context.Context { return p.running }, Changed: func() { p.Templar.Forget() },
	})
}

// wholeLibrary returns all filters, tests and lookups. One in Wasm replaces one in Python, as a module does.
func (p *Project) wholeLibrary() *wasmplugin.Library { return p.functions.Extend(p.library, p.library) }

// addEarlyFunctions makes the plugins beside the playbooks, and their grants, known before the inventory is read.
func (p *Project) addEarlyFunctions() error {
	var err error
	for _, dir := range p.earlyFolders() {
		if dir != p.Dir {
			err = errors.Join(err, p.addLock(dir), p.functions.AddFolder(dir))
		}
	}
	return err
}

func (p *Project) findInventory(name string) (inventory.Wasm, error) {
	return p.functions.FindInventory(name, p.warn)
}
