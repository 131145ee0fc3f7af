package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/wasmplugin"
	"github.com/playwarden/playwarden/host/internal/app/explain"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// Explain tells where a host's variable comes from, in the playbooks that have been loaded. The project must have been
// opened with Explaining.
func (r *Run) Explain(host, variable string, showSecrets bool) (*explain.Report, error) {
	o := explain.Options{
		Host: host, Variable: variable, ShowSecrets: showSecrets,
		Vars: r.vars, Selector: r.Selector, Loader: r.loader, Files: r.Loader, Secrets: r.options.Reporter.Secrets(),
	}
	for _, book := range r.Playbooks {
		o.Plays = append(o.Plays, book.Plays...)
	}
	return explain.Explain(o)
}

// readingLookups lists the lookups that only read the controller's files and variables, and give the same each time.
var readingLookups = []string{
	"cartesian", "config", "csvfile", "dict", "env", "file", "fileglob", "filetree", "first_found", "flattened", "indexed_items", "ini",
	"inventory_hostnames", "items", "list", "nested", "sequence", "subelements", "template", "together", "unvault", "varnames", "vars",
}

// onlyReading refuses the lookups that run a program, write a file or reach the network.
type onlyReading struct {
	templar.Lookups
	functions *wasmplugin.Plugins
}

func (l onlyReading) Lookup(name string) (templar.Lookup, bool) {
	lookup, ok := l.Lookups.Lookup(name)
	short := strings.TrimPrefix(fqcn.Short(name), "community.general.")
	if ok && (!slices.Contains(readingLookups, short) || l.functions.Has(abi.KindLookup, name)) {
		lookup.Run = func(*templar.LookupCall) ([]any, error) {
			return nil, fmt.Errorf("%w without --run-lookups", templar.ErrRefused)
		}
	}
	return lookup, ok
}

func (p *Project) lookups() templar.Lookups {
	if p.options.OnlyReadingLookups {
		return onlyReading{p.wholeLibrary(), p.functions}
	}
	return p.wholeLibrary()
}
