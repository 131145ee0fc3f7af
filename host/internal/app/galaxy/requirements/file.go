// Package requirements reads what a project asks for: requirements.yml, a role's dependencies, and the words of a
// command line.
package requirements

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/bounded"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/yaml"
	"github.com/playwarden/playwarden/internal/weburl"
)

// Kind is a kind of source.
type Kind string

// The kinds of source.
const (
	Galaxy    Kind = "galaxy"
	Git       Kind = "git"
	Mercurial Kind = "hg"
	URL       Kind = "url"
	File      Kind = "file"
	Folder    Kind = "dir"
)

// Set is the roles and the collections that are asked for.
type Set struct {
	Roles       []Role
	Collections []Collection
	// IsList says that the file has the older form, a plain list of roles.
	IsList bool
}

// Load reads a requirements file: a mapping with roles and collections, or a list of roles.
func Load(path string, warn diag.Warn) (Set, error) {
	parsed, err := ReadYAML(path, warn)
	if err != nil {
		return Set{}, err
	}
	r := reader{warn: warn}
	switch top := parsed.(type) {
	case nil:
		r.problems.Add(diag.Errorf(diag.In(path), "the file has no requirements").WithHint("list them under roles and collections"))
	case *value.List:
		r.IsList = true
		r.roles(top, diag.In(path), true)
	case *value.Map:
		for key, v := range top.Named() {
			switch key {
			case "roles":
				r.roles(v, top.KeyPos(key), true)
			case "collections":
				r.collections(v, top.KeyPos(key))
			default:
				r.problems.Add(diag.Errorf(top.KeyPos(key), "a requirements file has no key %q", key).
					WithHint("its keys are roles and collections").Suggest(key, []string{"roles", "collections"}))
			}
		}
	default:
		r.problems.Add(diag.Errorf(diag.In(path), "a requirements file is a mapping with roles and collections, or a list of roles"))
	}
	return r.Set, r.problems.Err()
}

// Dependencies returns the roles that the role in a folder needs from elsewhere.
func Dependencies(dir string, warn diag.Warn) ([]Role, error) {
	r := reader{warn: warn, dependencies: true}
	for _, name := range []string{"main.yml", "main.yaml", "requirements.yml", "requirements.yaml"} {
		path := filepath.Join(dir, "meta", name)
		parsed, err := ReadYAML(path, nil)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		r.problems.Add(err)
		if m, ok := parsed.(*value.Map); ok && strings.HasPrefix(name, "main") {
			parsed = m.Value("dependencies")
		} else if ok {
			parsed = m.Value("roles")
		}
		r.roles(parsed, diag.In(path), false)
	}
	return r.Roles, r.problems.Err()
}

// ReadYAML reads a file in which nothing is a template.
func ReadYAML(path string, warn diag.Warn) (any, error) {
	data, err := bounded.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return yaml.Parse(path, data, yaml.Options{Warn: warn})
}

type reader struct {
	Set
	warn diag.Warn
	// dependencies is set for a role's, whose other keys are parameters.
	dependencies bool
	problems     diag.List
}

// entries calls each with the items of a list.
func (r *reader) entries(v any, pos diag.Pos, each func(item any, pos diag.Pos) error) {
	list, ok := v.(*value.List)
	if !ok {
		if value.Truth(v) {
			r.problems.Add(diag.Errorf(pos, "a list is needed here").WithHint(`start each entry with "- "`))
		}
		return
	}
	items, _ := value.Seq(list)
	for i, item := range items {
		r.problems.Add(each(item, list.Pos(i).Or(pos)))
	}
}

// Text returns a scalar of a mapping as it was written, so that the version 1.10 is not taken for 1.1.
func Text(m *value.Map, key string) string {
	v, pos := m.Value(key), m.ValuePos(key)
	if v == nil {
		return ""
	}
	if _, isString := v.(string); !isString && pos.Known() && pos.Col > 0 {
		if lines := strings.Split(pos.File.Text, "\n"); int(pos.Line) <= len(lines) {
			line := []rune(lines[pos.Line-1])
			if word := regexp.MustCompile(`^\w[\w.+-]*`).FindString(string(line[min(int(pos.Col)-1, len(line)):])); word != "" {
				return word
			}
		}
	}
	return strings.TrimSpace(value.Str(v))
}

// WithoutSecrets returns a source as it may be shown or stored: without its login, and with a digest for its query,
// which may hold a token as well as a version.
func WithoutSecrets(source string) string {
	if !strings.Contains(source, "://") {
		return source
	}
	u := weburl.Split(source)
	if u.Query != "" {
		u.Query = fmt.Sprintf("?%.6x", sha256.Sum256([]byte(u.Query)))
	} else if u.Login == "" {
		return source
	}
	return u.String()
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
