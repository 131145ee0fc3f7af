package ops

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// place is where a path really leads.
type place struct {
	path string
	// way holds each folder and link that was passed to get there, and the place itself.
	way []string
}

// locate resolves an absolute path as the kernel will. Unlike realPath, it fails wherever it cannot be sure.
func locate(path string, follow bool) (place, error) {
	const maxLinks = 40
	p := place{path: "/", way: []string{"/"}}
	pending, absent := strings.Split(path, "/"), false
	for links := 0; len(pending) > 0; {
		name := pending[0]
		pending = pending[1:]
		if name == ".." && absent {
			return p, syscall.ENOENT
		}
		folder := p.path
		p.path = filepath.Join(folder, name)
		p.way = append(p.way, p.path)
		info, err := os.Lstat(p.path)
		if absent = missing(err); err != nil && !absent {
			return p, err
		}
		if absent || info.Mode()&os.ModeSymlink == 0 || len(pending) == 0 && !follow {
			continue
		}
		// The links of a process under /proc do not lead where their text says.
		if links++; links > maxLinks || strings.HasPrefix(folder, "/proc/") {
			return p, syscall.ELOOP
		}
		target, err := os.Readlink(p.path)
		if err != nil {
			return p, err
		}
		if p.path = folder; filepath.IsAbs(target) {
			p.path = "/"
		}
		pending = append(strings.Split(target, "/"), pending...)
	}
	return p, nil
}

// places returns where an operation on a path may act. With a slash at its end, some system calls follow a link and
// some don't.
func (f fence) places(path string, follow bool) ([]string, error) {
	path = under(f.workingDir(), cmp.Or(path, "."))
	whole, err := locate(path, follow)
	if err != nil || follow || !strings.HasSuffix(path, "/") {
		return []string{whole.path}, err
	}
	trimmed, err := locate(strings.TrimRight(path, "/"), false)
	return []string{whole.path, trimmed.path}, err
}

// resolved returns the places of the granted paths that can be resolved.
func resolved(granted []string) []place {
	var roots []place
	for _, path := range granted {
		if root, err := locate(path, true); err == nil {
			roots = append(roots, root)
		}
	}
	return roots
}

func (p place) holds(path string) bool {
	return path == p.path || strings.HasPrefix(path, strings.TrimSuffix(p.path, "/")+"/")
}

func (p place) leadsThrough(path string) bool { return slices.Contains(p.way, path) }

// covers checks that wherever a path leads stands in a relation to one of the granted paths.
func (f fence) covers(verb string, granted []string, path string, follow bool, relation func(place, string) bool) error {
	if len(granted) == 0 {
		return nil
	}
	places, err := f.places(path, follow)
	if err != nil {
		return outside(verb, "tried to %s %q, and where that leads cannot be told: %v", verb, path, err)
	}
	roots := resolved(granted)
	for _, at := range places {
		if slices.ContainsFunc(roots, func(root place) bool { return relation(root, at) }) {
			continue
		}
		if at != path {
			return outside(verb+":"+at, "tried to %s %q, which is %q, and may %[1]s only under %[4]s", verb, path, at, strings.Join(granted, ", "))
		}
		return outside(verb+":"+at, "tried to %s %q, and may %[1]s only under %[3]s", verb, path, strings.Join(granted, ", "))
	}
	return nil
}

func (f fence) reads(path string, follow bool) error {
	return f.covers("read", f.Read, path, follow, place.holds)
}

func (f fence) writes(path string, follow bool) error {
	return f.covers("write", f.Write, path, follow, place.holds)
}

// describes also accepts the folders on the way to a granted path.
func (f fence) describes(path string, follow bool) error {
	return f.covers("read", f.Read, path, follow, func(root place, at string) bool { return root.holds(at) || root.leadsThrough(at) })
}

// reveals refuses to bring content that may not be read to where it may.
func (f fence) reveals(from, to string, follow bool) error {
	if f.reads(to, false) != nil {
		return nil
	}
	return f.reads(from, follow)
}

// plants checks a path that may become a link. On the way to a granted path, one would move the grant itself.
func (f fence) plants(path string) error {
	places, err := f.places(path, false)
	if err != nil {
		return err
	}
	programs := slices.DeleteFunc(slices.Clone(f.Execute), func(program string) bool { return !filepath.IsAbs(program) })
	for _, root := range resolved(slices.Concat(f.Read, f.Write, programs)) {
		if slices.ContainsFunc(places, root.leadsThrough) {
			return outside("", "tried to link or rename onto %q, which would change what its grant means", path)
		}
	}
	return nil
}

// matches checks a pattern as far as its first wildcard. What it matches beyond that is checked afterwards.
func (f fence) matches(dir, pattern string) error {
	pattern = under(dir, pattern)
	wild := strings.IndexAny(pattern, "*?[")
	if wild < 0 {
		return f.describes(pattern, false)
	}
	if len(f.Read) > 0 && slices.Contains(strings.Split(pattern[wild:], "/"), "..") {
		return outside("read", "tried to match %q, which climbs out of a wildcard", pattern)
	}
	return f.reads(pattern[:strings.LastIndexByte(pattern[:wild], '/')+1], true)
}
