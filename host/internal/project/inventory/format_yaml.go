package inventory

import (
	"path/filepath"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

// document loads the source as a YAML or JSON mapping.
func (s *source) document() (*value.Map, error) {
	if !s.isFile() {
		return nil, errOtherFormat
	}
	load := s.Loader.Load
	if s.piped != nil {
		load = func(path string) (any, error) { return s.Loader.Parse(path, s.piped) }
	}
	loaded, err := load(s.path)
	document, isMapping := loaded.(*value.Map)
	switch {
	case isMapping:
		return document, nil
	case filepath.Ext(s.path) == "" || err == nil && loaded == nil:
		return nil, errOtherFormat
	case err == nil:
		err = diag.Errorf(diag.Pos{}, "a YAML inventory must be a mapping of groups").WithHint("start it with all:")
	}
	return nil, doubtful{err}
}

func (s *source) readYAML() error {
	if ext := filepath.Ext(s.path); ext != "" && !slices.Contains(config.InventoryYAMLExtensions.Get(s.Config), ext) {
		return errOtherFormat
	}
	document, err := s.document()
	if err != nil {
		return err
	}
	if named, ok := document.Value("plugin").(string); ok {
		if read, err := s.foreign(named, document.ValuePos("plugin")); err != nil {
			return err
		} else if _, err := pluginOf(document); err != nil && read == nil {
			return err
		}
		return errOtherFormat
	}
	if isListing(document) {
		return s.addListing(document)
	}
	for key := range document.All() {
		if _, err := s.yamlGroup(document, key); err != nil {
			return err
		}
	}
	return nil
}

// yamlGroup adds the group under a key of parent. It returns nil if what is there defines no group.
func (s *source) yamlGroup(parent *value.Map, key any) (*group, error) {
	pos := parent.KeyPos(key)
	name, ok := key.(string)
	if !ok {
		return nil, diag.Errorf(pos, "a group's name must be a string, not %s", value.Repr(key)).WithHint("put it in quotes")
	}
	body, ok := asMapping(parent.Value(name))
	if !ok {
		s.Warn.At(pos, "%s is skipped: a group must be a mapping with hosts, vars or children", name)
		return s.named[name], nil
	}
	gr, err := s.addGroup(name)
	if err != nil {
		return nil, diag.At(pos, err)
	}
	for section, content := range body.Named() {
		if err := s.yamlSection(gr, section, content, body.KeyPos(section)); err != nil {
			return nil, diag.At(body.KeyPos(section), err)
		}
	}
	return gr, nil
}

// asMapping also accepts null, as an empty mapping.
func asMapping(v any) (*value.Map, bool) {
	m, ok := v.(*value.Map)
	return m, ok || v == nil
}

func (s *source) yamlSection(gr *group, section string, content any, pos diag.Pos) error {
	add := map[string]func(*group, *value.Map) error{"hosts": s.yamlHosts, "children": s.yamlChildren, "vars": s.setGroupVars}[section]
	if add == nil {
		s.Warn.At(pos, "%s is skipped: the group %s may have only hosts, vars and children", section, gr.name)
		return nil
	}
	if text, ok := value.Source(content); ok {
		content = value.MapOf(text, nil)
	}
	entries, ok := asMapping(content)
	if !ok {
		return diag.Errorf(pos, "the %s of the group %s must be a mapping, not a %s", section, gr.name, value.TypeName(content)).
			WithHint("write each name with a colon after it, and no dash in front")
	}
	if entries == nil {
		return nil
	}
	return add(gr, entries)
}

func (s *source) yamlChildren(gr *group, children *value.Map) error {
	for key := range children.All() {
		child, err := s.yamlGroup(children, key)
		if err != nil {
			return err
		}
		if child == nil {
			return diag.Errorf(children.KeyPos(key), "the child %s is not a group", key)
		}
		if _, err := s.addChild(gr, child); err != nil {
			return diag.At(children.KeyPos(key), err)
		}
	}
	return nil
}

func (s *source) yamlHosts(gr *group, hosts *value.Map) error {
	for key, content := range hosts.All() {
		entry, ok := key.(string)
		if !ok {
			return diag.Errorf(hosts.KeyPos(key), "a host's name must be a string, not %s", value.Repr(key)).WithHint("put it in quotes")
		}
		vars, ok := asMapping(content)
		if !ok && value.Truth(content) {
			return diag.Errorf(hosts.KeyPos(key), "the variables of the host %s must be a mapping", entry).
				WithHint("write each as name: value, on its own line")
		}
		if err := s.addHosts(gr, entry, vars); err != nil {
			return diag.At(hosts.KeyPos(key), err)
		}
	}
	return nil
}
