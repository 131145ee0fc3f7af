package inventory

import (
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// generate adds a host for each combination of the layers' values.
func (s *source) generate(document *value.Map) (err error) {
	f := fields{document, &err}
	hosts, layers := f.mapping("hosts"), f.mapping("layers")
	combinations := []*value.Map{value.NewMap(0)}
	for name := range layers.Named() {
		var longer []*value.Map
		for _, combination := range combinations {
			for _, item := range layers.list(name) {
				longer = append(longer, s.flatten(combination, value.MapOf(name, item)))
			}
			if len(longer) > maxRange {
				return diag.Errorf(layers.KeyPos(name), "the layers have more than %d combinations", maxRange)
			}
		}
		combinations = longer
	}
	for i := 0; i < len(combinations) && err == nil; i++ {
		t := s.Templar.For(templar.MapScope(combinations[i]))
		name, failure := generatedName(t, hosts)
		if failure != nil {
			return failure
		}
		n := s.ensureHost(name, 0, s.origin)
		if failure := s.generateParents(t, hosts, func(parent *group) (bool, error) { return s.join(parent, n), nil }); failure != nil {
			return failure
		}
	}
	return err
}

func generatedName(t *templar.Templar, entry fields) (string, error) {
	name, err := t.Resolve(entry.Value("name"))
	if err == nil && isBlank(name) {
		err = diag.Errorf(entry.ValuePos("name"), "hosts, and each of its parents, needs a name")
	}
	return value.Str(name), err
}

// generateParents adds an entry's parents, and calls adopt with each.
func (s *source) generateParents(t *templar.Templar, entry fields, adopt func(parent *group) (bool, error)) error {
	for _, parent := range entry.mappings("parents") {
		name, err := generatedName(t, parent)
		if err != nil {
			return err
		}
		gr := s.ensureGroup(s.groupName(name))
		resolved, err := t.Resolve(parent.mapping("vars").Map)
		if err != nil {
			return err
		}
		if vars, _ := resolved.(*value.Map); vars != nil {
			if err := s.setGroupVars(gr, vars); err != nil {
				return err
			}
		}
		if _, err := adopt(gr); err != nil {
			return err
		}
		if err := s.generateParents(t, parent, func(above *group) (bool, error) { return s.addChild(above, gr) }); err != nil {
			return err
		}
	}
	return nil
}
