package requirements

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Role is a role that is asked for.
type Role struct {
	// Name is the folder that it gets.
	Name string
	Kind Kind
	// Source is owner.name, a URL or a path. Version is empty for the newest.
	Source, Version string
	Pos             diag.Pos
}

// Key is the requirement in one line. It changes with any edit that matters.
func (r Role) Key() string {
	key := WithoutSecrets(r.Source)
	if r.Kind == Git || r.Kind == Mercurial {
		key = string(r.Kind) + "+" + key
	}
	if r.Version != "" {
		key += "," + r.Version
	}
	return key
}

// ParseRole reads [SCM+]SOURCE[,VERSION[,NAME]].
func ParseRole(text string, pos diag.Pos) (Role, error) {
	parts := strings.Split(text, ",")
	if len(parts) > 3 {
		return Role{}, diag.Errorf(pos, "a role has too many commas").WithHint("write SOURCE[,VERSION[,NAME]]")
	}
	parts = append(parts, "", "")
	return newRole(strings.TrimSpace(parts[2]), "", strings.TrimSpace(parts[0]), strings.TrimSpace(parts[1]), pos)
}

var roleKeys = []string{"name", "role", "scm", "src", "version"}

func (r *reader) roles(list any, pos diag.Pos, mayInclude bool) {
	r.entries(list, pos, func(item any, pos diag.Pos) error {
		if m, ok := item.(*value.Map); ok && mayInclude && m.Has("include") {
			file := Text(m, "include")
			included, err := ReadYAML(file, r.warn)
			if err != nil {
				return diag.At(pos, err)
			}
			r.roles(included, diag.In(file), false)
			return nil
		}
		if r.dependencies && isNeighbour(item) {
			return nil
		}
		role, err := r.role(item, pos)
		if err == nil {
			r.Roles = append(r.Roles, role)
		}
		return err
	})
}

// isNeighbour reports whether a dependency is one that nobody installs: a role of the project's or of a collection.
func isNeighbour(item any) bool {
	source, _ := item.(string)
	if m, ok := item.(*value.Map); ok {
		if m.Value("scm") != nil {
			return false
		}
		source = cmp.Or(Text(m, "src"), Text(m, "role"), Text(m, "name"))
	}
	source, _, _ = strings.Cut(source, ",")
	if strings.ContainsAny(source, ":+") {
		return false
	}
	return strings.Count(source, ".") != 1 || strings.ContainsAny(source, "/{")
}

func (r *reader) role(item any, pos diag.Pos) (Role, error) {
	if text, ok := item.(string); ok {
		return ParseRole(text, pos)
	}
	m, ok := item.(*value.Map)
	if !ok {
		return Role{}, diag.Errorf(pos, "a role is a name, or a mapping with name or src")
	}
	for key := range m.Named() {
		if !r.dependencies && !slices.Contains(roleKeys, key) {
			r.warn.At(m.KeyPos(key), "the key %q means nothing here; a role has %s", key, strings.Join(roleKeys, ", "))
		}
	}
	name, scm := cmp.Or(Text(m, "role"), Text(m, "name")), Text(m, "scm")
	source := Text(m, "src")
	if source == "" {
		source, name = name, ""
	}
	onGitHub := strings.HasPrefix(source, "http") && strings.Contains(source, "github.com")
	if scm == "" && onGitHub && !strings.HasSuffix(source, ".tar.gz") {
		scm = "git"
	}
	return newRole(name, scm, source, Text(m, "version"), pos)
}

func newRole(name, scm, source, version string, pos diag.Pos) (Role, error) {
	if prefix, rest, ok := strings.Cut(source, "+"); ok && !strings.ContainsAny(prefix, "/:.") {
		scm, source = prefix, rest
	}
	r := Role{Name: name, Kind: Kind(scm), Source: source, Version: version, Pos: pos}
	switch {
	case source == "":
		return r, diag.Errorf(pos, "a role needs a name or a src")
	case r.Kind == Git || r.Kind == Mercurial:
	case scm != "":
		return r, diag.Errorf(pos, "roles cannot come from %q", scm).WithHint("scm is git or hg")
	case strings.HasPrefix(source, "file://"):
		r.Kind = File
	case strings.Contains(source, "://"):
		r.Kind = URL
	case strings.Contains(source, "@") && !isFile(source):
		return r, diag.Errorf(pos, "%s looks like a repository", source).WithHint("add scm: git")
	case strings.Contains(source, "/") && isFolder(source):
		r.Kind = Folder
	case strings.Contains(source, "/") || strings.HasSuffix(source, ".tar.gz") || isFile(source):
		r.Kind = File
	default:
		r.Kind = Galaxy
	}
	r.Name = filepath.Clean(cmp.Or(name, r.defaultName()))
	if !filepath.IsLocal(r.Name) || r.Name == "." {
		return r, diag.Errorf(pos, "a role cannot be named %q, which is no folder inside that of the roles", r.Name).WithHint("give it another name")
	}
	return r, nil
}

func (r Role) defaultName() string {
	// Ansible leaves the ending on the name of an archive in the working folder, and playbooks use that name.
	if r.Kind == Galaxy || r.Kind == File && !strings.Contains(r.Source, "/") {
		return r.Source
	}
	source, _, _ := strings.Cut(r.Source, "?")
	return strings.TrimSuffix(strings.TrimSuffix(path.Base(strings.TrimSuffix(source, "/.git")), ".git"), ".tar.gz")
}
