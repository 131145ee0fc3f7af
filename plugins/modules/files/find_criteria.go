package main

import (
	"errors"
	"path"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/pyre"
	"github.com/playwarden/playwarden/sdk/module"
)

// criteria are what find asks of each entry.
type criteria struct {
	*findArgs
	// age is in seconds, and size in bytes. A positive one is a least value, and a negative one a greatest.
	age, size int64
	mode      uint32
	// now is the target's clock.
	now int64
}

var (
	ageUnits  = map[string]int64{"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
	sizeUnits = map[string]int64{"": 1, "b": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}
)

func newCriteria(c *module.Call, a *findArgs) (k *criteria, err error) {
	k = &criteria{findArgs: a}
	if k.age, err = amount("age", a.Age, ageUnits, "s, m, h, d or w"); err != nil {
		return nil, err
	}
	if k.size, err = amount("size", a.Size, sizeUnits, "b, k, m, g or t"); err != nil {
		return nil, err
	}
	if a.Mode.IsNumber() {
		return nil, errors.New("mode is not a string: put it in quotes, as in '0644'")
	}
	if k.mode, err = a.Mode.Apply(0, false, 0); err != nil {
		return nil, err
	}
	if a.Contains != nil {
		if _, err := compile("contains", *a.Contains, 0); err != nil {
			return nil, err
		}
	}
	if a.Age != nil {
		reply, err := c.Do(abi.Op{System: &abi.System{}})
		if err != nil {
			return nil, err
		}
		k.now = reply.System.Time
	}
	return k, nil
}

// amount reads a whole number with an optional unit.
func amount(option string, text *string, units map[string]int64, names string) (int64, error) {
	if text == nil {
		return 0, nil
	}
	lower := strings.ToLower(*text)
	digits := strings.TrimRight(lower, "abcdefghijklmnopqrstuvwxyz")
	n, err := strconv.ParseInt(digits, 10, 64)
	unit := units[lower[len(digits):]]
	if err != nil || unit == 0 || n*unit/unit != n {
		return 0, module.Fail("failed to process %s: it takes a whole number, and then perhaps %s", option, names).With(option, *text)
	}
	return n * unit, nil
}

func within(value, bound float64) bool {
	if bound < 0 {
		return value <= -bound
	}
	return value >= bound
}

// admit applies every test but that of the content.
func (k *criteria) admit(file *abi.File) (bool, error) {
	name := path.Base(file.Path)
	switch {
	case k.FileType != "any" && k.FileType != string(file.Type),
		!k.Hidden && strings.HasPrefix(name, "."),
		k.Age != nil && !within(seconds(k.now-k.stamp(file)), float64(k.age)),
		file.Type == abi.Regular && !within(float64(file.Size), float64(k.size)),
		k.Mode.IsSet() && k.ExactMode && file.Mode != k.mode,
		k.Mode.IsSet() && !k.ExactMode && file.Mode&k.mode == 0:
		return false, nil
	}
	if len(k.Patterns) > 0 {
		if named, err := k.named(name, "patterns", k.Patterns); !named {
			return false, err
		}
	}
	excluded, err := k.named(name, "excludes", k.Excludes)
	return !excluded, err
}

func (k *criteria) stamp(file *abi.File) int64 {
	switch k.AgeStamp {
	case "atime":
		return file.Atime
	case "ctime":
		return file.Ctime
	}
	return file.Mtime
}

// named reports whether one of the patterns matches a file's name.
func (k *criteria) named(name, option string, patterns []string) (bool, error) {
	for _, pattern := range patterns {
		if !k.UseRegex {
			if pyre.Fnmatch(name, pattern) {
				return true, nil
			}
			continue
		}
		re, err := compile(pattern+" in "+option, pattern, 0)
		if err != nil {
			return false, err
		}
		if match, err := re.Match(name); match != nil || err != nil {
			return match != nil, err
		}
	}
	return false, nil
}
