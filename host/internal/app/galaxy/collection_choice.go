package galaxy

import (
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/artifact"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/layout"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/lock"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/requirements"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/resolver"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/server"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/versions"
	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// keySeparator joins the keys of several requirements on one collection.
const keySeparator = " and "

// candidate is one version of a collection.
type candidate struct {
	pin lock.Pin
	// locked says that pin is from the lock file. Otherwise it is completed as more becomes known.
	locked bool
	// adopted says that it was chosen because it is installed.
	adopted bool
	// source is the requirement that it comes from, unless it is a server's.
	source requirements.Collection

	release *server.Release
	// Once it has been fetched, it has an archive or a build.
	file     string
	build    *artifact.Build
	manifest artifact.Manifest
}

func (c *candidate) Version() string { return c.pin.Version }

func (c *candidate) String() string { return c.pin.Name + ":" + c.pin.Version }

type need = resolver.Need[*candidate]

// catalog tells the resolver which collections there are.
type catalog struct {
	*job
	// asked has the user's own requirements on servers' collections, by name, and direct those of any kind.
	asked  map[string][]requirements.Collection
	direct map[string]diag.Pos

	versions memo[[]string]
	releases memo[*server.Release]
	sources  memo[[]*candidate]
}

// memo computes each key's value once, and is safe for concurrent use.
type memo[T any] struct{ entries sync.Map }

func (m *memo[T]) get(key string, compute func() (T, error)) (T, error) {
	entry, _ := m.entries.LoadOrStore(key, sync.OnceValues(compute))
	return entry.(func() (T, error))()
}

// resolve returns the collections that are needed, by name.
func (j *job) resolve() (*catalog, []*candidate, error) {
	c := &catalog{job: j, asked: map[string][]requirements.Collection{}, direct: map[string]diag.Pos{}}
	for _, wanted := range j.Collections {
		if wanted.Kind == requirements.Galaxy {
			c.asked[wanted.Name] = append(c.asked[wanted.Name], wanted)
		}
	}
	groups := make([][]need, len(j.Collections))
	err := j.each(len(groups), func(i int) (err error) {
		if groups[i], err = c.needsFor(j.Collections[i], ""); err == nil && groups[i][0].Only == nil {
			c.prefetch(groups[i][0])
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	// What is resolved afresh chooses first, and what is locked gives way only where it must.
	var fresh, pinned []need
	for _, n := range slices.Concat(groups...) {
		if c.direct[n.Name] = n.Pos; c.pinOf(n.Name) == nil {
			fresh = append(fresh, n)
		} else {
			pinned = append(pinned, n)
		}
	}
	chosen, err := resolver.Resolve(c, slices.Concat(fresh, pinned))
	if err != nil {
		return nil, nil, err
	}
	return c, slices.SortedFunc(maps.Values(chosen), func(a, b *candidate) int { return strings.Compare(a.pin.Name, b.pin.Name) }), nil
}

// prefetch asks for what the resolver is most likely to want, so that its requests go side by side. The resolver
// meets any error again.
func (c *catalog) prefetch(n need) {
	for first, err := range c.Candidates(n.Name, []need{n}) {
		if err == nil && !n.Range.Allows(first.Version()) {
			continue
		}
		if err == nil && !first.locked && !first.adopted {
			_ = c.describe(first)
		}
		return
	}
}

func (c *catalog) needsFor(wanted requirements.Collection, by string) ([]need, error) {
	if wanted.Kind == requirements.Galaxy {
		return []need{{Name: wanted.Name, Range: wanted.Range, By: by, Pos: wanted.Pos}}, nil
	}
	found, err := c.fromSource(wanted)
	if err != nil {
		return nil, about(requirements.WithoutSecrets(wanted.Source), wanted.Pos, err)
	}
	var needs []need
	for _, one := range found {
		needs = append(needs, need{Name: one.pin.Name, Range: wanted.Range, Only: []*candidate{one}, By: by, Pos: wanted.Pos})
	}
	return needs, nil
}

func (c *catalog) keyOf(name string) string {
	var keys []string
	for _, wanted := range c.asked[name] {
		keys = append(keys, wanted.Key())
	}
	return strings.Join(keys, keySeparator)
}

// pinOf returns the pin of a server's collection, unless its requirement has been edited or it is to move on.
func (c *catalog) pinOf(name string) *lock.Pin {
	pin, key := lock.Find(c.old.Collections, name), c.keyOf(name)
	if pin == nil || pin.Kind != requirements.Galaxy || c.moves(name) || key != "" && pin.Requirement != "" && key != pin.Requirement {
		return nil
	}
	return pin
}

// Candidates gives what is locked, or else what is installed, and then what the servers have, the newest first.
func (c *catalog) Candidates(name string, needs []need) iter.Seq2[*candidate, error] {
	return func(yield func(*candidate, error) bool) {
		base := lock.Pin{Name: name, Kind: requirements.Galaxy, Requirement: c.keyOf(name)}
		first := c.preferred(base)
		if first != nil && !yield(first, nil) {
			return
		}
		all, err := c.versionsOf(name)
		if err != nil && !errors.Is(err, server.ErrNotFound) {
			yield(nil, about(name, needs[0].Pos, err))
			return
		}
		prereleases := c.Prereleases || slices.ContainsFunc(needs, func(n need) bool { return n.Range.IsExact() })
		for _, version := range slices.Backward(all) {
			if first != nil && version == first.Version() || versions.IsPrerelease(version) && !prereleases {
				continue
			}
			if base.Version = version; !yield(&candidate{pin: base}, nil) {
				return
			}
		}
	}
}

func (c *catalog) preferred(base lock.Pin) *candidate {
	if pin := c.pinOf(base.Name); pin != nil {
		first := &candidate{pin: *pin, locked: true}
		first.pin.Requirement = base.Requirement
		return first
	}
	installed := c.installed(base.Name)
	afresh := c.moves(base.Name) || c.ForceWithDeps || c.Force && base.Requirement != "" || lock.Find(c.old.Collections, base.Name) != nil
	if installed == nil || afresh && !c.Offline {
		return nil
	}
	base.Version, base.Dependencies = installed.Version, installed.Dependencies
	return &candidate{pin: base, adopted: true}
}

// installed returns the copy in the folder that is being filled, or else the one that playbooks find.
func (j *job) installed(name string) *layout.Collection {
	if j.CollectionsDir == "" {
		return nil
	}
	for _, root := range append([]string{j.CollectionsDir}, j.Elsewhere...) {
		if found := layout.ReadCollection(root, name); found != nil {
			return found
		}
	}
	return nil
}

// serversFor returns the servers to ask. known is the URL of the one that had the collection before, if any.
func (c *catalog) serversFor(name, known string) ([]*server.Server, error) {
	if c.Offline {
		return nil, errOffline
	}
	for _, wanted := range c.asked[name] {
		if wanted.Source != "" {
			s, err := c.Servers.For(wanted.Source)
			return []*server.Server{s}, err
		}
	}
	if known != "" {
		return c.Servers.ForLocked(known)
	}
	return c.Servers.Servers, nil
}

var errOffline = errors.New("it is not installed in a version that will do, and --offline forbids asking a server")

// versionsOf returns what all the servers have, in rising order.
func (c *catalog) versionsOf(name string) ([]string, error) {
	return c.versions.get(name, func() (all []string, err error) {
		servers, err := c.serversFor(name, "")
		if err != nil {
			return nil, err
		}
		var failures serverFailures
		for _, s := range servers {
			some, err := s.Versions(c.ctx, name)
			all = append(all, some...)
			failures.add(s, err)
		}
		if len(all) == 0 {
			return nil, failures.err()
		}
		failures.warn(c.Warn)
		all = slices.DeleteFunc(all, func(version string) bool { return !versions.Valid(version) })
		slices.SortStableFunc(all, versions.Compare)
		return slices.Compact(all), nil
	})
}

// describe asks a server about a candidate.
func (c *catalog) describe(one *candidate) (err error) {
	one.release, err = c.releases.get(one.String(), func() (*server.Release, error) {
		servers, err := c.serversFor(one.pin.Name, one.pin.Server)
		if err != nil {
			return nil, err
		}
		return askServers(c.job, servers, func(s *server.Server) (*server.Release, error) {
			return s.Release(c.ctx, one.pin.Name, one.pin.Version)
		})
	})
	return err
}

// Needs returns a candidate's dependencies.
func (c *catalog) Needs(one *candidate) (needs []need, err error) {
	if c.NoDeps {
		return nil, nil
	}
	dependencies := one.pin.Dependencies
	if one.pin.Kind == requirements.Galaxy && !one.locked && !one.adopted {
		if err := c.describe(one); err != nil {
			return nil, about(one.String(), diag.Pos{}, err)
		}
		dependencies = one.release.Metadata.Dependencies
	}
	for _, name := range slices.Sorted(maps.Keys(dependencies)) {
		wanted, err := requirements.NewCollection(name, dependencies[name], diag.Pos{})
		if err != nil {
			return nil, about("a dependency of "+one.String(), diag.Pos{}, err)
		}
		more, err := c.needsFor(wanted, one.pin.Name)
		if err != nil {
			return nil, err
		}
		needs = append(needs, more...)
	}
	return needs, nil
}

// Offered is the hint of a conflict. It makes no request.
func (c *catalog) Offered(name string) string {
	if _, asked := c.versions.entries.Load(name); !asked {
		return ""
	}
	all, err := c.versionsOf(name)
	if err != nil {
		return name + " was " + err.Error()
	}
	if slices.ContainsFunc(all, versions.IsPrerelease) && !c.Prereleases {
		return offered(all) + "; a pre-release needs --pre, or its exact version"
	}
	return offered(all)
}
