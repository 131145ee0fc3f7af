package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/internal/python/pyre"
)

// tarOptions is what extra_opts asks of tar, as far as the module understands it.
type tarOptions struct {
	strip                          int
	exclude                        []string
	noSameOwner, noSamePermissions bool
	// understood says that the fields above tell all. confined says that tar writes only what it lists.
	understood, confined bool
}

var (
	// idleOptions change nothing that is written, since tar finds the compression by itself.
	idleOptions = strings.Fields("-z -j -J --gzip --gunzip --bzip2 --xz --zstd --show-stored-names --show-transformed-names -v --verbose")
	// confinedOptions choose members, rename them or decide their attributes. valueOptions do so with a value.
	confinedOptions = strings.Fields("-p -m -k --touch --same-owner --same-permissions --preserve-permissions --numeric-owner " +
		"--wildcards --no-wildcards --wildcards-match-slash --no-wildcards-match-slash --anchored --no-anchored --exclude-vcs " +
		"--no-overwrite-dir --keep-old-files --skip-old-files --keep-newer-files --keep-directory-symlink --xattrs --acls --selinux")
	valueOptions = strings.Fields("--strip --strip-components --exclude --transform --xform --owner --group --mode --warning --xattrs-include")
)

func parseTarOptions(words []string) tarOptions {
	o := tarOptions{understood: true, confined: true}
	for len(words) > 0 {
		name, value, joined := strings.Cut(words[0], "=")
		words = words[1:]
		takesValue := slices.Contains(valueOptions, name)
		if takesValue && !joined && len(words) > 0 {
			value, words = words[0], words[1:]
		}
		switch {
		case name == "--strip" || name == "--strip-components":
			count, err := strconv.Atoi(value)
			o.strip, o.understood = count, o.understood && err == nil && count >= 0
		case name == "--exclude":
			o.exclude = append(o.exclude, value)
		case name == "--no-same-owner":
			o.noSameOwner = true
		case name == "--no-same-permissions":
			o.noSamePermissions = true
		case slices.Contains(idleOptions, name):
		case takesValue || slices.Contains(confinedOptions, name) || !strings.HasPrefix(name, "-"):
			o.understood = false
		default:
			o.understood, o.confined = false, false
		}
	}
	return o
}

// isPlainPattern reports whether a pattern means to tar what it does to Python.
func isPlainPattern(pattern string) bool {
	return pattern != "" && !strings.HasSuffix(pattern, "/") && !strings.ContainsAny(pattern, `\^:`)
}

// excludes matches as tar does for --exclude: against each run of whole parts of the name.
func excludes(pattern, name string) bool {
	parts := strings.Split(strings.TrimRight(name, "/"), "/")
	for first := range parts {
		for last := first; last < len(parts); last++ {
			if pyre.Fnmatch(strings.Join(parts[first:last+1], "/"), pattern) {
				return true
			}
		}
	}
	return false
}

// includes matches as tar does for a member on its command line: that name, and all under it.
func includes(wanted, name string) bool {
	return strings.HasPrefix(name+"/", strings.TrimRight(wanted, "/")+"/")
}

// stripped returns a name without its first parts, which may leave nothing.
func (o tarOptions) stripped(name string) string {
	name = strings.TrimLeft(name, "/")
	for range o.strip {
		_, name, _ = strings.Cut(name, "/")
		name = strings.TrimLeft(name, "/")
		if name == "" {
			break
		}
	}
	return name
}
