package jinja

import (
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
)

var tagNames = strings.Fields("if for set with filter macro call include import from extends block print raw autoescape")

// statements reads up to the end of the text, or up to the name of one of the closing tags.
func (p *parser) statements(closers ...string) body {
	defer p.surface(p.depth)
	p.deeper()
	var list body
	for {
		t := p.peek()
		if t.kind == tokenEOF {
			return list
		}
		p.next()
		step := step{at: t.at}
		switch t.kind {
		case tokenText:
			step.stmt = &textStmt{t.text}
		case tokenPrintStart:
			step.stmt = &printStmt{p.tuple(p.expression)}
			p.expectKind(tokenPrintEnd, "the end of the expression")
		default:
			if slices.ContainsFunc(closers, p.peek().is) {
				return list
			}
			step.stmt = p.statement(closers)
			p.endTag()
		}
		list = append(list, step)
	}
}

func (p *parser) endTag() { p.expectKind(tokenBlockEnd, "the end of the tag") }

// inner ends the opening tag of a statement, and reads its body and the name of the tag that closes it.
func (p *parser) inner(open token, closers ...string) (body, string) {
	p.accept(":")
	p.endTag()
	list := p.statements(closers...)
	if p.peek().kind == tokenEOF {
		failAt(open.at, "this %s has no %s", open.text, closers[len(closers)-1])
	}
	return list, p.name()
}

func (p *parser) statement(closers []string) stmt {
	open := p.expectKind(tokenName, "the name of a tag")
	switch open.text {
	case "if":
		return p.ifStatement(open)
	case "set":
		return p.set(open)
	case "print":
		return p.print(open)
	case "include", "import", "from", "extends":
		p.mutates, p.volatile = true, true // the other file may
		return p.composition(open)
	case "do", "break", "continue":
		return p.extension(open)
	case "for", "with", "filter", "macro", "call", "block", "autoescape":
		return p.scoped(open)
	}
	problem := syntaxError{at: open.at, msg: fmt.Sprintf("there is no tag %q here", open.text)}
	if nearest := diag.Nearest(open.text, slices.Concat(tagNames, closers)); nearest != "" {
		problem.hint = fmt.Sprintf("did you mean %q?", nearest)
	}
	if len(closers) > 0 {
		problem.msg += fmt.Sprintf("; the open block ends with %q", closers[len(closers)-1])
	}
	panic(problem)
}

// scoped reads a statement whose body has variables of its own.
func (p *parser) scoped(open token) stmt {
	guarded, loops := p.guarded, p.loops
	defer func() { p.guarded, p.loops, p.scopes = guarded, loops, p.scopes-1 }()
	p.scopes++
	if open.text == "for" {
		return p.forStatement(open)
	}
	p.guarded = false
	switch open.text {
	case "with":
		return p.with(open)
	case "filter":
		return &printStmt{p.capture(open, true)}
	case "autoescape":
		return p.autoescape(open)
	case "set":
		return &printStmt{p.capture(open, false)}
	}
	p.loops = 0
	switch open.text {
	case "macro":
		name := p.assignable()
		p.expect("(")
		return &setStmt{&target{name: name}, p.macroBody(open, p.signature(name))}
	case "call":
		return p.callBlock(open)
	}
	return p.block(open)
}

func (p *parser) ifStatement(open token) stmt {
	defer func(guarded bool) { p.guarded = guarded }(p.guarded)
	p.guarded = true
	s := &ifStmt{}
	closer := "elif"
	for closer == "elif" {
		b := branch{at: p.peek().at, test: p.tuple(p.or)}
		b.body, closer = p.inner(open, "elif", "else", "endif")
		s.branches = append(s.branches, b)
	}
	if closer == "else" {
		s.otherwise, _ = p.inner(open, "endif")
	}
	return s
}

func (p *parser) forStatement(open token) stmt {
	s := &forStmt{target: p.targets(false)}
	if s.target.binds("loop") {
		failAt(open.at, `"loop" cannot be a loop's variable`)
	}
	p.expect("in")
	s.over = p.tuple(p.or)
	p.guarded = false
	if p.accept("if") {
		s.filter = p.expression()
	}
	s.recursive = p.accept("recursive")
	var closer string
	p.loops++
	s.body, closer = p.inner(open, "else", "endfor")
	p.loops--
	if closer == "else" {
		s.otherwise, _ = p.inner(open, "endfor")
	}
	return s
}

func (p *parser) assignable() string {
	if _, constant := namedConstants[p.peek().text]; constant {
		failAt(p.peek().at, "nothing can be assigned to %s", p.peek())
	}
	return p.name()
}

// targets reads what is assigned to: a name, or names to unpack into. dotted allows a namespace's attribute.
func (p *parser) targets(dotted bool) *target {
	defer p.surface(p.depth)
	p.deeper()
	one := func() *target {
		if p.accept("(") {
			t := p.targets(false)
			p.expect(")")
			return t
		}
		t := &target{name: p.assignable()}
		if dotted && p.accept(".") {
			t.attr = p.name()
		}
		return t
	}
	first := one()
	if !p.peek().is(",") {
		return first
	}
	many := &target{parts: []*target{first}}
	for p.accept(",") && !p.atTupleEnd() && !p.peek().is("in") {
		many.parts = append(many.parts, one())
	}
	return many
}

func (p *parser) set(open token) stmt {
	s := &setStmt{target: p.targets(true)}
	switch {
	case p.accept("="):
		s.value = p.tuple(p.expression)
	case p.peek().is("[") || p.peek().is("."):
		panic(syntaxError{p.peek().at, "set assigns only to a variable or to a namespace's attribute",
			"to change a dictionary, write {% set _ = name.update({key: value}) %}"})
	default:
		s.value = p.scoped(open).(*printStmt).value
	}
	return s
}

// capture reads the filters and the body of a set or filter block. bare says that the first filter has no bar.
func (p *parser) capture(open token, bare bool) expr {
	defer p.surface(p.depth)
	captured := &captureExpr{}
	var e expr = captured
	for ; bare || p.accept("|"); bare = false {
		p.deeper()
		e = p.filter(e)
	}
	captured.body, _ = p.inner(open, "end"+open.text)
	return e
}

func (p *parser) print(open token) stmt {
	var list body
	for more := !p.atTupleEnd(); more; more = p.accept(",") {
		list = append(list, step{&printStmt{p.expression()}, open.at})
	}
	return list
}

func (p *parser) with(open token) stmt {
	s := &withStmt{}
	for more := !p.atTupleEnd(); more; more = p.accept(",") {
		t := p.targets(false)
		p.expect("=")
		s.sets = append(s.sets, setStmt{t, p.expression()})
	}
	s.body, _ = p.inner(open, "endwith")
	return s
}

func (p *parser) autoescape(open token) stmt {
	if on, ok := p.expression().(*constExpr); !ok || on.value != false {
		panic(syntaxError{open.at, "autoescape can only be switched off", "escape each value with the filter e"})
	}
	s := &withStmt{}
	s.body, _ = p.inner(open, "endautoescape")
	return s
}

func (p *parser) extension(open token) stmt {
	enabled, name := p.env.LoopControls, "loopcontrols"
	if open.text == "do" {
		enabled, name = p.env.Do, "do"
	}
	switch {
	case !enabled:
		panic(syntaxError{open.at, fmt.Sprintf("the tag %q is not enabled", open.text),
			"add jinja2.ext." + name + " to the setting jinja2_extensions"})
	case open.text == "do":
		return &setStmt{value: p.tuple(p.expression)}
	case p.loops == 0:
		failAt(open.at, "%s is outside a loop", open.text)
	case open.text == "break":
		return jumpBreak
	}
	return jumpContinue
}

// signature reads a macro's parameters, after the opening bracket.
func (p *parser) signature(name string) *macroExpr {
	m := &macroExpr{name: name}
	p.commaList(")", func() {
		at, param := p.peek().at, p.assignable()
		if slices.Contains(m.params, param) {
			failAt(at, "the parameter %q is there twice", param)
		}
		m.params = append(m.params, param)
		if p.accept("=") {
			m.defaults = append(m.defaults, p.expression())
		} else if m.defaults != nil {
			failAt(at, "the parameter %q needs a default, as the one before it has one", param)
		}
	})
	return m
}

func (p *parser) macroBody(open token, m *macroExpr) *macroExpr {
	from := p.pos
	m.body, _ = p.inner(open, "end"+open.text)
	uses := func(name string) bool {
		for i := from; i < p.pos; i++ {
			if p.tokens[i].is(name) && !p.tokens[i-1].is(".") {
				return !slices.Contains(m.params, name)
			}
		}
		return false
	}
	m.varargs, m.kwargs, m.caller = uses("varargs"), uses("kwargs"), uses("caller")
	return m
}

func (p *parser) callBlock(open token) stmt {
	caller := &macroExpr{name: "caller"}
	if p.accept("(") {
		caller = p.signature("caller")
	}
	call, ok := p.expression().(*callExpr)
	if !ok {
		failAt(open.at, "call needs a macro with its arguments, such as call name()")
	}
	call.args.names = append(call.args.names, "caller")
	call.args.named = append(call.args.named, p.macroBody(open, caller))
	return &printStmt{call}
}

func (p *parser) block(open token) stmt {
	b := &blockStmt{name: p.name(), template: p.Template}
	b.scoped = p.accept("scoped")
	b.required = p.accept("required")
	if slices.ContainsFunc(p.blocks, func(other *blockStmt) bool { return other.name == b.name }) {
		failAt(open.at, "the block %q is defined twice", b.name)
	}
	p.blocks = append(p.blocks, b)
	b.body, _ = p.inner(open, "endblock")
	p.accept(b.name)
	return b
}

// composition reads a statement that names another file.
func (p *parser) composition(open token) stmt {
	file := p.expression()
	p.note(Use{Kind: UsesFile, Name: Expr{file}, Optional: p.peek().is("ignore")}, open.at)
	switch open.text {
	case "extends":
		if p.scopes > 0 {
			failAt(open.at, "extends cannot be inside a loop, a macro or a block")
		}
		return &extendsStmt{file}
	case "include":
		s := &includeStmt{file: file}
		if s.optional = p.accept("ignore"); s.optional {
			p.expect("missing")
		}
		s.context = p.context(true)
		return s
	case "import":
		p.expect("as")
		return &importStmt{file: file, alias: p.assignable(), context: p.context(false)}
	}
	s := &importStmt{file: file}
	p.expect("import")
	for more := true; more && !p.atContext(); more = p.accept(",") {
		at, name := p.peek().at, p.assignable()
		if name[0] == '_' {
			failAt(at, "%q cannot be imported, as it starts with an underscore", name)
		}
		alias := name
		if p.accept("as") {
			alias = p.assignable()
		}
		s.names = append(s.names, [2]string{name, alias})
	}
	s.context = p.context(false)
	return s
}

func (p *parser) atContext() bool {
	return (p.peek().is("with") || p.peek().is("without")) && p.second().is("context")
}

func (p *parser) context(fallback bool) bool {
	if !p.atContext() {
		return fallback
	}
	with := p.next().is("with")
	p.next()
	return with
}
