// Package wasmplugin runs the Wasm plugins that are functions: filters, tests, lookups and inventory plugins.
//
// A filter or a test has one instance for each rendering of a template, which makes map cheap, and keeps what one
// template leaves in the plugin's memory from the next. A lookup or an inventory plugin has one for each call.
package wasmplugin

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/web/visit"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/format/datafile"
	"github.com/playwarden/playwarden/host/internal/project/collection"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/kinds"
)

// Kinds lists the kinds that this package runs.
var Kinds = []abi.Kind{abi.KindFilter, abi.KindTest, abi.KindLookup, abi.KindInventory}

// Options are the plugins' surroundings.
type Options struct {
	Config      *config.Config
	Files       *datafile.Loader
	Collections *collection.Finder
	Secrets     *secrets.Set
	// Running, if set, gives the context of the run that is under way, or nil before one.
	Running func() context.Context
	// Changed is called when a name may have come to mean another plugin.
	Changed func()
	// Send, if set, answers HTTP requests in the network's place.
	Send visit.Sender
}

// Plugins holds a project's Wasm functions. It is safe for concurrent use.
type Plugins struct {
	Options
	// Registry must be set before any other use.
	Registry *plugin.Registry

	mu    sync.RWMutex
	found map[key]found
	// known is how many plugins of these kinds the registry had at the last Refresh.
	known int
}

type key struct {
	kind abi.Kind
	name string
}

type found struct {
	plugin *plugin.Plugin
	err    error
}

// New returns a project's plugins.
func New(o Options) *Plugins { return &Plugins{Options: o, found: map[key]found{}} }

// AddFolder makes the plugins of these kinds beside a playbook known.
func (p *Plugins) AddFolder(dir string) error {
	var err error
	for _, kind := range Kinds {
		err = errors.Join(err, p.Registry.AddDir(kind, filepath.Join(dir, kinds.Of(kind).Folder), ""))
	}
	return err
}

// Refresh must follow each folder and lock file that the registry is given.
func (p *Plugins) Refresh() {
	others := func(found *plugin.Plugin) bool { return !slices.Contains(Kinds, found.Spec.Kind) }
	count := len(slices.DeleteFunc(p.Registry.Outside(), others))
	p.mu.Lock()
	changed := count != p.known
	p.known = count
	clear(p.found)
	p.mu.Unlock()
	if changed {
		p.Changed()
	}
}

// Find returns the plugin that a name means, or nil if that is not Wasm. An error is about its collection's files.
func (p *Plugins) Find(kind abi.Kind, name string) (*plugin.Plugin, error) {
	k := key{kind, name}
	p.mu.RLock()
	f, known := p.found[k]
	p.mu.RUnlock()
	if known {
		return f.plugin, f.err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	err := p.addCollection(kind, name)
	f.plugin, known = p.Registry.Find(kind, name)
	if !known { // A damaged file may be the one that was meant.
		f.err = err
	}
	p.found[k] = f
	return f.plugin, f.err
}

func (p *Plugins) addCollection(kind abi.Kind, name string) error {
	owner, _, qualified := fqcn.Split(name)
	if !qualified || owner == fqcn.Builtin || owner == fqcn.Legacy {
		return nil
	}
	c := p.Collections.Find(owner)
	if c == nil {
		return nil
	}
	return p.Registry.AddDir(kind, filepath.Join(c.Dir, "plugins", kinds.Of(kind).CollectionFolder), owner)
}

// permitted is Find for a plugin that is about to run.
func (p *Plugins) permitted(kind abi.Kind, name string) (*plugin.Plugin, error) {
	found, err := p.Find(kind, name)
	if found != nil {
		err = found.Refusal(diag.Pos{})
	}
	if err != nil {
		return nil, refused(err)
	}
	return found, nil
}

// refused returns err in a form that errors=ignore and the like do not pass over.
func refused(err error) error {
	problem := *diag.At(diag.Pos{}, err)
	problem.Cause = templar.ErrRefused
	return &problem
}

func (p *Plugins) context() context.Context {
	if p.Running == nil || p.Running() == nil {
		return context.Background()
	}
	return p.Running()
}
