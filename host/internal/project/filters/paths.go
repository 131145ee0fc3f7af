package filters

import (
	"cmp"
	"errors"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/homedir"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/internal/python/pyre"
)

// pathFilters follow Python's os.path, which unlike Go's packages does not tidy a path unless asked to.
func (o Options) pathFilters() table {
	return table{
		"basename":       keepingMarkup(onString(func(p string) string { return p[strings.LastIndexByte(p, '/')+1:] })),
		"dirname":        keepingMarkup(onString(func(p string) string { return dirname(p, "/") })),
		"splitext":       handingBack(onString(splitExtension)),
		"normpath":       onString(normalize),
		"path_join":      handingBack(unary(pathJoin)),
		"commonpath":     unary(commonPath),
		"relpath":        define(o.relativePath, "start", "."),
		"realpath":       o.seeking(onString(o.realPath)),
		"expanduser":     handingBack(onString(homedir.Expand)),
		"expandvars":     handingBack(onString(expandVariables)),
		"fileglob":       o.seeking(define(o.fileGlob, "")),
		"win_splitdrive": onString(func(p string) value.Tuple { return value.Tuple{drive(p), p[len(drive(p)):]} }),
		"win_basename":   onString(func(p string) string { return p[max(strings.LastIndexAny(p, `\/`)+1, len(drive(p))):] }),
		"win_dirname":    onString(func(p string) string { return drive(p) + dirname(p[len(drive(p)):], `\/`) }),
	}
}

func dirname(p, separators string) string {
	head := p[:strings.LastIndexAny(p, separators)+1]
	return cmp.Or(strings.TrimRight(head, separators), head)
}

func splitExtension(p string) value.Tuple {
	name := strings.TrimLeft(p[strings.LastIndexByte(p, '/')+1:], ".")
	extension := path.Ext(name)
	return value.Tuple{strings.TrimSuffix(p, extension), extension}
}

// normalize keeps exactly two leading slashes, to which POSIX allows a meaning of their own.
func normalize(p string) string {
	if strings.HasPrefix(p, "//") && !strings.HasPrefix(p, "///") {
		return "/" + path.Clean(p)
	}
	return path.Clean(p)
}

func joinPath(base, next string) string {
	switch {
	case path.IsAbs(next):
		return next
	case base == "" || strings.HasSuffix(base, "/"):
		return base + next
	}
	return base + "/" + next
}

func pathList(v any) ([]string, error) {
	items, ok := sequence(v)
	if !ok {
		return nil, wrongType("its input", "a list of paths", v)
	}
	if len(items) == 0 {
		return nil, errors.New("the list of paths is empty")
	}
	paths := make([]string, len(items))
	for i, item := range items {
		if paths[i], ok = value.AsString(item); !ok {
			return nil, wrongType("each path", "a string", item)
		}
	}
	return paths, nil
}

func pathJoin(v any) (any, error) {
	joined, ok := v.(string)
	if ok {
		return joined, nil
	}
	paths, err := pathList(v)
	if items, _ := sequence(v); err == nil && len(items) == 1 {
		return items[0], nil // with its mark
	}
	for _, next := range paths {
		joined = joinPath(joined, next)
	}
	return joined, err
}

func commonPath(v any) (string, error) {
	paths, err := pathList(v)
	if err != nil {
		return "", err
	}
	shared := components(paths[0])
	for _, p := range paths {
		if path.IsAbs(p) != path.IsAbs(paths[0]) {
			return "", errors.New("the paths must be all absolute or all relative")
		}
		parts, n := components(p), 0
		for n < min(len(parts), len(shared)) && parts[n] == shared[n] {
			n++
		}
		shared = shared[:n]
	}
	if path.IsAbs(paths[0]) {
		return "/" + strings.Join(shared, "/"), nil
	}
	return strings.Join(shared, "/"), nil
}

func components(p string) []string {
	return slices.DeleteFunc(strings.Split(p, "/"), func(part string) bool { return part == "" || part == "." })
}

// absolute puts the folder before a relative path, and leaves the rest as it is.
func (o Options) absolute(p string) string {
	dir, _ := filepath.Abs(o.Dir)
	return joinPath(dir, p)
}

func (o Options) relativePath(a *args) (any, error) {
	if a.str(0) == "" {
		return nil, errors.New("the path is empty")
	}
	return filepath.Rel(o.absolute(a.optionalText(1)), o.absolute(a.str(0)))
}

// realPath resolves links as far as the path exists.
func (o Options) realPath(p string) string {
	const mostLinks = 255
	resolved, pending := "/", components(o.absolute(p))
	for links := 0; len(pending) > 0; {
		next := path.Join(resolved, pending[0])
		pending = pending[1:]
		target, err := os.Readlink(next)
		if err != nil || links == mostLinks {
			resolved = next
			continue
		}
		if links++; path.IsAbs(target) {
			resolved = "/"
		}
		pending = append(components(target), pending...)
	}
	return resolved
}

var environmentVariable = regexp.MustCompile(`\$(\w+|\{[^}]*\})`)

func expandVariables(p string) string {
	return environmentVariable.ReplaceAllStringFunc(p, func(reference string) string {
		if text, ok := os.LookupEnv(strings.Trim(reference, "${}")); ok {
			return text
		}
		return reference
	})
}

// fileGlob lists the files that match, in the order of their names. A wildcard does not match a leading dot.
func (o Options) fileGlob(a *args) (any, error) {
	found := []string{""}
	for _, part := range strings.SplitAfter(a.str(0), "/") {
		name := strings.TrimSuffix(part, "/")
		var next []string
		for _, dir := range found {
			if !strings.ContainsAny(name, "*?[") {
				next = append(next, dir+part)
				continue
			}
			jinja.NoteSought(a.Runtime, o.absolute(dir), name)
			entries, _ := os.ReadDir(o.absolute(dir))
			for _, entry := range entries {
				if pyre.Fnmatch(entry.Name(), name) && (entry.Name()[0] != '.' || name[0] == '.') {
					next = append(next, dir+entry.Name()+part[len(name):])
				}
			}
		}
		found = next
	}
	return value.ListOf(slices.DeleteFunc(found, func(p string) bool { return !o.isFile(p) })), nil
}

// drive returns the start of a Windows path that names a drive or a share.
func drive(p string) string {
	const longShare = `\\?\UNC\`
	uniform := strings.ReplaceAll(p, "/", `\`)
	if !strings.HasPrefix(uniform, `\\`) {
		if len(p) >= 2 && p[1] == ':' && uniform[0] != '\\' {
			return p[:2]
		}
		return ""
	}
	start := len(`\\`)
	if len(p) >= len(longShare) && strings.EqualFold(uniform[:len(longShare)], longShare) {
		start = len(longShare)
	}
	if parts := strings.SplitN(uniform[start:], `\`, 3); len(parts) == 3 {
		return p[:len(p)-len(parts[2])-1]
	}
	return p
}
