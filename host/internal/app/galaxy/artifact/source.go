package artifact

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/requirements"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/versions"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Source is a collection in a folder.
type Source struct {
	Dir  string
	Info Info
	// ignore is build_ignore, and directives is where the key manifest is.
	ignore     []string
	directives diag.Pos
}

var (
	requiredKeys = []string{"namespace", "name", "version", "readme", "authors"}
	optionalKeys = []string{
		"description", "license", "license_file", "tags", "dependencies", "repository", "documentation", "homepage", "issues",
		"build_ignore", "manifest",
	}
)

// IsSource reports whether a folder holds a collection, built or not.
func IsSource(dir string) bool {
	return slices.ContainsFunc([]string{sourceName, manifestName}, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// ReadSource reads a folder's galaxy.yml, or else its MANIFEST.json.
func ReadSource(dir string, warn diag.Warn) (*Source, error) {
	path := filepath.Join(dir, sourceName)
	parsed, err := requirements.ReadYAML(path, warn)
	if errors.Is(err, fs.ErrNotExist) {
		m, err := Installed(dir)
		if errors.Is(err, fs.ErrNotExist) {
			err = diag.Errorf(diag.Pos{}, "%s has no %s, so it is no collection", dir, sourceName)
		}
		return &Source{Dir: dir, Info: m.Info}, err
	} else if err != nil {
		return nil, err
	}
	m, ok := parsed.(*value.Map)
	if !ok {
		return nil, diag.Errorf(diag.In(path), "the file must hold a mapping")
	}
	var problems diag.List
	for _, key := range requiredKeys {
		if !m.Has(key) {
			problems.Add(diag.Errorf(diag.In(path), "the key %s is missing", key))
		}
	}
	for key := range m.Named() {
		if !slices.Contains(requiredKeys, key) && !slices.Contains(optionalKeys, key) {
			warn.At(m.KeyPos(key), "the key %q means nothing in %s", key, sourceName)
		}
	}
	s := &Source{Dir: dir, Info: infoOf(m), ignore: texts(m, "build_ignore"), directives: m.KeyPos("manifest")}
	if _, ok := m.Value("dependencies").(*value.Map); !ok && value.Truth(m.Value("dependencies")) {
		problems.Add(diag.Errorf(m.ValuePos("dependencies"), "dependencies must map names to versions").WithHint(`such as acme.web: ">=1.0.0"`))
	}
	if err := s.Info.check(); err != nil && len(problems) == 0 {
		problems.Add(diag.At(diag.In(path), err))
	}
	return s, problems.Err()
}

func infoOf(m *value.Map) Info {
	optional := func(key string) any {
		if text := requirements.Text(m, key); text != "" {
			return text
		}
		return nil
	}
	info := Info{
		Namespace: requirements.Text(m, "namespace"), Name: requirements.Text(m, "name"), Version: cmp.Or(requirements.Text(m, "version"), versions.Any),
		Authors: texts(m, "authors"), Tags: texts(m, "tags"), License: texts(m, "license"), Dependencies: map[string]string{},
		Readme: optional("readme"), Description: optional("description"), LicenseFile: optional("license_file"),
		Repository: optional("repository"), Documentation: optional("documentation"), Homepage: optional("homepage"), Issues: optional("issues"),
	}
	dependencies, _ := m.Value("dependencies").(*value.Map)
	for name := range dependencies.Named() {
		info.Dependencies[name] = cmp.Or(requirements.Text(dependencies, name), versions.Any)
	}
	return info
}

// texts returns a list, for which one item may stand.
func texts(m *value.Map, key string) []string {
	items, ok := value.Seq(m.Value(key))
	if !ok && m.Value(key) != nil {
		items = []any{m.Value(key)}
	}
	all := []string{}
	for _, item := range items {
		all = append(all, value.Str(item))
	}
	return all
}
