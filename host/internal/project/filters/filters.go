// Package filters holds the filters and tests of templates: Jinja's own, those of ansible.builtin, and the few
// from other collections that most projects need.
//
// Each file covers one subject, and opens with a table of its names. Nothing here changes its arguments. An
// undefined item may sit in a container until something needs its value; then it becomes the call's error.
package filters

import (
	"maps"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
)

// Options are what filters need from the run.
type Options struct {
	Warn diag.Warn
	// Dir is where relative paths start. Empty means the working folder.
	Dir string
	// Vaulted, if set, is told what unvault decrypts.
	Vaulted *secrets.Set
}

// table maps names to functions. A key may hold several names, with spaces between them.
type table map[string]jinja.Func

type library struct {
	filters, tests table
}

// New returns every filter and test. The result is safe for concurrent use.
func New(o Options) jinja.Library {
	return &library{
		filters: index(
			o.logicFilters(), selectFilters(), listFilters(), orderFilters(), setFilters(), combinationFilters(),
			dictFilters(), numberFilters(), sizeFilters(), randomFilters(), textFilters(), layoutFilters(),
			o.commentFilters(), htmlFilters(), o.regexFilters(), o.pathFilters(), urlFilters(), jsonFilters(),
			o.yamlFilters(), base64Filters(), hashFilters(), o.secretFilters(), dateFilters(), networkFilters(),
		),
		tests: index(typeTests(), comparisonTests(), regexTests(), o.resultTests(), o.fileTests(), urlTests(), networkTests()),
	}
}

// withEffects is for a function that may warn or make secrets. It does neither while its template is only guessed at.
func (o Options) withEffects(build func(Options) jinja.Func) jinja.Func {
	usual, quiet := build(o), build(Options{Dir: o.Dir})
	f := usual
	f.Do = func(c *jinja.Call) (any, error) {
		if jinja.Guessing(c.Runtime) {
			return quiet.Do(c)
		}
		return usual.Do(c)
	}
	return f
}

func index(tables ...table) table {
	all := table{}
	for _, t := range tables {
		for names, f := range t {
			for name := range strings.FieldsSeq(names) {
				all[name] = f
			}
		}
	}
	return all
}

func (t table) find(name string) (jinja.Func, bool) {
	f, ok := t[fqcn.Short(name)]
	return f, ok
}

func (l *library) Filter(name string) (jinja.Func, bool) { return l.filters.find(name) }
func (l *library) Test(name string) (jinja.Func, bool)   { return l.tests.find(name) }
func (l *library) FilterNames() []string                 { return slices.Sorted(maps.Keys(l.filters)) }
func (l *library) TestNames() []string                   { return slices.Sorted(maps.Keys(l.tests)) }
