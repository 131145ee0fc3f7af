package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/pyre"
	"github.com/playwarden/playwarden/plugins/modules/shared/filewrite"
)

// sources is what the module archive packs.
type sources struct {
	// expanded and excluded are path and exclude_path with their patterns matched, and paths is the one without the other.
	expanded, excluded, paths []string
	// found describes those of paths that exist, following links, and missing names the others.
	found   []*abi.File
	missing []string
	// root is the folder that the names in the archive start from, with a slash at its end.
	root string
	// several is false for one plain file, which is only compressed.
	several bool

	// items are the members. A folder that path names is none, as in Ansible.
	items []abi.File
}

func (p *packing) findSources() (err error) {
	p.expanded, err = p.expand(p.Paths)
	if err != nil {
		return err
	}
	p.excluded, err = p.expand(p.ExcludePaths)
	if err != nil {
		return err
	}
	p.paths = slices.Compact(slices.Sorted(slices.Values(p.expanded)))
	excluded := slices.Sorted(slices.Values(p.excluded))
	p.paths = slices.DeleteFunc(p.paths, func(path string) bool {
		_, found := slices.BinarySearch(excluded, path)
		return found
	})
	if len(p.paths) == 0 {
		return errors.New("no source paths were found: path matches nothing, or only what exclude_path names")
	}
	p.root, p.missing = commonFolder(p.paths), []string{}
	b := p.call.Batch()
	var own, followed []*abi.Reply
	for _, path := range p.paths {
		own = append(own, b.Add(abi.Op{Stat: &abi.Stat{Path: path}}))
		followed = append(followed, b.Try(abi.Op{Stat: &abi.Stat{Path: path, Follow: true, Resolve: true}}))
	}
	if err := b.Send(); err != nil {
		return err
	}
	for i, path := range p.paths {
		file := own[i].File
		if followed[i].File != nil && followed[i].File.Type != abi.Absent {
			file = followed[i].File
		}
		if file.Type == abi.Absent {
			p.missing = append(p.missing, path)
			continue
		}
		file.Path = path
		p.found, p.several = append(p.found, file), p.several || file.Type == abi.Directory
	}
	p.several = p.several || p.ForceArchive || len(p.paths) > 1 || slices.ContainsFunc(p.Paths, isGlob)
	return nil
}

func isGlob(path string) bool { return strings.ContainsAny(path, "*?") }

func (p *packing) expand(paths []string) ([]string, error) {
	expanded := []string{}
	for _, path := range paths {
		if !isGlob(path) {
			expanded = append(expanded, path)
			continue
		}
		reply, err := p.call.Do(abi.Op{Glob: &abi.Glob{Pattern: path}})
		if err != nil {
			return nil, err
		}
		expanded = append(expanded, reply.Paths...)
	}
	return expanded, nil
}

// commonFolder returns the deepest folder that holds all paths. One that ends in a slash counts as holding itself.
// For relative paths with none in common it is "/", as in Ansible.
func commonFolder(paths []string) string {
	common := paths[0]
	for _, path := range paths {
		for !strings.HasPrefix(path, common) {
			common = common[:len(common)-1]
		}
	}
	return common[:max(strings.LastIndexByte(common, '/'), 0)] + "/"
}

// name returns what a path is called in the archive.
func (s *sources) name(path string) string { return strings.TrimPrefix(path, s.root) }

// listItems finds the members. A pattern leaves out only what it matches, and not what a matched folder holds.
func (p *packing) listItems() error {
	var all []abi.File
	for _, file := range p.found {
		if file.Type != abi.Directory {
			all = append(all, *file)
			continue
		}
		reply, err := p.call.Do(abi.Op{Walk: &abi.Walk{Path: file.Real}})
		if err != nil {
			return err
		}
		for _, inner := range reply.Files {
			if inner.Error != "" {
				return fmt.Errorf("%s cannot be listed: %s", inner.Path, inner.Error)
			}
			inner.Real = inner.Path
			inner.Path = filewrite.Join(file.Path, strings.TrimPrefix(inner.Path, strings.TrimSuffix(file.Real, "/")+"/"))
			all = append(all, inner)
		}
	}
	seen := map[string]bool{}
	for _, item := range all {
		if item.Real != p.old.Real && item.Type != abi.Socket && !seen[item.Path] && (p.onlyCompresses() || !p.isExcluded(item.Path)) {
			p.items, seen[item.Path] = append(p.items, item), true
		}
	}
	return nil
}

// isExcluded matches as Ansible does: a tar file's members by their names in it, and a zip file's by their paths.
func (p *packing) isExcluded(path string) bool {
	if p.Format != "zip" {
		path = p.name(path)
	}
	return slices.ContainsFunc(p.Patterns, func(pattern string) bool { return pyre.Fnmatch(path, pattern) })
}

// checkRemoval refuses a task that would destroy what it is to keep.
func (p *packing) checkRemoval() error {
	for _, file := range p.found {
		if !p.several && file.Real == p.old.Real {
			return fmt.Errorf("%s cannot be packed into itself", p.Dest)
		}
		if p.Remove && file.Type == abi.Directory && strings.HasPrefix(p.old.Real, strings.TrimSuffix(file.Real, "/")+"/") {
			return fmt.Errorf("with remove, dest cannot lie in %s, which is to be removed", file.Path)
		}
	}
	return nil
}

// removeItems removes only what the archive holds, so a folder with anything else in it stays.
func (p *packing) removeItems() error {
	b := p.call.Batch()
	var folders []string
	for _, file := range p.found {
		if file.Type == abi.Directory {
			folders = append(folders, file.Path)
		}
	}
	for _, item := range p.items {
		if item.Type == abi.Directory {
			folders = append(folders, item.Path)
		} else {
			b.Add(abi.Op{Remove: &abi.Remove{Path: item.Path}})
		}
	}
	slices.Sort(folders)
	for _, folder := range slices.Backward(folders) {
		b.Try(abi.Op{Remove: &abi.Remove{Path: folder}})
	}
	return b.Send()
}
