package jinja

import (
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Unknown stands, in a guess, for a value or a piece of text that cannot be known before the run.
const Unknown = "\x00"

const (
	// maxGuesses bounds the values of one expression, and maxGuessWork the steps of one Guesser.
	maxGuesses   = 300
	maxGuessWork = 20_000
)

// Guesser works out what templates may give, from their fixed parts and from what is known of the variables.
type Guesser struct {
	Env *Env
	// Var returns the raw values that a variable may have.
	Var func(name string) []any

	active map[string]bool
	work   int
}

// oneOf is a value that is any of several.
type oneOf []any

var unknown = []any{Unknown}

// Texts returns the strings that a raw value or an Expr may give. Of a list it returns the items.
func (g *Guesser) Texts(raw any) []string {
	var texts []string
	seen := map[string]bool{}
	for _, v := range g.Items(raw) {
		if text := textOf(v); !seen[text] {
			texts, seen[text] = append(texts, text), true
		}
	}
	return texts
}

// Items returns the values that a raw value or an Expr may give, with each list replaced by its items.
func (g *Guesser) Items(raw any) []any {
	var items []any
	for _, v := range g.values(raw) {
		if list, ok := value.Seq(v); ok {
			items = append(items, g.Items(oneOf(list))...)
		} else {
			items = append(items, v)
		}
	}
	return items
}

// FirstFound returns the names that the lookup first_found may try, given its terms.
func (g *Guesser) FirstFound(terms any) []any {
	var names []any
	for _, term := range g.Items(terms) {
		options, ok := term.(*value.Map)
		if !ok {
			names = append(names, term)
			continue
		}
		files := g.Items(options.Value("files"))
		if options.Value("paths") != nil {
			files = g.join(g.join(g.Items(options.Value("paths")), []any{"/"}), files)
		}
		names = append(names, files...)
	}
	return names
}

// values works a raw value out as far as its outermost container.
func (g *Guesser) values(raw any) []any {
	if g.work++; g.work > maxGuessWork {
		return unknown
	}
	switch raw := raw.(type) {
	case oneOf:
		var all []any
		for _, one := range raw {
			all = append(all, g.values(one)...)
		}
		return all
	case Expr:
		return g.expr(raw.expr)
	case *value.Encrypted:
		return unknown
	case *value.Template:
		parsed, err := g.Env.surveying(func(Use) {}).Parse(Source{Text: strings.TrimSpace(raw.Text)})
		if err != nil {
			return unknown
		}
		return g.body(parsed.body)
	}
	return []any{raw}
}

func (g *Guesser) body(b body) []any {
	all := []any{""}
	for _, step := range b {
		part := unknown
		switch s := step.stmt.(type) {
		case *textStmt:
			part = []any{s.text}
		case *printStmt:
			part = g.expr(s.value)
		case *ifStmt:
			part = g.body(s.otherwise)
			for _, branch := range s.branches {
				part = append(g.body(branch.body), part...)
			}
		}
		if len(b) == 1 {
			return part
		}
		all = g.join(all, part)
	}
	return all
}

func (g *Guesser) expr(e expr) []any {
	switch e := e.(type) {
	case *constExpr:
		return []any{e.value}
	case *embeddedExpr:
		return g.values(e.template)
	case *nameExpr:
		return g.variable(e.name)
	case *attrExpr:
		return g.entries(e.of, e.name)
	case *itemExpr:
		if key, ok := e.key.(*constExpr); ok {
			return g.entries(e.of, key.value)
		}
	case *listExpr:
		list := &value.List{}
		for _, item := range e.items {
			list.Items = append(list.Items, Expr{item})
		}
		return []any{list}
	case *dictExpr:
		m := value.NewMap(len(e.keys))
		for i, key := range e.keys {
			if key, ok := key.(*constExpr); ok {
				m.Set(value.Str(key.value), Expr{e.values[i]})
			}
		}
		return []any{m}
	case *choiceExpr:
		return g.values(oneOf{Expr{e.then}, Expr{e.otherwise}})
	case concatExpr:
		all := []any{""}
		for _, part := range e {
			all = g.join(all, g.expr(part))
		}
		return all
	case *binaryExpr:
		if e.op == "+" {
			return g.join(g.expr(e.left), g.expr(e.right))
		}
	case *applyExpr:
		return g.filter(e)
	case *callExpr:
		return g.call(e)
	}
	return unknown
}

func (g *Guesser) variable(name string) []any {
	if g.active[name] {
		return unknown
	}
	if g.active == nil {
		g.active = map[string]bool{}
	}
	g.active[name] = true
	defer delete(g.active, name)
	return g.values(oneOf(g.Var(name)))
}

func (g *Guesser) entries(of expr, key any) []any {
	var all oneOf
	for _, v := range g.expr(of) {
		m, isMap := v.(*value.Map)
		if entry, ok := m.GetKey(key); ok {
			all = append(all, entry)
		} else if !isMap {
			all = append(all, Unknown)
		}
	}
	return g.values(all)
}

func (g *Guesser) filter(e *applyExpr) []any {
	args := e.args.positional
	switch name := fqcn.Short(e.name); {
	case e.test:
	case name == "ternary" && len(args) > 2:
		return g.values(oneOf{Expr{args[1]}, Expr{args[2]}})
	case (name == "default" || name == "d") && len(args) > 1:
		return g.values(oneOf{Expr{args[0]}, Expr{args[1]}})
	case passesText[name] || name == "list" || name == "flatten" || name == "unique":
		return g.expr(args[0])
	}
	return unknown
}

func (g *Guesser) call(e *callExpr) []any {
	callee, _ := e.callee.(*nameExpr)
	if callee == nil || !isLookup(callee.name) || len(e.args.positional) == 0 {
		return unknown
	}
	if name, ok := e.args.positional[0].(*constExpr); !ok || fqcn.Short(value.Str(name.value)) != "first_found" {
		return unknown
	}
	options := value.NewMap(0)
	for i, name := range e.args.names {
		options.Set(name, Expr{e.args.named[i]})
	}
	terms := Expr{&listExpr{items: e.args.positional[1:]}}
	if options.Has("files") {
		return g.FirstFound(oneOf{terms, options})
	}
	options.Set("files", oneOf(g.FirstFound(terms)))
	return g.FirstFound(options)
}

// join returns each of the first values followed by each of the second.
func (g *Guesser) join(first, second []any) []any {
	if len(first)*len(second) > maxGuesses {
		second = unknown
	}
	var all []any
	for _, a := range first {
		for _, b := range second {
			_, aList := value.Seq(a)
			_, bList := value.Seq(b)
			if aList || bList {
				all = append(all, value.Tuple{a, b})
			} else {
				all = append(all, strings.ReplaceAll(textOf(a)+textOf(b), Unknown+Unknown, Unknown))
			}
		}
	}
	return all
}

func textOf(v any) string {
	if _, ok := v.(*value.Map); ok {
		return Unknown
	}
	return value.Str(v)
}
