package inventory

import (
	"errors"
	"fmt"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// constructor gives the hosts of earlier sources variables and groups, from expressions.
type constructor struct {
	*source
	strict, leadingSeparator bool
	compose, conditions      *value.Map
	keyed                    []keyedGroup
	// varsDirs and extraVars are set if the expressions may see those variables.
	varsDirs  []string
	extraVars *value.Map
}

type keyedGroup struct {
	key, parent       any
	pos               diag.Pos
	prefix, separator string
	// fallback, if it is not nil, stands for an empty value.
	fallback          any
	trailingSeparator bool
}

func (s *source) construct(document *value.Map) error { return s.constructFor(s.hosts, document) }

func (s *source) constructFor(hosts []*node, document *value.Map) (err error) {
	f := fields{document, &err}
	c := &constructor{
		source: s, strict: f.flag("strict", false), leadingSeparator: f.flag("leading_separator", true),
		compose: f.mapping("compose").Map, conditions: f.mapping("groups").Map,
	}
	if f.flag("use_vars_plugins", false) {
		c.varsDirs = s.files.inventoryDirs
	}
	if f.flag("use_extra_vars", config.InventoryUseExtraVars.Get(s.Config)) {
		c.extraVars = s.ExtraVars
	}
	for _, k := range f.mappings("keyed_groups") {
		if k.Value("default_value") != nil && k.Value("trailing_separator") != nil {
			return diag.Errorf(k.KeyPos("trailing_separator"), "a keyed group cannot have both default_value and trailing_separator")
		}
		c.keyed = append(c.keyed, keyedGroup{
			key: k.Value("key"), parent: k.Value("parent_group"), pos: k.ValuePos("key"), fallback: k.Value("default_value"),
			prefix: k.text("prefix", ""), separator: k.text("separator", "_"), trailingSeparator: k.flag("trailing_separator", true),
		})
	}
	for i := 0; i < len(hosts) && err == nil; i++ {
		for _, step := range []func(*node) error{c.composeVars, c.joinGroups} {
			if err := step(hosts[i]); err != nil {
				return fmt.Errorf("for the host %s: %w", hosts[i].Name, err)
			}
		}
	}
	return err
}

func (c *constructor) templarFor(n *node) (*templar.Templar, error) {
	layers, err := c.layers(n, c.varsDirs, nil)
	if err != nil {
		return nil, err
	}
	layers = append(layers, c.magic(n))
	if c.CachedFacts != nil {
		layers = append(layers, c.CachedFacts(n.Name))
	}
	return c.Templar.For(templar.MapScope(c.flatten(append(layers, c.extraVars)...))), nil
}

// tolerate drops an expression's error unless the source is strict.
func (c *constructor) tolerate(err error) error {
	if errors.Is(err, templar.ErrRefused) {
		return refusal{err}
	} else if c.strict {
		return err
	}
	return nil
}

func evaluate(t *templar.Templar, expression any, pos diag.Pos) (any, error) {
	text, ok := value.Source(expression)
	if !ok {
		return nil, diag.Errorf(pos, "an expression must be a string, not %s", value.Repr(expression))
	}
	v, err := t.Eval(text, pos)
	if err != nil {
		return nil, err
	}
	if missing := value.FindUndefined(v); missing != nil {
		return nil, diag.At(pos, missing)
	}
	return v, nil
}

func (c *constructor) composeVars(n *node) error {
	if c.compose.Len() == 0 {
		return nil
	}
	t, err := c.templarFor(n)
	if err != nil {
		return err
	}
	for name, expression := range c.compose.Named() {
		v, err := evaluate(t, expression, c.compose.ValuePos(name))
		if c.tolerate(err) != nil {
			return err
		}
		if err == nil && v != any(value.Omit) {
			composed := value.NewMap(1)
			composed.SetAt(name, v, c.compose.KeyPos(name), c.compose.ValuePos(name))
			c.setVars(n.vars, composed)
		}
	}
	return nil
}

func (c *constructor) joinGroups(n *node) error {
	t, err := c.templarFor(n)
	if err != nil {
		return err
	}
	for name, condition := range c.conditions.Named() {
		holds, err := t.Condition(condition, c.conditions.ValuePos(name))
		if c.tolerate(err) != nil {
			return err
		}
		if holds && err == nil {
			c.join(c.ensureGroup(validGroupName(name)), n)
		}
	}
	for _, k := range c.keyed {
		if err := c.joinKeyed(t, k, n); err != nil {
			return diag.At(k.pos, err)
		}
	}
	return nil
}

func (c *constructor) joinKeyed(t *templar.Templar, k keyedGroup, n *node) error {
	key, err := evaluate(t, k.key, k.pos)
	if err != nil {
		return c.tolerate(err)
	}
	if !value.Truth(key) && !k.replaces(key) {
		if _, isContainer := value.Length(key); isContainer && key != "" {
			return nil
		}
		return c.tolerate(fmt.Errorf("the key %s is empty", value.Str(k.key)))
	}
	parent, err := t.Resolve(k.parent)
	if err != nil {
		return c.tolerate(err)
	}
	names, err := k.names(key)
	if err != nil {
		return err
	}
	prefix := k.prefix + k.separator
	if k.prefix == "" && !c.leadingSeparator {
		prefix = ""
	}
	for _, name := range names {
		gr, err := c.addGroup(validGroupName(prefix + name))
		if err != nil {
			return err
		}
		c.join(gr, n)
		if parent != any(value.Omit) && value.Truth(parent) {
			if _, err := c.addChild(c.ensureGroup(validGroupName(value.Str(parent))), gr); err != nil {
				return err
			}
		}
	}
	return nil
}

func isBlank(v any) bool { return v == nil || value.Equal(v, "") }

func (k keyedGroup) replaces(v any) bool { return k.fallback != nil && isBlank(v) }

func (k keyedGroup) text(v any) string {
	if k.replaces(v) {
		v = k.fallback
	}
	return value.Str(v)
}

// names returns the names of the groups for a key's value, without their prefix.
func (k keyedGroup) names(key any) ([]string, error) {
	if _, ok := key.(string); ok || key == nil {
		return []string{k.text(key)}, nil
	}
	var names []string
	if m, ok := value.AsMap(key); ok {
		for name, v := range m.Named() {
			if k.trailingSeparator || !isBlank(v) {
				name += k.separator + k.text(v)
			}
			names = append(names, name)
		}
		return names, nil
	}
	items, ok := value.Seq(key)
	if !ok {
		return nil, diag.Errorf(k.pos, "a key must give a string, a list or a mapping, not %s", value.Repr(key)).WithHint("add | string")
	}
	for _, item := range items {
		names = append(names, k.text(item))
	}
	return names, nil
}
