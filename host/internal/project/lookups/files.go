package lookups

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/internal/python/charset"
	"github.com/playwarden/playwarden/internal/python/pyre"
	"github.com/playwarden/playwarden/internal/python/pystr"
)

const filesFolder = "files"

// read returns the path and the content of a file on the search path, decrypted if it is a vault.
func (c *call) read(name string) (path string, data []byte, err error) {
	if path, err = c.find(filesFolder, name); err != nil {
		return "", nil, err
	}
	c.t.NoteRead(path)
	data, err = c.Loader.Read(path)
	return path, data, err
}

// readEncoded is read for a lookup that has the option encoding, and takes the text apart. Every line ends in \n.
func (c *call) readEncoded(name string) (path, text string, err error) {
	encoding, err := charset.Find(c.text("encoding", "utf-8"))
	if err != nil {
		return "", "", err
	}
	path, data, err := c.read(name)
	if err != nil {
		return "", "", err
	}
	text, err = encoding.Decode(data)
	return path, lineEndings.Replace(strings.TrimPrefix(text, "\ufeff")), err
}

func unvault(c *call) ([]any, error) {
	return c.eachText(func(name string) ([]any, error) {
		_, data, err := c.read(name)
		return []any{string(data)}, err
	})
}

func file(c *call) ([]any, error) {
	left, right := c.flag("lstrip", false), c.flag("rstrip", true)
	return c.eachText(func(name string) ([]any, error) {
		_, data, err := c.read(name)
		text := string(data)
		if left {
			text = strings.TrimLeftFunc(text, pystr.IsSpace)
		}
		if right {
			text = strings.TrimRightFunc(text, pystr.IsSpace)
		}
		return []any{text}, err
	})
}

// fileglob gives the matches in the first folder that has any. Only the last part of a term is a pattern.
func fileglob(c *call) ([]any, error) {
	return c.eachText(func(term string) ([]any, error) {
		dir, pattern := filepath.Split(term)
		if dir != "" {
			found, _ := c.search(c.searchPath(), filesFolder, dir, pattern)
			return matchingFiles(found, pattern), nil
		}
		for _, base := range c.searchPath() {
			for _, dir := range []string{filepath.Join(base, filesFolder), base} {
				c.t.NoteSought(dir, pattern)
				if paths := matchingFiles(dir, pattern); paths != nil {
					return paths, nil
				}
			}
		}
		return nil, nil
	})
}

// matchingFiles returns the regular files in order of name. Only a pattern that starts with a dot matches hidden ones.
func matchingFiles(dir, pattern string) (paths []any) {
	entries, _ := os.ReadDir(dir) // what cannot be listed has no matches
	for _, entry := range entries {
		if name := entry.Name(); pyre.Fnmatch(name, pattern) && (name[0] != '.' || pattern[0] == '.') {
			path := strings.TrimSuffix(dir, "/") + "/" + name
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func template(c *call) ([]any, error) {
	f := templar.File{SearchPath: c.searchPath(), Vars: c.mapping("template_vars")}
	for _, name := range jinja.SyntaxOptions {
		if given := c.options.Value(name); given != nil {
			if err := f.Syntax.Set(name, given); err != nil {
				return nil, err
			}
		}
	}
	return c.eachText(func(name string) (_ []any, err error) {
		f.Name = name
		if f.Path, err = c.find("templates", name); err != nil {
			return nil, err
		}
		rendered, err := c.t.RenderFileValue(f)
		return []any{rendered}, err
	})
}
