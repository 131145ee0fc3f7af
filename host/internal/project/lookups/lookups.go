// Package lookups holds the built-in lookups. They run on the controller, and what they return is never a template.
package lookups

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/format/datafile"
	"github.com/playwarden/playwarden/host/internal/project/collection"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// Options holds what lookups read.
type Options struct {
	Config *config.Config
	Loader *datafile.Loader
	// Inventory may give nil while the inventory is being read.
	Inventory func() *inventory.Inventory
	Warn      diag.Warn
	// Collections may be nil, and then none is installed.
	Collections *collection.Finder
	// Running, if set, gives the context of the run that is under way, or nil before one.
	Running func() context.Context
	// ReadOnly keeps the lookup password from storing what it makes up.
	ReadOnly bool
}

var table = map[string]func(*call) ([]any, error){
	"config":              configLookup,
	"csvfile":             csvfile,
	"dict":                dict,
	"env":                 env,
	"file":                file,
	"fileglob":            fileglob,
	"first_found":         firstFound,
	"indexed_items":       indexedItems,
	"ini":                 iniLookup,
	"inventory_hostnames": inventoryHostnames,
	"items":               func(c *call) ([]any, error) { return flatten(c.terms), nil },
	"lines":               lines,
	"list":                func(c *call) ([]any, error) { return c.terms, nil },
	"nested":              nested,
	"password":            password,
	"pipe":                pipe,
	"random_choice":       randomChoice,
	"sequence":            sequence,
	"subelements":         subelements,
	"template":            template,
	"together":            together,
	"unvault":             unvault,
	"url":                 urlLookup,
	"varnames":            varnames,
	"vars":                vars,

	community + "cartesian":          nested,
	community + "collection_version": collectionVersion,
	community + "merge_variables":    mergeVariables,
	community + "filetree":           filetree,
	community + "flattened":          func(c *call) ([]any, error) { return flattenAll(c.terms), nil },
	community + "random_string":      randomString,
}

const community = "community.general."

// moved holds the lookups that were built in once, and that Ansible still finds by their short names.
var moved = []string{"cartesian", "filetree", "flattened"}

// takesUndefined holds the lookups that deal with undefined arguments themselves.
var takesUndefined = []string{"env", "first_found"}

// takesVaulted holds the lookups that hand their arguments back.
var takesVaulted = []string{
	"dict", "indexed_items", "items", "list", "nested", "random_choice", "subelements", "together", "vars",
	community + "cartesian", community + "flattened",
}

type library struct{ Options }

// New returns all the lookups.
func New(o Options) templar.Lookups {
	if o.Loader == nil {
		o.Loader = datafile.NewLoader(nil, o.Warn)
	}
	return &library{o}
}

func (l *library) Names() []string { return slices.Sorted(maps.Keys(table)) }

func (l *library) Lookup(name string) (templar.Lookup, bool) {
	name = fqcn.Short(name)
	if slices.Contains(moved, name) {
		name = community + name
	}
	run, ok := table[name]
	return templar.Lookup{
		TakesUndefined: slices.Contains(takesUndefined, name),
		TakesVaulted:   slices.Contains(takesVaulted, name),
		Run: func(lc *templar.LookupCall) ([]any, error) {
			c := &call{Options: l.Options, t: lc.Templar, terms: lc.Terms, options: lc.Options, folder: lc.Folder, pos: lc.Pos}
			results, err := run(c)
			if c.err != nil {
				return nil, c.err
			}
			return results, err
		},
	}, ok
}

// eachText calls run with each term, which must be a string, and joins the results.
func (c *call) eachText(run func(term string) ([]any, error)) ([]any, error) {
	var results []any
	for _, term := range c.terms {
		if missing := value.FindUndefined(term); missing != nil {
			return nil, missing
		}
		text, ok := value.AsString(term)
		if !ok {
			return nil, fmt.Errorf("each term must be a string, and one is of the type %s", value.TypeName(term))
		}
		more, err := run(text)
		if err != nil {
			return nil, err
		}
		results = append(results, more...)
	}
	return results, nil
}
