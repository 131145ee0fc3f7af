package lookups

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/datafile"
	"github.com/playwarden/playwarden/host/internal/format/keyvalue"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// call is one use of a lookup. Reading an option of the wrong type sets err, which then is the call's result: check
// it before any effect.
type call struct {
	Options
	t       *templar.Templar
	terms   []any
	options *value.Map
	// folder is set under with_<lookup>.
	folder string
	pos    diag.Pos
	err    error
}

// option reads an option with convert. One that is null counts as not given.
func option[T any](c *call, name string, fallback T, kind string, convert func(any) (T, bool)) T {
	given := c.options.Value(name)
	if given == nil {
		return fallback
	}
	v, ok := convert(given)
	if !ok {
		c.err = cmp.Or(c.err, fmt.Errorf("%s must be %s, not %s", name, kind, value.Repr(given)))
		return fallback
	}
	return v
}

func (c *call) text(name, fallback string) string {
	return option(c, name, fallback, "a string", func(v any) (string, bool) { return value.Str(v), true })
}

func (c *call) flag(name string, fallback bool) bool {
	return option(c, name, fallback, "true or false", value.Boolean)
}

func (c *call) number(name string, fallback int) int {
	return option(c, name, fallback, "a whole number", value.Int)
}

func (c *call) mapping(name string) *value.Map { return option(c, name, nil, "a mapping", value.AsMap) }

// list reads a list, or a string with commas.
func (c *call) list(name string) []string {
	return option(c, name, nil, "a list", func(v any) ([]string, bool) {
		if text, ok := v.(string); ok {
			words := strings.Split(text, ",")
			for i := range words {
				words[i] = strings.TrimSpace(words[i])
			}
			return words, true
		}
		items, ok := value.Seq(v)
		return texts(items), ok
	})
}

// choice reads an option whose default is the first of its choices.
func (c *call) choice(name string, choices ...string) string {
	return option(c, name, choices[0], "one of "+strings.Join(choices, ", "), func(v any) (string, bool) {
		return value.Str(v), slices.Contains(choices, value.Str(v))
	})
}

// set overrides an option for the rest of the call, if it is one of known.
func (c *call) set(name string, v any, known []string) error {
	if !slices.Contains(known, name) {
		return diag.Errorf(c.pos, "there is no option %q", name).
			WithHint("the options are %s", strings.Join(known, ", ")).Suggest(name, known)
	}
	c.options = c.options.Clone()
	c.options.Set(name, v)
	return nil
}

// inlineOptions sets the options that a term gives as name=value, and returns the rest of the term.
func (c *call) inlineOptions(term string, known ...string) (rest string, err error) {
	pairs, err := keyvalue.Parse(term, c.pos, nil)
	if err != nil {
		return "", err
	}
	// Str leaves plain text: the term may have come from a target.
	for name, v := range pairs.Named() {
		if name == keyvalue.Rest {
			rest = value.Str(v)
		} else if err := c.set(name, value.Str(v), known); err != nil {
			return "", err
		}
	}
	return rest, nil
}

func texts(items []any) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = value.Str(item)
	}
	return all
}

// playbookDir is where relative paths end up, and where commands run.
func (c *call) playbookDir() string {
	if dir, _, _ := c.t.Var("playbook_dir"); dir != nil {
		return value.Str(dir)
	}
	return c.Config.Path(".")
}

func (c *call) searchPath() []string {
	given, _, _ := c.t.Var("ansible_search_path")
	if dirs, _ := value.Seq(given); len(dirs) > 0 {
		return texts(dirs)
	}
	return []string{c.playbookDir()}
}

// search is datafile.Find, which a plan hears of. pattern is that of templar.Witness.Sought.
func (c *call) search(searchPath []string, folder, name, pattern string) (path string, tried []string) {
	path, tried = datafile.Find(searchPath, folder, name)
	for _, candidate := range tried {
		c.t.NoteSought(candidate, pattern)
	}
	return path, tried
}

// find returns the path of a file that must exist.
func (c *call) find(folder, name string) (string, error) {
	path, tried := c.search(c.searchPath(), folder, name, "")
	if path == "" {
		return "", diag.Errorf(c.pos, "cannot find the file %q", name).WithHint("it is none of %s", strings.Join(tried, ", "))
	}
	return path, nil
}
