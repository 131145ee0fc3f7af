package pluginbuild

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/yaml"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manifest"
)

const (
	manifestEnding  = ".plugin.yml"
	maxIncludeDepth = 8
)

// LoadManifest makes a manifest from the *.plugin.yml files in the folders, each of which is one abi.Plugin. An entry
// of options may be "include: FILE", which stands for the list of options in that file.
//
// The engine ignores keys that it doesn't know. Here they are errors, because they are most likely typing mistakes.
func LoadManifest(dir string, more ...string) (*abi.Manifest, error) {
	var paths []string
	for _, dir := range append([]string{dir}, more...) {
		found, err := filesEnding(dir, manifestEnding)
		if err != nil {
			return nil, diag.Errorf(diag.In(dir), "cannot list this folder: %w", errors.Unwrap(err))
		}
		paths = append(paths, found...)
	}
	if len(paths) == 0 {
		return nil, diag.Errorf(diag.In(dir), "this folder has no manifest").
			WithHint("describe each plugin in a file NAME%s, starting with its name and kind", manifestEnding)
	}
	m := &abi.Manifest{ABI: abi.Version}
	var problems diag.List
	for _, path := range paths {
		p, err := loadPlugin(path)
		problems.Add(err)
		if err != nil {
			continue
		}
		if slices.ContainsFunc(m.Plugins, func(other abi.Plugin) bool { return other.Kind == p.Kind && other.Name == p.Name }) {
			problems.Add(diag.Errorf(diag.In(path), "another file here also describes the %s %s", p.Kind, p.Name))
		}
		m.Plugins = append(m.Plugins, *p)
	}
	return m, problems.Err()
}

func loadPlugin(path string) (*abi.Plugin, error) {
	document, err := loadYAML(path)
	usesFile := includesFileAttributes(document)
	if err == nil {
		err = expandIncludes(document, path, 0)
	}
	if err != nil {
		return nil, err
	}
	var p abi.Plugin
	if err := Decode("a manifest", document, diag.In(path), &p); err != nil {
		return nil, err
	}
	for _, name := range fileModules {
		if usesFile && !slices.Contains(p.Module.Uses, name) {
			p.Module.Uses = append(p.Module.Uses, name)
		}
	}
	var problems diag.List
	for _, problem := range slices.Concat(manifest.Problems(&p), mistakes(&p)) {
		problems.Add(diag.Errorf(diag.In(path), "%s", problem))
	}
	return &p, problems.Err()
}

func loadYAML(path string) (any, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, diag.Errorf(diag.Pos{}, "cannot read %s: %w", path, errors.Unwrap(err))
	}
	return yaml.Parse(path, text, yaml.Options{DuplicateKeys: "error"})
}

// expandIncludes replaces the includes among the options of a plugin or an option, in place.
func expandIncludes(parent any, path string, depth int) error {
	fields, _ := parent.(*value.Map)
	entries, ok := value.Seq(fields.Value("options"))
	if !ok {
		return nil
	}
	options, err := expandOptions(entries, path, depth)
	fields.SetAt("options", value.NewList(options...), fields.KeyPos("options"), fields.ValuePos("options"))
	return err
}

func expandOptions(entries []any, path string, depth int) ([]any, error) {
	var options []any
	for _, entry := range entries {
		fields, _ := entry.(*value.Map)
		name, ok := fields.Value("include").(string)
		if !ok || fields.Len() != 1 {
			if err := expandIncludes(entry, path, depth); err != nil {
				return nil, err
			}
			options = append(options, entry)
			continue
		}
		if name == fileAttributes {
			options = append(options, fileAttributeOptions()...)
			continue
		}
		included, err := loadOptions(filepath.Join(filepath.Dir(path), name), depth+1)
		if err != nil {
			return nil, diag.At(fields.ValuePos("include"), err)
		}
		options = append(options, included...)
	}
	return options, nil
}

func loadOptions(path string, depth int) ([]any, error) {
	if depth > maxIncludeDepth {
		return nil, errors.New("these includes go round in a circle, or too deep")
	}
	document, err := loadYAML(path)
	if err != nil {
		return nil, err
	}
	entries, ok := value.Seq(document)
	if !ok {
		return nil, diag.Errorf(diag.In(path), "an included file must hold a list of options")
	}
	return expandOptions(entries, path, depth)
}
