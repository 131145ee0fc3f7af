package jinja

import (
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
)

// maxNesting bounds how deep a parse tree gets, and so how deep evaluating it recurses.
const maxNesting = 1000

// parser turns tokens into a Template. It reports a problem by panicking with a syntaxError.
type parser struct {
	*Template
	tokens []token
	pos    int
	depth  int
	// embedded makes every string constant that holds markup a template.
	embedded bool
	// guarded is set directly inside an if, where an unknown filter or test fails only when it is reached.
	guarded bool
	// unknown holds the unknown filters and tests that are not guarded.
	unknown []*applyExpr
	// loops counts the loops that break and continue can reach, and scopes the statements that extends may not be in.
	loops, scopes int
	// conditional is worked out only for a survey.
	conditional []stretch
}

// build lexes and parses t's source.
func (t *Template) build(l *lexer, lex func(), parse func(*parser)) (err error) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case syntaxError:
			err = &diag.Error{Pos: t.position(problem.at), Msg: "template syntax error: " + problem.msg, Hint: problem.hint}
		default:
			panic(problem)
		}
	}()
	lex()
	l.emit(tokenEOF, len(l.src), "")
	p := &parser{Template: t, tokens: l.tokens}
	p.survey()
	p.noteMissing()
	parse(p)
	if len(p.unknown) > 0 && t.env.note == nil {
		return diag.At(t.position(p.unknown[0].at), p.unknown[0].missing)
	}
	return nil
}

// volatileNames are the functions and filters whose result may differ between two calls with equal arguments.
var volatileNames = wordSet("lookup query q now random shuffle password_hash vault strftime random_mac")

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// survey notes what the template may do, from the words in it. It errs towards yes.
func (p *parser) survey() {
	for i, t := range p.tokens {
		if t.kind != tokenName && t.kind != tokenString {
			continue
		}
		p.volatile = p.volatile || volatileNames[fqcn.Last(t.text)]
		p.noteDependence(i)
		if mutators[t.text] && (t.kind == tokenString || i > 0 && p.tokens[i-1].text == ".") {
			p.mutates = true
		}
	}
}

func (p *parser) peek() token { return p.tokens[p.pos] }

func (p *parser) second() token { return p.tokens[min(p.pos+1, len(p.tokens)-1)] }

func (p *parser) next() token {
	t := p.peek()
	if t.kind != tokenEOF {
		p.pos++
	}
	return t
}

// is reports whether the token is that operator or word.
func (t token) is(text string) bool {
	return (t.kind == tokenOperator || t.kind == tokenName) && t.text == text
}

func (p *parser) accept(text string) bool {
	if !p.peek().is(text) {
		return false
	}
	p.pos++
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected(fmt.Sprintf("%q", text))
	}
}

func (p *parser) expectKind(kind tokenKind, wanted string) token {
	if p.peek().kind != kind {
		p.unexpected(wanted)
	}
	return p.next()
}

func (p *parser) name() string { return p.expectKind(tokenName, "a name").text }

func (p *parser) unexpected(wanted string) {
	problem := syntaxError{at: p.peek().at, msg: fmt.Sprintf("found %s where %s is needed", p.peek(), wanted)}
	for i := range p.pos {
		if p.tokens[i].is("{") && p.tokens[i+1].is("{") {
			problem.hint = "inside an expression, name a variable without {{ }}"
		}
	}
	panic(problem)
}

// deeper counts a level of the tree. Callers restore p.depth with surface.
func (p *parser) deeper() {
	if p.depth++; p.depth > maxNesting {
		failAt(p.peek().at, "it is nested too deeply")
	}
}

func (p *parser) surface(depth int) { p.depth = depth }

// commaList calls item for each entry up to the closing bracket. A trailing comma is allowed.
func (p *parser) commaList(closing string, item func()) {
	for !p.accept(closing) {
		item()
		if !p.accept(",") && !p.peek().is(closing) {
			p.unexpected(fmt.Sprintf(`"," or %q`, closing))
		}
	}
}
