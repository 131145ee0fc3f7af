package check

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/pyplugin"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

var pluginKinds = map[jinja.UseKind]pyplugin.Kind{
	jinja.UsesFilter: pyplugin.Filter, jinja.UsesTest: pyplugin.Test, jinja.UsesLookup: pyplugin.Lookup,
}

// value surveys the templates in a raw value.
func (at *site) value(raw any) {
	if !value.IsRaw(raw) || !at.first(raw) {
		return
	}
	switch raw := raw.(type) {
	case *value.Template:
		at.source(jinja.Source{Kind: jinja.Inline, Text: raw.Text}, raw.Pos, nil)
	case *value.List:
		for _, item := range raw.Items {
			at.value(item)
		}
	case *value.Map:
		for _, item := range raw.All() {
			at.value(item)
		}
	}
}

// conditions surveys a keyword or an argument that holds one expression, or a list of them.
func (at *site) conditions(s *playbook.Setting) {
	for _, item := range s.Items() {
		text, ok := value.Source(item.Raw)
		if trimmed := strings.TrimSpace(text); strings.HasPrefix(trimmed, "{{") || strings.HasPrefix(trimmed, "{%") {
			at.value(item.Raw)
		} else if ok && trimmed != "" && at.first(conditionKey{item.Pos, text}) {
			// The text may hold markup in a string, and is an expression all the same.
			at.source(jinja.Source{Kind: jinja.Condition, Text: text}, item.Pos, nil)
		}
	}
}

type conditionKey struct {
	pos  diag.Pos
	text string
}

// source surveys one template. Dirs is where it finds others, and nil unless it is a file.
func (at *site) source(source jinja.Source, pos diag.Pos, dirs []string) {
	uses, err := at.Env.Survey(source)
	if err != nil {
		problem := diag.At(pos, err)
		at.gap(problem.Pos, problem.Msg, problem.Hint)
	}
	if dirs == nil && at.play != nil {
		dirs = []string{at.play.Dir}
	}
	for _, use := range uses {
		at.use(use, use.Pos.Or(pos), dirs)
	}
}

func (at *site) use(use jinja.Use, pos diag.Pos, dirs []string) {
	if at.certain && use.Conditional {
		return
	}
	switch use.Kind {
	case jinja.UsesMissing:
		missing := diag.Errorf(pos, "this part of Jinja is not supported").WithHint("see docs/compatibility.md")
		at.verdict("Jinja", at.guesser().Texts(use.Name)[0], missing, pos)
	case jinja.UsesEmbedded:
		at.source(jinja.Source{Text: at.guesser().Texts(use.Name)[0]}, pos, dirs)
	case jinja.UsesFile:
		t := target{"template", use.Name, pos, dirs, isFile}
		leads := func(text string) bool { return isOpen(text) || at.match(t, text) != nil }
		if !use.Optional || slices.ContainsFunc(at.guesser().Texts(use.Name), leads) {
			at.templateFiles(t, jinja.Part, use.Syntax)
		}
	default:
		kind := pluginKinds[use.Kind]
		for _, name := range at.names(string(kind), use.Name, pos) {
			at.plugin(kind, name, pos)
			for _, term := range use.Terms {
				at.lookupTerms(name, term, pos)
			}
		}
	}
}

func (at *site) lookupTerms(lookup string, terms any, pos diag.Pos) {
	if fqcn.Short(lookup) == "template" {
		at.templateFiles(target{"template", terms, pos, at.searchPath("templates"), isFile}, jinja.File, jinja.Syntax{})
	}
}

type templateKey struct {
	path   string
	syntax jinja.Syntax
}

func (at *site) templateFiles(t target, kind jinja.Kind, syntax jinja.Syntax) {
	for _, path := range at.follow(t) {
		if !at.first(templateKey{path, syntax}) {
			continue
		}
		text, err := at.Loading.Files.Read(path)
		if err != nil {
			problem := diag.At(diag.In(path), err)
			at.gap(problem.Pos, problem.Msg, problem.Hint)
			continue
		}
		dirs := t.dirs
		if kind == jinja.File {
			dirs = append(slices.Clip(dirs), filepath.Join(filepath.Dir(path), "templates"), filepath.Dir(path))
		}
		source := jinja.Source{Kind: kind, Text: string(text), Path: path, Syntax: syntax}
		at.source(source, diag.In(path), dirs)
	}
}

// plugin records a filter, a test or a lookup, once the roles that are yet to come have brought theirs.
func (s *Survey) plugin(kind pyplugin.Kind, name string, pos diag.Pos) {
	s.later = append(s.later, func() {
		if s.function(abi.Kind(kind), name, pos) {
			return
		}
		plugin, exists, err := s.Library.Find(kind, name)
		switch {
		case err == nil && plugin.Path == "" && s.function(abi.Kind(kind), plugin.Name, pos):
		case err == nil && plugin.Path != "":
			s.python(plugin, pos)
		case err == nil && !exists:
			s.verdict(string(kind), name, s.unknownPlugin(kind, name, plugin.Name), pos)
		default:
			s.verdict(string(kind), fqcn.Short(name), err, pos)
		}
	})
}

// unknownPlugin explains a name that leads nowhere. Last is where its redirects end.
func (s *Survey) unknownPlugin(kind pyplugin.Kind, name, last string) error {
	problem := diag.Errorf(diag.Pos{}, "there is no such %s", kind)
	if owner, _, ok := fqcn.Split(fqcn.Short(last)); ok && s.Actions.Collections.Find(owner) == nil {
		return problem.WithHint("the collection %s is not installed", owner)
	}
	known := map[pyplugin.Kind]func() []string{
		pyplugin.Filter: s.Library.FilterNames, pyplugin.Test: s.Library.TestNames, pyplugin.Lookup: s.Library.Names,
	}
	return problem.WithHint("if it is a Python plugin, put it in %s_plugins beside the playbook", kind).Suggest(fqcn.Short(name), known[kind]())
}
