package inifile

import (
	"slices"
	"strings"
)

const (
	blanks        = " \t"
	byteOrderMark = "\uFEFF"
)

// A document is an INI file cut into sections. The first has no header, and holds what comes before all others.
type document struct {
	mark     string // the byte order mark, if there is one
	eol      string // how new lines end
	sections []*section
}

// A section's lines keep their ends.
type section struct {
	header string
	lines  []string
}

// parse gives the last line an end if it has none. An empty file counts as one blank line.
func parse(text string) *document {
	d := &document{eol: "\n", sections: []*section{{}}}
	if rest, found := strings.CutPrefix(text, byteOrderMark); found {
		d.mark, text = byteOrderMark, rest
	}
	if first, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(first, "\r") {
		d.eol = "\r\n"
	}
	if !strings.HasSuffix(text, "\n") {
		text += d.eol
	}
	for line := range strings.Lines(text) {
		if last := d.sections[len(d.sections)-1]; line[0] != '[' {
			last.lines = append(last.lines, line)
		} else {
			d.sections = append(d.sections, &section{header: line})
		}
	}
	return d
}

func (d *document) String() string {
	var text strings.Builder
	text.WriteString(d.mark)
	for _, s := range d.sections {
		text.WriteString(s.header)
		for _, line := range s.lines {
			text.WriteString(line)
		}
	}
	return text.String()
}

func (s *section) isNamed(name string) bool {
	if name == "" || s.header == "" {
		return name == s.header
	}
	rest, found := strings.CutPrefix(strings.TrimLeft(s.header[1:], blanks), strings.TrimSpace(name))
	return found && strings.HasPrefix(strings.TrimLeft(rest, blanks), "]")
}

// has reports whether some line, even a comment, gives the option one of the values, or any if there are none.
func (s *section) has(want setting) bool {
	values := want.values()
	return slices.ContainsFunc(s.lines, func(line string) bool {
		e, found := parseEntry(line, want.Option)
		return found && (len(values) == 0 || slices.Contains(values, e.value))
	})
}

// add puts lines before the blank lines and comments that end the section.
func (s *section) add(lines ...string) {
	end := len(s.lines)
	for ; end > 0; end-- {
		if text := strings.TrimSpace(s.lines[end-1]); text != "" && text[0] != '#' && text[0] != ';' {
			break
		}
	}
	s.lines = slices.Insert(s.lines, end, lines...)
}

// join makes one line of the several that an entry with line breaks in its value stands on.
func (s *section) join(entry string) {
	parts := slices.Collect(strings.Lines(entry))
	for i := 0; len(parts) > 1 && i+len(parts) <= len(s.lines); i++ {
		if slices.Equal(s.lines[i:i+len(parts)], parts) {
			s.lines = slices.Replace(s.lines, i, i+len(parts), entry)
		}
	}
}

// An entry is a line that names an option.
type entry struct {
	value string
	// inactive says that it is commented out.
	inactive bool
}

func parseEntry(line, option string) (e entry, found bool) {
	line = strings.TrimLeft(withoutEnd(line), blanks)
	rest, found := strings.CutPrefix(line, option)
	if !found && line != "" && (line[0] == '#' || line[0] == ';') {
		rest, found = strings.CutPrefix(strings.TrimLeft(line[1:], blanks), option)
		e.inactive = true
	}
	rest = strings.TrimLeft(rest, blanks)
	if !found || rest != "" && rest[0] != '=' {
		return e, false
	}
	e.value = strings.TrimLeft(strings.TrimPrefix(rest, "="), blanks)
	return e, true
}

func withoutEnd(line string) string { return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r") }
