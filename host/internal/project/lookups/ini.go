package lookups

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/ini"
	"github.com/playwarden/playwarden/internal/python/pyre"
)

const maxInterpolationDepth = 10

var (
	iniOptions    = []string{"allow_no_value", "allow_none", "case_sensitive", "default", "encoding", "file", "interpolation", "re", "section", "type"}
	interpolation = regexp.MustCompile(`%(?:%|\(([^)]+)\)s)?`)
)

// iniSection is the part of a file that a term reads.
type iniSection struct {
	file                  *ini.File
	name                  string
	keepCase, interpolate bool
}

func iniLookup(c *call) ([]any, error) {
	return c.eachText(func(term string) ([]any, error) {
		key, err := c.iniTerm(term)
		if err != nil {
			return nil, err
		}
		section, err := c.readSection()
		if err != nil {
			return nil, err
		}
		if c.flag("re", false) {
			return section.matching(key)
		}
		if entry, ok := section.get(key); ok {
			return section.values(entry)
		}
		if fallback := c.options.Value("default"); fallback != nil {
			return flatten([]any{fallback}), nil
		}
		return []any{""}, nil
	})
}

// iniTerm sets a term's options, and returns its key. The key and the values may hold spaces, and take no quotes.
func (c *call) iniTerm(term string) (key string, err error) {
	parts := [][]string{nil}
	for word := range strings.FieldsSeq(term) {
		name, _, isPair := strings.Cut(word, "=")
		if isPair && (len(parts) == 1 || slices.Contains(iniOptions, name)) {
			parts = append(parts, nil)
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], word)
	}
	for _, words := range parts[1:] {
		name, text, _ := strings.Cut(strings.Join(words, " "), "=")
		if err := c.set(name, text, iniOptions); err != nil {
			return "", err
		}
	}
	if parts[0] == nil {
		return "", errNoKey
	}
	return strings.Join(parts[0], " "), nil
}

func (c *call) readSection() (*iniSection, error) {
	s := &iniSection{name: c.text("section", "global"), keepCase: c.flag("case_sensitive", false), interpolate: c.flag("interpolation", true)}
	o := ini.Options{KeepCase: s.keepCase, BareKeys: c.flag("allow_no_value", c.flag("allow_none", false))}
	if c.choice("type", "ini", "properties") == "properties" {
		s.name, o.Section = "properties", "properties"
	}
	path, text, err := c.readEncoded(c.text("file", "ansible.ini"))
	if err != nil {
		return nil, err
	}
	source := &diag.File{Path: path, Text: text}
	s.file, err = ini.Parse(source, o)
	// Such files often hold passwords, so messages do not quote them.
	source.Text = ""
	if err == nil && !s.file.Has(s.name) {
		err = fmt.Errorf("%s has no section [%s]", path, s.name)
	}
	return s, err
}

func (s *iniSection) get(key string) (ini.Entry, bool) {
	if !s.keepCase {
		key = strings.ToLower(key)
	}
	return s.file.Get(s.name, key)
}

func (s *iniSection) matching(pattern string) ([]any, error) {
	re, err := pyre.Compile(pattern, 0)
	if err != nil {
		return nil, err
	}
	var entries []ini.Entry
	for _, entry := range s.file.Entries(s.name) {
		if m, err := re.Match(entry.Key); err != nil {
			return nil, err
		} else if m != nil {
			entries = append(entries, entry)
		}
	}
	return s.values(entries...)
}

func (s *iniSection) values(entries ...ini.Entry) (values []any, err error) {
	for _, entry := range entries {
		text, err := s.expand(entry, 1)
		if err != nil {
			return nil, err
		}
		if !entry.Bare {
			values = append(values, text)
		}
	}
	return values, nil
}

// expand replaces %(key)s and %% in an entry's value.
func (s *iniSection) expand(entry ini.Entry, depth int) (text string, err error) {
	if !s.interpolate {
		return entry.Value, nil
	}
	text = interpolation.ReplaceAllStringFunc(entry.Value, func(reference string) (replacement string) {
		if reference == "%%" || err != nil {
			return "%"
		}
		other, ok := s.get(interpolation.FindStringSubmatch(reference)[1])
		if !ok || depth > maxInterpolationDepth {
			err = diag.Errorf(entry.Pos, "cannot expand %s in the value of %s", reference, entry.Key).
				WithHint("write %%%% for a percent sign, or pass interpolation=false")
			return ""
		}
		replacement, err = s.expand(other, depth+1)
		return replacement
	})
	return text, err
}
