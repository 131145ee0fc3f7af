package main

import (
	"path"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/sdk/module"
)

type setupArgs struct {
	Subsets  []string `json:"gather_subset"`
	Filter   []string `json:"filter"`
	FactPath string   `json:"fact_path"`
	Timeout  int64    `json:"gather_timeout"`
	// interpreter is the Python that the user has named for the target.
	interpreter string
}

func init() {
	module.Register("ansible.builtin.setup", setup)
}

func setup(c *module.Call, a setupArgs) (*module.Result, error) {
	collectors, err := selectCollectors(a.Subsets)
	if err != nil {
		return nil, err
	}
	c.Fact("python_interpreter", &a.interpreter)
	all, err := gather(c.Batch(), a, append(collectors, aboutSetup))
	if err != nil {
		return nil, err
	}
	r, facts := module.NewResult(), module.NewObject()
	for _, found := range all {
		for name, v := range found.facts.All() {
			if a.keeps(name) {
				facts.Set(name, v)
			}
		}
		r.Warnings = append(r.Warnings, found.warnings...)
	}
	return r.Set("ansible_facts", facts), nil
}

func aboutSetup(s *survey, f *findings) {
	f.facts.Set("gather_subset", s.Subsets).Set("module_setup", true)
}

// keeps reports whether a fact passes the filter, whose patterns may leave out the ansible_ prefix.
func (a setupArgs) keeps(name string) bool {
	return len(a.Filter) == 0 || slices.ContainsFunc(a.Filter, func(pattern string) bool {
		pattern = strings.ReplaceAll(pattern, "[!", "[^")
		whole, _ := path.Match(pattern, name) // A malformed pattern matches nothing.
		short, _ := path.Match("ansible_"+pattern, name)
		return pattern == "" || whole || short
	})
}
