package requirements

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/versions"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/homedir"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Collection is a collection that is asked for, or a source that may hold several.
type Collection struct {
	Kind Kind
	// Name is namespace.name. Only a server's needs one.
	Name string
	// Source is a URL or a path. For a server's collection it is the server's name or URL, or empty for any.
	Source string
	Range  versions.Range
	// Revision and Subfolder are for Git.
	Revision, Subfolder string
	// Signed says that the requirement lists signatures.
	Signed bool
	Pos    diag.Pos
}

// Key is the requirement in one line. It changes with any edit that matters.
func (c Collection) Key() string {
	source := WithoutSecrets(c.Source)
	switch c.Kind {
	case Galaxy:
		return strings.TrimSuffix(c.Name+":"+c.Range.String()+" from "+source, " from ")
	case Git:
		return strings.TrimSuffix("git+"+strings.TrimSuffix(source+"#"+c.Subfolder, "#")+","+c.Revision, ",")
	}
	return source
}

var collectionName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_]\w*\.[A-Za-z_]\w*$`) })

// IsCollectionName reports whether a text is namespace.name. Such a name is safe as a part of a path or a URL.
func IsCollectionName(text string) bool { return collectionName().MatchString(text) }

// ParseCollection reads a word of the command line: NAME, NAME:RANGE, NAME>=VERSION, a URL or a path.
func ParseCollection(text string) (Collection, error) {
	if end := strings.IndexAny(text, ":<>=!"); end > 0 && IsCollectionName(text[:end]) {
		return NewCollection(text[:end], strings.TrimPrefix(text[end:], ":"), diag.Pos{})
	}
	return NewCollection(text, "", diag.Pos{})
}

// NewCollection returns the requirement of a name, a URL or a path, as a collection's dependencies have them.
func NewCollection(name, version string, pos diag.Pos) (Collection, error) {
	return newCollection(name, "", "", version, pos)
}

var collectionKeys = []string{"name", "signatures", "source", "type", "version"}

func (r *reader) collections(list any, pos diag.Pos) {
	r.entries(list, pos, func(item any, pos diag.Pos) error {
		m, ok := item.(*value.Map)
		if !ok {
			m = value.MapOf("name", item)
		}
		for key := range m.Named() {
			if !slices.Contains(collectionKeys, key) {
				r.warn.At(m.KeyPos(key), "the key %q means nothing here; a collection has %s", key, strings.Join(collectionKeys, ", "))
			}
		}
		c, err := newCollection(Text(m, "name"), Text(m, "type"), Text(m, "source"), Text(m, "version"), pos)
		c.Signed = value.Truth(m.Value("signatures"))
		r.Collections = append(r.Collections, c)
		return err
	})
}

func newCollection(name, kind, source, version string, pos diag.Pos) (c Collection, err error) {
	c = Collection{Kind: Kind(kind), Source: cmp.Or(source, name), Pos: pos}
	if IsCollectionName(name) && (source != "" || kind == "" || c.Kind == Galaxy) {
		c.Name, c.Source = name, source
	}
	if c.Kind == "" {
		c.Kind = guessKind(c)
	}
	switch c.Kind {
	case "", Galaxy:
		if c.Name == "" {
			return c, diag.Errorf(pos, "%q is not a collection's name, a URL, an archive or a folder", WithoutSecrets(c.Source)).
				WithHint("a name is namespace.name, a version goes under the key version, and a repository starts with git+")
		}
	case Git:
		c.splitRepository(version)
		return c, nil
	case File, Folder, "subdirs":
		if c.Source = homedir.Expand(c.Source); c.Kind != File {
			c.Kind = Folder
		}
	case URL:
	default:
		return c, diag.Errorf(pos, "a collection cannot have the type %q", kind).WithHint("use galaxy, git, url, file, dir or subdirs")
	}
	if c.Source == "" && c.Kind != Galaxy {
		return c, diag.Errorf(pos, "a collection needs a name or a source")
	}
	if c.Range, err = versions.ParseRange(version); err != nil {
		return c, diag.At(pos, err)
	}
	return c, nil
}

func guessKind(c Collection) Kind {
	switch source := c.Source; {
	case c.Name != "":
		return Galaxy
	case strings.HasPrefix(source, "git+") || strings.HasPrefix(source, "git@"):
		return Git
	case strings.HasPrefix(source, "http://") || strings.HasPrefix(source, "https://"):
		return URL
	case isFolder(homedir.Expand(source)):
		return Folder
	case isFile(homedir.Expand(source)) || strings.HasSuffix(source, ".tar.gz"):
		return File
	}
	return ""
}

// splitRepository takes [git+]URL[#SUBFOLDER][,REVISION] apart.
func (c *Collection) splitRepository(version string) {
	source, revision, _ := strings.Cut(strings.TrimPrefix(c.Source, "git+"), ",")
	c.Source, c.Subfolder, _ = strings.Cut(source, "#")
	c.Subfolder = strings.Trim(c.Subfolder, "/")
	if c.Revision = cmp.Or(revision, version); c.Revision == versions.Any {
		c.Revision = ""
	}
}
