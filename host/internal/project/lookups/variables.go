package lookups

import (
	"errors"
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/internal/python/pyre"
)

func env(c *call) ([]any, error) {
	return c.eachText(func(term string) ([]any, error) {
		words := strings.Fields(term)
		if len(words) == 0 {
			return nil, errors.New("it needs the name of a variable")
		}
		text, found := c.Config.Env(words[0])
		if fallback := c.options.Value("default"); !found && fallback != nil {
			return []any{fallback}, nil
		}
		return []any{text}, nil
	})
}

func vars(c *call) ([]any, error) {
	return c.eachText(func(name string) ([]any, error) {
		if v, found := c.t.Value(name); found {
			return []any{v}, nil
		}
		if fallback := c.options.Value("default"); fallback != nil {
			return []any{fallback}, nil
		}
		return []any{&value.Undefined{Reason: value.Repr(name) + " is undefined"}}, nil
	})
}

func varnames(c *call) ([]any, error) {
	return c.eachText(func(pattern string) (names []any, err error) {
		re, err := pyre.Compile(pattern, 0)
		if err != nil {
			return nil, fmt.Errorf("%q is not a regular expression: %w", pattern, err)
		}
		for _, name := range c.t.Names() {
			if m, err := re.Search(name); err != nil {
				return nil, err
			} else if m != nil {
				names = append(names, name)
			}
		}
		return names, nil
	})
}

// inventoryHostnames gives nothing for a pattern that matches nothing, or that is not valid.
func inventoryHostnames(c *call) (names []any, _ error) {
	if c.Inventory == nil || c.Inventory() == nil {
		return nil, errors.New("the inventory has not been read yet")
	}
	hosts, _, _ := c.Inventory().Select(texts(flatten(c.terms))...)
	for _, h := range hosts {
		names = append(names, h.Name)
	}
	return names, nil
}
