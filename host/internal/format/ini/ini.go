// Package ini parses the INI dialect of Python's configparser, and keeps the position of each value.
package ini

import (
	"slices"
	"strings"
	"unicode"

	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// defaultSection holds keys that every other section inherits.
const defaultSection = "DEFAULT"

// Options selects among the dialect's variants.
type Options struct {
	// InlineComments makes a ; that follows white space start a comment.
	InlineComments bool
	// KeepCase leaves keys as they are written. Otherwise they become lower case.
	KeepCase bool
	// BareKeys allows a key without a value.
	BareKeys bool
	// Section is the one that the first keys belong to, for a file without headers.
	Section string
}

// Entry is a key and its value.
type Entry struct {
	Key, Value string
	// Bare marks a key without a value.
	Bare bool
	Pos  diag.Pos
}

// File holds sections by name.
type File struct {
	sections map[string][]Entry
}

// Has reports whether the file has a section.
func (f *File) Has(section string) bool {
	_, ok := f.sections[section]
	return ok || section == defaultSection
}

// Entries returns a section's entries in order, the inherited ones first.
func (f *File) Entries(section string) []Entry {
	if !f.Has(section) {
		return nil
	}
	entries := slices.Clone(f.sections[defaultSection])
	for _, entry := range f.sections[section] {
		if i := find(entries, entry.Key); i >= 0 {
			entries[i] = entry
		} else {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Get returns a section's entry, which may be inherited.
func (f *File) Get(section, key string) (Entry, bool) {
	for _, name := range []string{section, defaultSection} {
		if i := find(f.sections[name], key); i >= 0 && f.Has(section) {
			return f.sections[name][i], true
		}
	}
	return Entry{}, false
}

func find(entries []Entry, key string) int {
	return slices.IndexFunc(entries, func(e Entry) bool { return e.Key == key })
}

type parser struct {
	Options
	file *File
	// open is the entry that a more deeply indented line continues.
	open           *Entry
	indent, blanks int
}

// Parse reads source's text.
func Parse(source *diag.File, o Options) (*File, error) {
	p := &parser{Options: o, file: &File{sections: map[string][]Entry{}}}
	if o.Section != "" {
		p.file.sections[o.Section] = nil
	}
	pos := diag.Pos{File: source}
	for line := range strings.Lines(source.Text) {
		pos.Line++
		if err := p.line(line, pos); err != nil {
			return nil, err
		}
	}
	return p.file, nil
}

func (p *parser) line(line string, pos diag.Pos) error {
	text := strings.TrimSpace(line)
	if text == "" {
		p.blanks++
		return nil
	}
	if text[0] == '#' || text[0] == ';' {
		return nil
	}
	if p.InlineComments {
		text = cutComment(text)
	}
	indent := len(line) - len(strings.TrimLeftFunc(line, unicode.IsSpace))
	blanks := p.blanks
	p.blanks = 0
	if p.open != nil && indent > p.indent {
		p.open.Value += strings.Repeat("\n", blanks+1) + text
		return nil
	}
	p.open, p.indent, pos.Col = nil, indent, int32(indent+1)
	if end := strings.LastIndexByte(text, ']'); text[0] == '[' && end > 1 {
		return p.header(text[1:end], pos)
	}
	return p.entry(text, pos)
}

func cutComment(text string) string {
	for i := 1; i < len(text); i++ {
		if text[i] == ';' && (text[i-1] == ' ' || text[i-1] == '\t') {
			return strings.TrimSpace(text[:i])
		}
	}
	return text
}

func (p *parser) header(name string, pos diag.Pos) error {
	p.Section = name
	if name == defaultSection {
		return nil
	}
	if p.file.Has(name) {
		return diag.Errorf(pos, "the section [%s] appears twice", name).WithHint("merge the two")
	}
	p.file.sections[name] = nil
	return nil
}

func (p *parser) entry(text string, pos diag.Pos) error {
	if p.Section == "" {
		return diag.Errorf(pos, "this line is outside any section").WithHint("put a header such as [defaults] above it")
	}
	entry := Entry{Key: text, Bare: true, Pos: pos}
	if i := strings.IndexAny(text, "=:"); i >= 0 {
		entry = Entry{Key: strings.TrimSpace(text[:i]), Value: strings.TrimSpace(text[i+1:]), Pos: pos}
	}
	if entry.Key == "" || entry.Bare && !p.BareKeys {
		return diag.Errorf(pos, "expected key = value, or a [section]").WithHint("start a comment with #")
	}
	if !p.KeepCase {
		entry.Key = strings.ToLower(entry.Key)
	}
	entries := p.file.sections[p.Section]
	if i := find(entries, entry.Key); i >= 0 {
		return diag.Errorf(pos, "%s is set twice under [%s]", entry.Key, p.Section).
			WithHint("remove this line or line %d", entries[i].Pos.Line)
	}
	entries = append(entries, entry)
	p.file.sections[p.Section] = entries
	if !entry.Bare {
		p.open = &entries[len(entries)-1]
	}
	return nil
}
