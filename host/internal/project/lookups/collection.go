package lookups

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/collection"
)

// collectionVersion tells what is installed. That a collection's modules are built in gives it no version.
func collectionVersion(c *call) ([]any, error) {
	var notFound any
	if given := c.options.Value("result_not_found"); given != nil {
		notFound = value.Str(given)
	}
	return c.eachText(func(name string) ([]any, error) {
		if valid, _ := regexp.MatchString(`^\w+\.\w+$`, name); !valid {
			return nil, fmt.Errorf("%q is not a collection's name, such as community.general", name)
		}
		if name == fqcn.Builtin {
			return []any{c.text("result_no_version", "*")}, nil
		}
		var installed *collection.Collection
		if c.Collections != nil {
			installed = c.Collections.Find(name)
		}
		if installed == nil {
			return []any{notFound}, nil
		}
		version, err := c.versionIn(installed.Dir)
		if version == nil {
			version = c.text("result_no_version", "*")
		}
		return []any{version}, err
	})
}

// versionIn reads the manifest that a built collection has, or else the galaxy.yml of a checkout.
func (c *call) versionIn(dir string) (any, error) {
	path := filepath.Join(dir, "MANIFEST.json")
	if data, err := os.ReadFile(path); err == nil {
		var manifest struct {
			Info struct{ Version any } `json:"collection_info"`
		}
		if err := json.Unmarshal(data, &manifest); err != nil {
			return nil, fmt.Errorf("%s cannot be read: %w", path, err)
		}
		return manifest.Info.Version, nil
	}
	path = filepath.Join(dir, "galaxy.yml")
	if _, err := os.Stat(path); os.IsNotExist(err) {
		return nil, nil
	}
	galaxy, err := c.Loader.LoadVars(path)
	if err != nil || value.IsRaw(galaxy.Value("version")) {
		return nil, err
	}
	return galaxy.Value("version"), nil
}
