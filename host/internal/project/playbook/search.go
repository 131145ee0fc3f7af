package playbook

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/homedir"
)

// trail is one of the includes and imports that led to a task. Ansible searches by how they spelt their files, and not
// by where those were found, so a directory in between is passed over even if it has a file of the name.
type trail struct {
	// dir is the directory part of the name as it was written, or the path of a role.
	dir    string
	isRole bool
	outer  *trail
}

// through returns the trail inside the file that a name brought in.
func (t *trail) through(name string) *trail {
	return &trail{dir: filepath.Dir(homedir.Expand(name)), outer: t}
}

// spellings yields the innermost directory, and then the same with each outer one in front. An absolute one can get
// no longer: an import gives up there and at a role, and an include starts afresh.
func (t *trail) spellings(static bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		joined := ""
		for step := t; step != nil; step = step.outer {
			if static && (step.isRole || filepath.IsAbs(joined)) {
				return
			}
			if filepath.IsAbs(joined) {
				joined = ""
			}
			joined = filepath.Join(step.dir, joined)
			if !yield(joined) {
				return
			}
		}
	}
}

// taskDirs yields the directories that may hold a task file, in order and with repeats. In a role, an import looks
// beside the importing files first, and an include looks in the role's own directory first.
func (c *Context) taskDirs(static bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		each := func(dirs []string) bool {
			return !slices.ContainsFunc(dirs, func(dir string) bool { return !yield(dir) })
		}
		own := []string{c.play.Dir}
		if c.Role != nil {
			own = c.dirsInRole(c.Role.Path)
			if !static && !each(own) {
				return
			}
		}
		for dir := range c.trail.spellings(static) {
			if !each(c.dirsFor(dir)) {
				return
			}
		}
		each(own)
	}
}

func (c *Context) roleSection() string {
	if c.inHandlers {
		return "handlers"
	}
	return "tasks"
}

func (c *Context) dirsInRole(base string) []string {
	section := c.roleSection()
	return []string{filepath.Join(base, section), filepath.Join(base, "tasks"), filepath.Join(c.play.Dir, section), base, c.play.Dir}
}

// dirsFor returns the directories that one spelling of the trail stands for.
func (c *Context) dirsFor(spelling string) []string {
	dir := c.play.Dir
	switch {
	case c.Role != nil:
		return c.dirsInRole(absolute(filepath.Join(c.Role.Path, c.roleSection()), spelling))
	case looksLikeRole(dir) || looksLikeRole(filepath.Dir(dir)):
		return []string{absolute(dir, spelling), filepath.Join(dir, "tasks"), dir}
	}
	return []string{absolute(dir, spelling), dir}
}

func looksLikeRole(dir string) bool {
	return slices.ContainsFunc([]string{"tasks", "meta"}, func(section string) bool {
		main := filepath.Join(dir, section, "main")
		return firstFile(main+".yml", main+".yaml", main) != ""
	})
}

// findTasks returns the path of a task file, or reports it missing.
func (l *loading) findTasks(name string, pos diag.Pos, ctx *Context, static bool) string {
	var tried []string
	for dir := range ctx.taskDirs(static) {
		path := absolute(dir, name)
		if slices.Contains(tried, path) {
			continue
		}
		if firstFile(path) != "" {
			return path
		}
		tried = append(tried, path)
	}
	l.missing(pos, "the task file %s could not be found", name).hint("looked for %s", strings.Join(tried, ", "))
	return ""
}
