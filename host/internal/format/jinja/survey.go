package jinja

import (
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
)

// UseKind says what a template makes use of.
type UseKind uint8

// The kinds of use. UsesFile is for include, import and extends, and UsesEmbedded for a string that is a template.
const (
	UsesFilter UseKind = iota
	UsesTest
	UsesLookup
	UsesFile
	UsesEmbedded
	// UsesMissing is for a part of Jinja that is not supported.
	UsesMissing
)

// Use is one mention of a filter, a test, a lookup or another template file.
type Use struct {
	Kind UseKind
	Name Expr
	// Terms holds a lookup's terms.
	Terms []Expr
	// Pos is known only in a file.
	Pos diag.Pos
	// Syntax is that of the template, which the files that it includes share.
	Syntax Syntax
	// Optional is set for "ignore missing".
	Optional bool
	// Conditional is set if a rendering may never come to it.
	Conditional bool
}

// Expr is an expression, for a Guesser.
type Expr struct{ expr }

// appliers holds the filters that take the name of a filter or a test, and which argument that is.
var appliers = map[string]struct {
	kind     UseKind
	argument int
}{
	"map": {UsesFilter, 1}, "select": {UsesTest, 1}, "reject": {UsesTest, 1}, "selectattr": {UsesTest, 2}, "rejectattr": {UsesTest, 2},
}

// Survey lists what a template uses, without evaluating it and whether or not that exists. After a syntax error, it
// returns what came before.
func (e *Env) Survey(source Source) ([]Use, error) {
	var uses []Use
	_, err := e.surveying(func(use Use) { uses = append(uses, use) }).Parse(source)
	return uses, err
}

func (e *Env) surveying(note func(Use)) *Env {
	return &Env{Do: e.Do, LoopControls: e.LoopControls, note: note}
}

func (p *parser) note(use Use, at int) {
	if p.env.note != nil {
		use.Pos, use.Syntax = p.position(at), p.syntax
		use.Conditional = use.Conditional || p.isConditional(at)
		p.env.note(use)
	}
}

// noteMissing finds the parts of Jinja that are not supported. It goes by tokens, since some of them do not parse.
func (p *parser) noteMissing() {
	if p.env.note == nil {
		return
	}
	for i := 1; i+1 < len(p.tokens); i++ {
		before, t := p.tokens[i-1], p.tokens[i]
		isCall := p.tokens[i+1].is("(") && !before.is(".") && !before.is("|") && !before.is("macro")
		escapes := t.is("autoescape") && before.kind == tokenBlockStart && !strings.EqualFold(p.tokens[i+1].text, "false")
		if t.is("lipsum") && isCall || escapes {
			p.note(Use{Kind: UsesMissing, Name: Expr{&constExpr{t.text}}}, t.at)
		}
	}
}

func (p *parser) noteApply(e *applyExpr) {
	if p.env.note == nil {
		return
	}
	kind := UsesFilter
	if e.test {
		kind = UsesTest
	}
	p.note(Use{Kind: kind, Name: Expr{&constExpr{e.name}}}, e.at)
	if applier, ok := appliers[fqcn.Short(e.name)]; ok && !e.test && applier.argument < len(e.args.positional) {
		p.note(Use{Kind: applier.kind, Name: Expr{e.args.positional[applier.argument]}, Conditional: true}, e.at)
	}
}

func (p *parser) noteLookup(args []expr, at int) {
	if p.env.note == nil || len(args) == 0 {
		return
	}
	use := Use{Kind: UsesLookup, Name: Expr{args[0]}}
	for _, term := range args[1:] {
		use.Terms = append(use.Terms, Expr{term})
	}
	p.note(use, at)
}
