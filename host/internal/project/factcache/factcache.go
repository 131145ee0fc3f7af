// Package factcache keeps hosts' facts between runs, in the files of Ansible's jsonfile cache, so that each engine
// reads what the other wrote.
//
// The file PREFIXs1_HOST holds {"__payload__": TEXT}, where TEXT is the facts as JSON; s1 is the format's version.
// A file PREFIXHOST with the facts themselves, as Ansible wrote it before 2.19, is read too.
package factcache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/atomicfile"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

const (
	version    = "s1_"
	payloadKey = "__payload__"
	typeKey    = "__ansible_type"
)

// Store is a fact cache that a plugin keeps. Its methods are those of Cache, and must be safe for concurrent use.
type Store interface {
	Load(host string) (*value.Map, error)
	Save(host string, facts *value.Map) error
	Delete(host string) error
}

// Attach gives a cache that is not built in the plugin's store.
func (c *Cache) Attach(store Store) { c.store = store }

// IsBuiltin reports whether the settings ask for a cache that needs no plugin.
func IsBuiltin(c *config.Config) bool {
	name := fqcn.Short(config.CachePlugin.Get(c))
	return name == "memory" || name == "jsonfile"
}

// Cache is a folder of facts, or a plugin's store. A nil *Cache keeps nothing.
type Cache struct {
	store       Store
	dir, prefix string
	// life is how long a file counts. Zero is for ever.
	life time.Duration
	// readOnly makes Save and Delete do nothing.
	readOnly bool
}

// Open returns the cache that the settings ask for, or nil for the memory cache. One that is not built in keeps
// nothing until Attach.
func Open(c *config.Config) (*Cache, error) { return open(c, false) }

// OpenReadOnly is Open for a command that must change nothing.
func OpenReadOnly(c *config.Config) (*Cache, error) { return open(c, true) }

func open(c *config.Config, readOnly bool) (*Cache, error) {
	if !IsBuiltin(c) {
		return &Cache{readOnly: readOnly}, nil
	}
	if fqcn.Short(config.CachePlugin.Get(c)) == "memory" {
		return nil, nil
	}
	cache := &Cache{
		dir: config.CachePluginConnection.Get(c), prefix: config.CachePluginPrefix.Get(c),
		life: time.Duration(config.CachePluginTimeout.Get(c)) * time.Second, readOnly: readOnly,
	}
	if cache.dir == "" {
		return nil, errors.New("the jsonfile fact cache needs a folder; set fact_caching_connection")
	}
	if readOnly {
		return cache, nil
	}
	if err := os.MkdirAll(cache.dir, 0o755); err != nil {
		return nil, fmt.Errorf("the fact cache's folder: %w", err)
	}
	return cache, nil
}

func (c *Cache) keepsNothing() bool { return c == nil || c.store == nil && c.dir == "" }

// path keeps a host's name from leading out of the folder.
func (c *Cache) path(format, host string) string {
	return filepath.Join(c.dir, c.prefix+format+strings.NewReplacer("/", "%2F", "\x00", "%00").Replace(host))
}

// Load returns a host's facts, or nil if there are none or they have expired.
func (c *Cache) Load(host string) (*value.Map, error) {
	if c.keepsNothing() {
		return nil, nil
	}
	if c.store != nil {
		return c.store.Load(host)
	}
	for _, format := range []string{version, ""} {
		path := c.path(format, host)
		info, err := os.Stat(path)
		if err != nil || info.IsDir() {
			continue
		}
		if c.life > 0 && time.Since(info.ModTime()) > c.life {
			return nil, nil
		}
		facts, err := read(path)
		if err != nil {
			return nil, fmt.Errorf("the cached facts in %s cannot be read: %w", path, err)
		}
		return facts, nil
	}
	return nil, nil
}

func read(path string) (*value.Map, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	v, err := value.ParseJSON(data)
	outer, _ := v.(*value.Map)
	if payload, ok := outer.Value(payloadKey).(string); ok {
		v, err = value.ParseJSONString(payload)
	}
	facts, ok := untag(v).(*value.Map)
	if err == nil && !ok {
		err = errors.New("they are not a mapping")
	}
	return facts, err
}

// untag drops the wrappers in which Ansible records where a value came from. Nothing cached is ever a template.
func untag(v any) any {
	switch v := v.(type) {
	case *value.List:
		for i, item := range v.Items {
			v.Items[i] = untag(item)
		}
	case *value.Map:
		if v.Has(typeKey) && v.Has("value") {
			return untag(v.Value("value"))
		}
		for key, item := range v.All() {
			v.Set(key, untag(item))
		}
	}
	return v
}

// Save replaces a host's facts, atomically.
func (c *Cache) Save(host string, facts *value.Map) error {
	if c.keepsNothing() || c.readOnly {
		return nil
	}
	if c.store != nil {
		return c.store.Save(host, facts)
	}
	payload, err := value.AppendJSON(nil, facts, value.JSONOptions{ASCII: true})
	if err != nil {
		return err
	}
	data, err := value.AppendJSON(nil, value.MapOf(payloadKey, string(payload)), value.JSONOptions{})
	if err != nil {
		return err
	}
	return atomicfile.Write(c.path(version, host), data, 0o644)
}

// Delete forgets a host's facts.
func (c *Cache) Delete(host string) error {
	if c.keepsNothing() || c.readOnly {
		return nil
	}
	if c.store != nil {
		return c.store.Delete(host)
	}
	for _, format := range []string{version, ""} {
		if err := os.Remove(c.path(format, host)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
