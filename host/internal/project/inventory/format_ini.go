package inventory

import (
	"bytes"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/playwarden/playwarden/host/internal/base/bounded"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/vault"
	"github.com/playwarden/playwarden/internal/python/shellwords"
)

var (
	iniHeader = regexp.MustCompile(`^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$`)
	iniChild  = regexp.MustCompile(`^([^:\]\s]+)\s*(?:#.*)?$`)
)

type iniReader struct {
	*source
	pos diag.Pos
	// group and kind say which section the line is in.
	group *group
	kind  string
	// awaited holds the groups that have been used, and not yet declared.
	awaited map[string]*awaitedGroup
}

type awaitedGroup struct {
	name    string
	pos     diag.Pos
	parents []*group
}

func (s *source) readINI() error {
	if !s.isFile() || filepath.Ext(s.path) == ".toml" {
		return errOtherFormat
	}
	text, file, err := s.text()
	if err != nil {
		return err
	}
	r := &iniReader{source: s, pos: diag.Pos{File: file}, group: s.ungrouped, awaited: map[string]*awaitedGroup{}}
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	for line := range strings.Lines(text) {
		r.pos.Line++
		if err := r.line(strings.TrimSpace(line)); err != nil {
			if file.Text == "" {
				err = errors.New("this line of the vault is not valid")
			}
			return diag.At(r.pos, err)
		}
	}
	return r.checkAwaited()
}

// text returns the source's content, and a file for positions that quotes it unless it is a vault.
func (s *source) text() (text string, file *diag.File, err error) {
	data := s.piped
	if data == nil {
		if data, err = bounded.ReadFile(s.path); err != nil {
			return "", nil, errors.Unwrap(err)
		}
	}
	file = &diag.File{Path: s.path}
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return "", nil, diag.Errorf(diag.Pos{}, "the file is in UTF-16").WithHint("save it again as UTF-8")
	}
	if !vault.IsVault(data) {
		file.Text = strings.TrimPrefix(string(data), byteOrderMark)
		return file.Text, file, nil
	}
	s.Loader.NoteEncrypted(s.path)
	text, err = s.Loader.Decrypt(string(data))
	s.Loader.Vaulted.AddDocument([]byte(text))
	return strings.TrimPrefix(text, byteOrderMark), file, err
}

func (r *iniReader) line(line string) error {
	if line == "" || line[0] == '#' || line[0] == ';' {
		return nil
	}
	if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
		return diag.Errorf(r.pos, "this line is not UTF-8 text").WithHint("save the file again as UTF-8")
	}
	if line[0] == '[' {
		if m := iniHeader.FindStringSubmatch(line); m != nil {
			return r.header(m[1], m[2])
		}
		if strings.HasSuffix(line, "]") {
			return diag.Errorf(r.pos, "%s is not a valid header", line).
				WithHint("write [group], [group:vars] or [group:children], with no spaces")
		}
	}
	switch r.kind {
	case "vars":
		return r.groupVariable(line)
	case "children":
		return r.child(line)
	}
	return r.host(line)
}

func (r *iniReader) header(name, kind string) error {
	if !slices.Contains([]string{"", "hosts", "vars", "children"}, kind) {
		return diag.Errorf(r.pos, "a section cannot be of the kind %q", kind).
			WithHint("write [group], [group:vars] or [group:children]").Suggest(kind, []string{"vars", "children"})
	}
	name = r.groupName(name)
	if kind == "vars" && r.named[name] == nil {
		r.await(name)
	}
	r.group, r.kind = r.ensureGroup(name), kind
	if kind == "vars" {
		return nil
	}
	if awaited := r.awaited[name]; awaited != nil {
		delete(r.awaited, name)
		for _, parent := range awaited.parents {
			if _, err := r.addChild(parent, r.group); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *iniReader) await(name string) *awaitedGroup {
	if r.awaited[name] == nil {
		r.awaited[name] = &awaitedGroup{name: name, pos: r.pos}
	}
	return r.awaited[name]
}

func (r *iniReader) checkAwaited() error {
	var first *awaitedGroup
	for _, awaited := range r.awaited {
		if first == nil || awaited.pos.Line < first.pos.Line {
			first = awaited
		}
	}
	if first == nil {
		return nil
	}
	declared := slices.DeleteFunc(namesOfGroups(r.groups), func(name string) bool { return r.awaited[name] != nil })
	return diag.Errorf(first.pos, "the group %s is never declared", first.name).
		WithHint("add a section [%s], which may be empty", first.name).Suggest(first.name, declared)
}

// child adds a group that is declared further down only once it is, which decides the order of a parent's hosts.
func (r *iniReader) child(line string) error {
	m := iniChild.FindStringSubmatch(line)
	if m == nil {
		return diag.Errorf(r.pos, "expected the name of a group").WithHint("hosts belong under [%s]", r.group.name)
	}
	name := r.groupName(m[1])
	if child := r.named[name]; child != nil {
		_, err := r.addChild(r.group, child)
		return err
	}
	awaited := r.await(name)
	awaited.parents = append(awaited.parents, r.group)
	return nil
}

func (r *iniReader) groupVariable(line string) error {
	name, text, ok := strings.Cut(line, "=")
	if !ok {
		return diag.Errorf(r.pos, "expected name=value").WithHint("hosts belong under [%s]", r.group.name)
	}
	vars := value.NewMap(1)
	vars.SetAt(strings.TrimSpace(name), r.value(strings.TrimSpace(text)), r.pos, r.pos)
	return r.setGroupVars(r.group, vars)
}

func (r *iniReader) host(line string) error {
	words, err := shellwords.SplitComments(line)
	if err != nil || len(words) == 0 {
		return err
	}
	if entry := words[0]; entry == "---" || strings.HasSuffix(entry, ":") {
		return diag.Errorf(r.pos, "%q is not a host", entry).WithHint("a YAML inventory's name must end in .yml or .yaml")
	}
	vars := value.NewMap(len(words) - 1)
	for _, word := range words[1:] {
		name, text, ok := strings.Cut(word, "=")
		if !ok {
			return diag.Errorf(r.pos, "expected name=value after the host, not %q", word).
				WithHint("put no spaces around =, and quote a value that has spaces")
		}
		vars.SetAt(name, r.value(text), r.pos, r.pos)
	}
	return r.addHosts(r.group, words[0], vars)
}

// value reads text as a Python literal if it is one, and as a string if not.
func (r *iniReader) value(text string) any {
	trust := func(text string) any { return r.trust(text, r.pos) }
	if v, ok := parseLiteral(strings.TrimLeftFunc(text, unicode.IsSpace), trust); ok {
		return v
	}
	return trust(text)
}
