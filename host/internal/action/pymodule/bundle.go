package pymodule

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/ansiblecore"
	"github.com/playwarden/playwarden/host/internal/project/collection"
)

const (
	collectionsPackage = "ansible_collections"
	coreUtils          = "ansible.module_utils"
	// profilesPackage holds modules that ansible-core, from 2.19 on, imports by computed names.
	profilesPackage = coreUtils + "._internal._json._profiles"
)

// bundle is a Python module with all that it imports from ansible and ansible_collections.
type bundle struct {
	// manifest lists each file's path, hash and size, as JSON. The bundle's own hash is that of the list.
	manifest json.RawMessage
	hash     string
	byHash   map[string]*source
	// version is that of the ansible-core that it was made from.
	version string
	// kind is equal for bundles that can share a warm interpreter, and preload names what that may import for this one.
	kind    string
	preload []string
}

// bundleKey holds how many folders of module_utils there were, since a role that is included may bring another.
type bundleKey struct {
	module  *Module
	folders int
}

// unit is a Python module or package.
type unit struct {
	*source
	isPackage bool
	// dir is the folder of a package that has one.
	dir string
}

var emptyPackage = unit{source: newSource(nil), isPackage: true}

// bundler follows imports. One that leads nowhere is left for Python to report, as it may be optional.
type bundler struct {
	*Library
	core *ansiblecore.Installation
	// utils holds the folders that ansible.module_utils is taken from, in order.
	utils []string
	units map[string]unit
	err   error
}

func (l *Library) bundle(m *Module) (*bundle, error) {
	core, err := l.Core()
	if err != nil {
		return nil, err
	}
	utils := append(l.folders("module_utils", config.ModuleUtilsPath), filepath.Join(core.Dir, "module_utils"))
	return l.bundles.get(bundleKey{m, len(utils)}, func() (*bundle, error) {
		b := &bundler{Library: l, core: core, utils: utils, units: map[string]unit{
			"ansible": {source: newSource(fmt.Appendf(nil, "__version__ = %q\n", core.Version)), isPackage: true},
			coreUtils: emptyPackage,
		}}
		b.need(coreUtils+".basic", true)
		common := maps.Clone(b.units)
		b.add(m.pythonName, unit{source: m.source})
		made, err := b.finish()
		made.kind, made.preload = warmth(common, b.units)
		return made, err
	})
}

func (b *bundler) finish() (*bundle, error) {
	made := &bundle{byHash: map[string]*source{}, version: b.core.Version}
	var files [][]any
	for _, name := range slices.Sorted(maps.Keys(b.units)) {
		u, path := b.units[name], strings.ReplaceAll(name, ".", "/")
		if u.isPackage {
			path += "/__init__"
		}
		files = append(files, []any{path + ".py", u.hash(), len(u.data)})
		made.byHash[u.hash()] = u.source
	}
	manifest, err := json.Marshal(files)
	made.manifest, made.hash = manifest, hashOf(manifest)
	return made, errors.Join(b.err, err)
}

// need adds the unit with a dotted name, if there is one. Unless isModule is set, the name may be an attribute's.
func (b *bundler) need(name string, isModule bool) {
	if _, known := b.units[name]; known {
		return
	}
	if u, found := b.locate(name, isModule); found {
		b.add(name, u)
	} else if parent := parentOf(name); isModule && parent != "" {
		// A module such as six makes up the modules under it.
		b.need(parent, true)
	}
}

// add adds a unit, the packages above it, and what it imports.
func (b *bundler) add(name string, u unit) {
	b.units[name] = u
	if parent := parentOf(name); parent != "" {
		b.need(parent, false)
		if _, known := b.units[parent]; !known {
			b.add(parent, emptyPackage)
		}
	}
	for _, statement := range u.imports() {
		module := absolute(statement, name, u.isPackage)
		b.need(module, true)
		// A folder without __init__.py is a package all the same.
		if outer, known := b.units[module]; !known || outer.isPackage {
			for _, inner := range statement.names {
				b.need(module+"."+inner, false)
			}
		}
	}
	if name == profilesPackage {
		for file := range b.listing(u.dir) {
			b.need(name+"."+strings.TrimSuffix(file, ".py"), false)
		}
	}
}

// absolute returns the full name of the module that a statement in a unit imports from.
func absolute(statement importStatement, name string, isPackage bool) string {
	if statement.dots == 0 {
		return statement.module
	}
	if isPackage {
		name += ".__init__"
	}
	for range statement.dots {
		name = parentOf(name)
	}
	return strings.Trim(name+"."+statement.module, ".")
}

func parentOf(name string) string { return name[:max(0, strings.LastIndexByte(name, '.'))] }

func (b *bundler) locate(name string, isModule bool) (unit, bool) {
	if rest, ok := strings.CutPrefix(name, coreUtils+"."); ok {
		return b.locateInCore(rest, isModule)
	}
	parts := strings.SplitN(name, ".", 6)
	if len(parts) < 5 || parts[0] != collectionsPackage || parts[3] != "plugins" || parts[4] != "module_utils" {
		return unit{}, false
	}
	c := b.Collections.Find(parts[1] + "." + parts[2])
	if c == nil {
		return unit{}, false
	}
	rest := strings.Join(parts[5:], "")
	if u, found := b.redirect(c, rest); found {
		return u, true
	}
	return b.open(c.Path(rest, "plugins", "module_utils"))
}

func (b *bundler) locateInCore(name string, isModule bool) (unit, bool) {
	for _, dir := range b.utils {
		if u, found := b.open(filepath.Join(dir, strings.ReplaceAll(name, ".", "/"))); found {
			return u, true
		}
	}
	// The routing data is large, so it is read only for a name that has to be a module.
	if !isModule && strings.Contains(name, ".") || strings.HasPrefix(name, "six.") {
		return unit{}, false
	}
	return b.redirect(b.Collections.Builtin(), name)
}

// redirect returns a unit that stands in for module_utils that have moved.
func (b *bundler) redirect(c *collection.Collection, name string) (unit, bool) {
	route, err := c.Route("module_utils", name)
	b.err = errors.Join(b.err, err)
	target := route.Redirect
	owner, rest, ok := fqcn.Split(target)
	switch {
	case !ok:
		return unit{}, false
	case owner == fqcn.Builtin:
		target = coreUtils + "." + rest
	case !strings.HasPrefix(target, collectionsPackage+"."):
		target = collectionsPackage + "." + owner + ".plugins.module_utils." + rest
	}
	text := fmt.Appendf(nil, "import sys\nimport %s as moved\nsys.modules[__name__] = moved\n", target)
	return unit{source: newSource(text), isPackage: true}, true
}

// open reads the package or the module at a path without its ending.
func (b *bundler) open(base string) (unit, bool) {
	u, file := unit{isPackage: true, dir: base}, filepath.Join(base, "__init__.py")
	if !IsFile(file) {
		if u, file = (unit{}), base+".py"; !IsFile(file) {
			return u, false
		}
	}
	var err error
	u.source, err = b.sources.get(file, func() (*source, error) {
		data, err := os.ReadFile(file)
		return newSource(data), err
	})
	b.err = errors.Join(b.err, err)
	return u, true
}
