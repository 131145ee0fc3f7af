package jinja

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

var namedConstants = map[string]any{"true": true, "True": true, "false": false, "False": false, "none": nil, "None": nil}

// tuple reads one element, or several with commas between them.
func (p *parser) tuple(element func() expr) expr {
	first := element()
	if !p.peek().is(",") {
		return first
	}
	items := []expr{first}
	for p.accept(",") && !p.atTupleEnd() {
		items = append(items, element())
	}
	return &listExpr{items: items, tuple: true}
}

func (p *parser) atTupleEnd() bool {
	t := p.peek()
	return t.kind == tokenPrintEnd || t.kind == tokenBlockEnd || t.kind == tokenEOF || t.is(")")
}

func (p *parser) expression() expr {
	defer p.surface(p.depth)
	p.deeper()
	known := len(p.unknown)
	e := p.or()
	for p.accept("if") {
		p.deeper()
		choice := &choiceExpr{then: e, test: p.or(), otherwise: &constExpr{blank{}}}
		if p.accept("else") {
			choice.otherwise = p.expression()
		}
		e, p.unknown = choice, p.unknown[:known]
	}
	return e
}

// leftToRight reads operands that are joined by any of the operators.
func (p *parser) leftToRight(operand func() expr, ops ...string) expr {
	defer p.surface(p.depth)
	e := operand()
	for slices.ContainsFunc(ops, p.peek().is) {
		p.deeper()
		if op := p.next().text; op == "and" || op == "or" {
			e = &logicExpr{left: e, right: operand(), stopAt: op == "or"}
		} else {
			e = &binaryExpr{op: op, left: e, right: operand()}
		}
	}
	return e
}

func (p *parser) or() expr      { return p.leftToRight(p.and, "or") }
func (p *parser) and() expr     { return p.leftToRight(p.not, "and") }
func (p *parser) sum() expr     { return p.leftToRight(p.concat, "+", "-") }
func (p *parser) product() expr { return p.leftToRight(p.power, "*", "/", "//", "%") }
func (p *parser) power() expr   { return p.leftToRight(p.filtered, "**") }

func (p *parser) not() expr {
	if !p.accept("not") {
		return p.comparison()
	}
	defer p.surface(p.depth)
	p.deeper()
	return &notExpr{p.not()}
}

func (p *parser) comparison() expr {
	first := p.sum()
	var links []comparison
	for {
		op := p.peek().text
		switch {
		case slices.ContainsFunc([]string{"==", "!=", "<", "<=", ">", ">=", "in"}, p.peek().is):
			p.next()
		case p.peek().is("not") && p.second().is("in"):
			p.pos += 2
			op = "not in"
		case links == nil:
			return first
		default:
			return &compareExpr{first, links}
		}
		links = append(links, comparison{op, p.sum()})
	}
}

func (p *parser) concat() expr {
	first := p.product()
	if !p.peek().is("~") {
		return first
	}
	parts := concatExpr{first}
	for p.accept("~") {
		parts = append(parts, p.product())
	}
	return parts
}

// filtered reads an operand with its filters and tests.
func (p *parser) filtered() expr {
	defer p.surface(p.depth)
	e := p.signed()
	for {
		switch {
		case p.accept("|"):
			e = p.filter(e)
		case p.accept("is"):
			e = p.test(e)
		case p.accept("("):
			e = p.call(e)
		default:
			return e
		}
		p.deeper()
	}
}

func (p *parser) signed() expr {
	if !p.peek().is("-") && !p.peek().is("+") {
		return p.postfix(p.primary())
	}
	defer p.surface(p.depth)
	p.deeper()
	return &signExpr{negate: p.next().text == "-", operand: p.signed()}
}

func (p *parser) primary() expr {
	switch t := p.peek(); {
	case t.kind == tokenName:
		p.next()
		if v, ok := namedConstants[t.text]; ok {
			return &constExpr{v}
		}
		return &nameExpr{t.text}
	case t.kind == tokenString:
		return p.stringConstant()
	case t.kind == tokenNumber:
		return &constExpr{p.next().number}
	case p.accept("("):
		if p.accept(")") {
			return &constExpr{value.Tuple{}}
		}
		e := p.tuple(p.expression)
		p.expect(")")
		return e
	case p.accept("["):
		list := &listExpr{}
		p.commaList("]", func() { list.items = append(list.items, p.expression()) })
		return list
	case p.accept("{"):
		dict := &dictExpr{}
		p.commaList("}", func() {
			dict.keys = append(dict.keys, p.expression())
			p.expect(":")
			dict.values = append(dict.values, p.expression())
		})
		return dict
	}
	p.unexpected("a value")
	return nil
}

func (p *parser) stringConstant() expr {
	at := p.peek().at
	var text strings.Builder
	for p.peek().kind == tokenString {
		text.WriteString(p.next().text)
	}
	if p.embedded {
		return p.embed(&constExpr{text.String()}, at)
	}
	return &constExpr{text.String()}
}

// embed turns the string constants that e can give into templates, where they hold markup.
func (p *parser) embed(e expr, at int) expr {
	each := func(items []expr) {
		for i, item := range items {
			items[i] = p.embed(item, at)
		}
	}
	switch e := e.(type) {
	case *constExpr:
		if text, ok := e.value.(string); ok && value.HasMarkup(text) {
			p.note(Use{Kind: UsesEmbedded, Name: Expr{e}}, at)
			return &embeddedExpr{&value.Template{Text: text, Pos: p.position(at)}}
		}
	case *listExpr:
		each(e.items)
	case *dictExpr:
		each(e.values)
	case *choiceExpr:
		e.then, e.otherwise = p.embed(e.then, at), p.embed(e.otherwise, at)
	case *applyExpr:
		if passesText[fqcn.Short(e.name)] {
			each(e.args.positional)
		}
	}
	return e
}

// passesText holds the filters that give back the very string that they were given.
var passesText = wordSet("default d string ternary mandatory")

func (p *parser) postfix(e expr) expr {
	defer p.surface(p.depth)
	for {
		switch {
		case p.accept("."):
			if _, whole := p.peek().number.(int); whole {
				e = &itemExpr{e, &constExpr{p.next().number}}
			} else {
				e = &attrExpr{e, p.name()}
			}
		case p.accept("["):
			e = p.subscript(e)
		case p.accept("("):
			e = p.call(e)
		default:
			return e
		}
		p.deeper()
	}
}

func (p *parser) subscript(of expr) expr {
	var bounds [3]expr
	if !p.peek().is(":") {
		bounds[0] = p.tuple(p.expression)
		if p.accept("]") {
			return &itemExpr{of, bounds[0]}
		}
	}
	for i := 1; i < len(bounds) && p.accept(":"); i++ {
		if !p.peek().is(":") && !p.peek().is("]") {
			bounds[i] = p.expression()
		}
	}
	p.expect("]")
	return &sliceExpr{of, bounds}
}

// call reads a call whose opening bracket has been read.
func (p *parser) call(callee expr) *callExpr {
	at := p.peek().at
	c := &callExpr{callee: callee}
	p.arguments(&c.args)
	if name, ok := callee.(*nameExpr); ok && isLookup(name.name) {
		for i, term := range c.args.positional {
			c.args.positional[i] = p.embed(term, at)
		}
		p.noteLookup(c.args.positional, at)
	}
	return c
}

func (p *parser) arguments(args *arguments) {
	p.commaList(")", func() {
		at := p.peek().at
		switch {
		case args.spreadNamed != nil:
			failAt(at, "no argument can follow one with **")
		case p.accept("**"):
			args.spreadNamed = p.expression()
		case args.spread == nil && p.accept("*"):
			args.spread = p.expression()
		case p.peek().kind == tokenName && p.second().is("="):
			name := p.name()
			if slices.Contains(args.names, name) {
				failAt(at, "keyword argument repeated: %s", name)
			}
			p.next()
			args.names, args.named = append(args.names, name), append(args.named, p.expression())
		case args.spread != nil || args.names != nil:
			failAt(at, "an argument without a name cannot follow a named one, or one with *")
		default:
			args.positional = append(args.positional, p.expression())
		}
	})
}

// apply reads the name of a filter or a test, and finds it.
func (p *parser) apply(subject expr, test bool) *applyExpr {
	e := &applyExpr{at: p.peek().at, test: test, args: arguments{positional: []expr{subject}}}
	for e.name = p.name(); p.accept("."); {
		e.name += "." + p.name()
	}
	if e.fn, e.missing = find(p.env.Library, e.name, test); e.missing != nil && !p.guarded {
		p.unknown = append(p.unknown, e)
	}
	p.volatile = p.volatile || e.fn.Foreign
	return e
}

func (p *parser) filter(subject expr) expr {
	e := p.apply(subject, false)
	if p.accept("(") {
		p.arguments(&e.args)
	}
	p.noteApply(e)
	return e
}

func (p *parser) test(subject expr) expr {
	negated := p.accept("not")
	e := p.apply(subject, true)
	switch t := p.peek(); {
	case p.accept("("):
		p.arguments(&e.args)
	case t.is("else") || t.is("or") || t.is("and"):
	case t.is("is"):
		failAt(t.at, `one test cannot follow another; put the first in brackets`)
	case t.kind == tokenName || t.kind == tokenString || t.kind == tokenNumber || t.is("[") || t.is("{"):
		e.args.positional = append(e.args.positional, p.postfix(p.primary()))
	}
	p.noteApply(e)
	var result expr = e
	if name := fqcn.Short(e.name); (name == "defined" || name == "undefined") && e.args.alone() && !e.fn.Foreign {
		result = &definedExpr{subject, name == "defined"}
	}
	if negated {
		return &notExpr{result}
	}
	return result
}
