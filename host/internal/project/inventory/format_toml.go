package inventory

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

func (s *source) readTOML() error {
	if !s.isFile() || filepath.Ext(s.path) != ".toml" {
		return errOtherFormat
	}
	text, file, err := s.text()
	if err != nil {
		return err
	}
	var decoded map[string]any
	meta, err := toml.Decode(text, &decoded)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return diag.Errorf(diag.Pos{File: file, Line: int32(syntax.Position.Line)}, "%s", syntax.Message)
	} else if err != nil {
		return err
	}
	c := tomlConverter{source: s, rank: map[string]int{}, pos: diag.In(s.path)}
	for _, key := range meta.Keys() {
		for i := range key {
			if path := "\x00" + strings.Join(key[:i+1], "\x00"); c.rank[path] == 0 {
				c.rank[path] = len(c.rank) + 1
			}
		}
	}
	for name, content := range c.table(decoded, "").Named() {
		if err := s.tomlGroup(name, content); err != nil {
			return diag.Errorf(diag.Pos{}, "the group %s: %w", name, err)
		}
	}
	return nil
}

func (s *source) tomlGroup(name string, content any) error {
	body, ok := content.(*value.Map)
	hosts, valid := asMapping(body.Value("hosts"))
	if !ok || !valid {
		return errors.New("it and its hosts must be tables")
	}
	gr, err := s.addGroup(name)
	if err != nil {
		return err
	}
	for key := range body.Named() {
		if key != "hosts" && key != "vars" && key != "children" {
			s.Warn.At(diag.In(s.path), "%s is skipped: the group %s may have only hosts, vars and children", key, name)
		}
	}
	if err := s.yamlHosts(gr, hosts); err != nil {
		return err
	}
	return s.addVarsAndChildren(gr, body)
}

// tomlConverter turns decoded TOML into trusted values, in the order of the file.
type tomlConverter struct {
	*source
	// rank orders keys by their paths.
	rank map[string]int
	// pos is the whole file, since the parser gives no lines.
	pos diag.Pos
}

func (c tomlConverter) table(table map[string]any, path string) *value.Map {
	m := value.NewMap(len(table))
	byRank := func(a, b string) int {
		return cmp.Or(cmp.Compare(c.rank[path+"\x00"+a], c.rank[path+"\x00"+b]), cmp.Compare(a, b))
	}
	for _, key := range slices.SortedFunc(maps.Keys(table), byRank) {
		m.SetAt(key, c.convert(table[key], path+"\x00"+key), c.pos, c.pos)
	}
	return m
}

func (c tomlConverter) convert(v any, path string) any {
	list := value.NewList()
	switch v := v.(type) {
	case map[string]any:
		return c.table(v, path)
	case []map[string]any:
		for _, item := range v {
			list.Append(c.table(item, path))
		}
	case []any:
		for _, item := range v {
			list.Append(c.convert(item, path))
		}
	case string:
		return c.trust(v, diag.In(c.path))
	case int64:
		return int(v)
	case time.Time:
		return tomlTime(v)
	default:
		return v
	}
	return list
}

// tomlTime tells the kinds of time apart by the names that the decoder gives their zones.
func tomlTime(t time.Time) any {
	zone := t.Location().String()
	if zone == "time-local" {
		return t.Format(time.TimeOnly)
	}
	if !strings.HasSuffix(zone, "-local") {
		return value.Time{Time: t, Zoned: true}
	}
	wall := time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), time.UTC)
	return value.Time{Time: wall, DateOnly: zone == "date-local"}
}
