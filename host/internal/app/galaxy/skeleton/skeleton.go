// Package skeleton starts a new role or collection.
package skeleton

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/layout"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/requirements"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

var (
	//go:embed role.txtar
	role []byte
	//go:embed collection.txtar
	collection []byte
)

// Options say what to make.
type Options struct {
	Collection bool
	// Name is the role's, or namespace.name. Parent is the folder that it goes under.
	Name, Parent string
	Force        bool
	// From is the user's own skeleton, if any. Ignore has regular expressions for the paths to leave out of it.
	From   string
	Ignore []string
	// Templar renders its .j2 files, with Vars on top of the usual variables.
	Templar *templar.Engine
	Vars    *value.Map
}

// Create makes the folder, whole or not at all.
func Create(o Options) error {
	dir := filepath.Join(o.Parent, o.Name)
	if o.Collection {
		if !requirements.IsCollectionName(o.Name) {
			return diag.Errorf(diag.Pos{}, "%q cannot be a collection's name", o.Name).WithHint("write namespace.name, in letters, digits and underscores")
		}
		dir = layout.CollectionDir(o.Parent, o.Name)
	} else if base := filepath.Base(o.Name); base == "." || base == ".." || base == "/" {
		return diag.Errorf(diag.Pos{}, "%q cannot be a role's name", o.Name)
	} else if filepath.IsAbs(o.Name) {
		dir = filepath.Clean(o.Name)
	}
	if layout.Exists(dir) && !o.Force {
		return diag.Errorf(diag.Pos{}, "%s already exists", dir).WithHint("--force replaces it, and all that is in it")
	}
	var change layout.Change
	defer change.Close()
	staged, err := change.Stage(filepath.Dir(dir))
	if err != nil {
		return err
	}
	if o.From == "" {
		err = o.writeOwn(staged)
	} else {
		err = o.copy(staged)
	}
	if err != nil {
		return err
	}
	change.Replace(filepath.Dir(dir), dir, staged)
	return change.Commit(func() error { return nil })
}

// variables are those that skeletons written for ansible-galaxy use.
func (o Options) variables() *value.Map {
	vars := value.MapOf("description", "What it is for", "ansible_plugin_list_dir", "https://docs.ansible.com/ansible-core/2.20/plugins/plugins.html")
	if o.Collection {
		namespace, name, _ := strings.Cut(o.Name, ".")
		vars.Update(value.MapOf("namespace", namespace, "collection_name", name, "version", "1.0.0", "readme", "README.md",
			"authors", value.NewList("Your Name"), "license", value.NewList(), "repository", "https://example.org/repository",
			"documentation", "https://example.org/docs", "homepage", "https://example.org", "issues", "https://example.org/issues",
			"build_ignore", value.NewList()))
	} else {
		vars.Update(value.MapOf("role_name", o.Name, "role_type", "default", "author", "Your Name", "company", "", "license", "UNLICENSED",
			"issue_tracker_url", "https://example.org/issues", "repository_url", "https://example.org/repository",
			"documentation_url", "https://example.org/docs", "homepage_url", "https://example.org", "min_ansible_version", "2.20",
			"dependencies", value.NewList()))
	}
	vars.Update(o.Vars)
	return vars
}

func (o Options) writeOwn(dir string) error {
	files := role
	if o.Collection {
		files = collection
	}
	t := o.Templar.For(templar.MapScope(o.variables()))
	for _, file := range txtar.Parse(files).Files {
		target := dir + "/" + file.Name
		if err := os.MkdirAll(path.Dir(target), 0o755); err != nil {
			return err
		}
		if strings.HasSuffix(file.Name, "/") {
			continue
		}
		text, err := t.Resolve(value.Trust(string(file.Data), diag.In(file.Name)))
		if err != nil {
			return err
		}
		if err := os.WriteFile(target, []byte(value.Str(text)), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (o Options) copy(dir string) error {
	var ignored []*regexp.Regexp
	for _, pattern := range slices.DeleteFunc(slices.Clone(o.Ignore), func(p string) bool { return p == "" }) {
		compiled, err := regexp.Compile("^(?:" + pattern + ")")
		if err != nil {
			return fmt.Errorf("a pattern of files to leave out of the skeleton: %w", err)
		}
		ignored = append(ignored, compiled)
	}
	t := o.Templar.For(templar.MapScope(o.variables()))
	if _, err := os.ReadDir(o.From); err != nil {
		return fmt.Errorf("the skeleton cannot be read: %w", err)
	}
	return fs.WalkDir(os.DirFS(o.From), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		// A folder is matched by its name, and a file by its path, which at the top starts with a dot.
		subject := path.Dir(name) + "/" + entry.Name()
		if entry.IsDir() {
			subject = entry.Name()
		}
		skip := name != "." && slices.ContainsFunc(ignored, func(r *regexp.Regexp) bool { return r.MatchString(subject) })
		switch {
		case entry.IsDir() && (skip || entry.Name() == layout.StagingName):
			return fs.SkipDir
		case entry.IsDir():
			return os.Mkdir(filepath.Join(dir, name), 0o755)
		case skip:
			return nil
		}
		return o.copyFile(t, name, dir)
	})
}

func (o Options) copyFile(t *templar.Templar, name, dir string) error {
	source, target := filepath.Join(o.From, name), filepath.Join(dir, name)
	if path.Ext(name) == ".j2" && !o.isTemplateFolder(path.Dir(name)) {
		text, err := t.RenderFile(templar.File{Path: source, Syntax: jinja.Syntax{KeepTrailingNewline: true}})
		if err != nil {
			return err
		}
		return os.WriteFile(strings.TrimSuffix(target, ".j2"), []byte(text), 0o644)
	}
	if link, err := os.Readlink(source); err == nil {
		return os.Symlink(link, target)
	}
	data, err := os.ReadFile(source)
	return errors.Join(err, os.WriteFile(target, data, 0o644))
}

// isTemplateFolder reports whether a folder's .j2 files are for playbooks to render.
func (o Options) isTemplateFolder(dir string) bool {
	parts := strings.Split(dir, "/")
	if o.Collection {
		return (parts[0] == "playbooks" || parts[0] == "roles") && slices.Contains(parts, "templates")
	}
	return parts[0] == "templates"
}
