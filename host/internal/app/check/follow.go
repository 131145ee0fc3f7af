package check

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/homedir"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
)

// target is a name that leads to files.
type target struct {
	what string
	// name is a raw value or a jinja.Expr.
	name   any
	pos    diag.Pos
	dirs   []string
	accept func(path string) bool
}

// follow returns the files that a name may mean, and records how sure that is.
func (at *site) follow(t target) []string { return at.followTexts(t, at.guesser().Texts(t.name)) }

func (at *site) followTexts(t target, texts []string) []string {
	if at.certain && (len(texts) != 1 || strings.Contains(texts[0], jinja.Unknown)) {
		return nil
	}
	var paths, patterns, shown, bases []string
	open := false
	for _, text := range texts {
		if isOpen(text) {
			open = true
			continue
		}
		patterns = append(patterns, strings.ReplaceAll(text, jinja.Unknown, "*"))
		for _, path := range at.match(t, text) {
			if !slices.Contains(paths, path) {
				paths, shown = append(paths, path), append(shown, at.shown(path))
				bases = append(bases, filepath.Base(path))
			}
		}
	}
	// What cannot be followed may hold any task.
	at.metEnd = at.metEnd || open && (t.what == "task file" || t.what == "role" || t.what == "entry point")
	const advice = "check the files that it may name yourself, or give its variables with -e"
	switch wanted := listed(patterns); {
	case open && paths == nil:
		at.gap(t.pos, "the name of this "+t.what+" is known only during the run", advice)
	case open:
		reason := fmt.Sprintf("the name of this %s is known only during the run; followed %s", t.what, listed(bases))
		at.add(Finding{Status: NotFollowed, Reason: reason, Advice: advice, Followed: shown}, t.pos)
	case paths == nil && patterns != nil:
		at.gap(t.pos, fmt.Sprintf("found no %s named %s", t.what, wanted), "")
	case slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, jinja.Unknown) }):
		at.add(Finding{Status: Guessed, Reason: fmt.Sprintf("the %s %s: followed %s", t.what, wanted, listed(bases)), Followed: shown}, t.pos)
	}
	return paths
}

// isOpen reports whether a guess has no fixed part to go by.
func isOpen(text string) bool {
	return strings.Contains(text, jinja.Unknown) && strings.Trim(text, jinja.Unknown+"/") == ""
}

func listed(names []string) string {
	const most = 4
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return strings.Join(names, ", ")
}

var globQuoting = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, jinja.Unknown, "*")

// match returns the files that a guess matches, in the first folder that has any.
func (at *site) match(t target, text string) []string {
	// The loader knows more places for a role than folders, such as collections.
	if t.what == "role" && !strings.Contains(text, jinja.Unknown) && at.loader.RolePath(at.task, text) != "" {
		return []string{text}
	}
	dirs := t.dirs
	if text = homedir.Expand(text); filepath.IsAbs(text) {
		dirs = []string{""}
	}
	for _, dir := range dirs {
		paths := []string{filepath.Join(dir, text)}
		if strings.Contains(text, jinja.Unknown) {
			paths, _ = filepath.Glob(globQuoting.Replace(paths[0])) // The pattern is valid, being quoted.
		}
		if paths = slices.DeleteFunc(paths, func(path string) bool { return !t.accept(path) }); len(paths) > 0 {
			return paths
		}
	}
	return nil
}

func (at *site) guesser() *jinja.Guesser {
	g := &jinja.Guesser{Env: at.Env}
	g.Var = func(name string) []any { return at.guess(g, name) }
	return g
}

// guess returns what a variable may be. Most can be overridden out of sight, and so may also be anything.
func (at *site) guess(g *jinja.Guesser, name string) []any {
	if v, ok := at.ExtraVars.Get(name); ok {
		return []any{v}
	}
	switch {
	case name == "omit":
		return nil
	case at.play == nil:
		return []any{jinja.Unknown}
	case name == "playbook_dir":
		return []any{at.play.Dir}
	case name == "role_path" && at.ctx.Role != nil:
		return []any{at.ctx.Role.Path}
	case name == "role_name" && at.ctx.Role != nil:
		return []any{at.ctx.Role.Name}
	case at.task != nil && at.task.Loop != nil && name == at.loopVariable():
		return at.loopItems(g)
	case at.task != nil:
		if own, _ := at.task.Own.Value("vars").(*value.Map); own.Has(name) {
			return []any{own.Value(name)}
		}
	}
	layers := slices.Concat(at.ctx.Params, at.ctx.Vars, []*value.Map{at.play.Vars, at.play.Exposed.Vars, at.play.Exposed.Defaults})
	for role := at.ctx.Role; role != nil; role = role.Parent {
		layers = append(layers, role.Params, role.Vars, role.FileVars, role.Defaults)
	}
	values := []any{jinja.Unknown}
	for _, vars := range layers {
		if v := vars.Value(name); v != nil && !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	return values
}

func (at *site) loopVariable() string {
	if s := at.task.Loop.Option("loop_var"); s != nil {
		return value.Str(s.Raw)
	}
	return "item"
}

func (at *site) loopItems(g *jinja.Guesser) []any {
	loop := at.task.Loop
	switch fqcn.Short(loop.Lookup) {
	case "", "items", "list", "flattened":
		return g.Items(loop.Raw)
	case "first_found":
		return g.FirstFound(loop.Raw)
	case "fileglob":
		var patterns []any
		for _, text := range g.Texts(loop.Raw) {
			patterns = append(patterns, strings.ReplaceAll(text, "*", jinja.Unknown))
		}
		return patterns
	}
	return []any{jinja.Unknown}
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isRole(path string) bool {
	return isDir(filepath.Join(path, "tasks")) || isDir(filepath.Join(path, "meta"))
}

func isYAML(path string) bool {
	return slices.Contains([]string{".yml", ".yaml", ".json"}, filepath.Ext(path))
}
