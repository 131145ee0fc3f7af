// Package jinja parses and evaluates Jinja templates and expressions, as Ansible means them.
//
// A template gives a value, not always text: its one output if it has only one, and None if it has none. What is
// missing is a *value.Undefined, which travels through attributes, filters and calls, and fails only when it is used.
//
// A Template is parsed once and never changes, so that many goroutines can render it at once.
package jinja

import (
	"cmp"
	"errors"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Env is the language that templates are parsed in.
type Env struct {
	Library Library
	// Do enables the tag do, and LoopControls the tags break and continue.
	Do, LoopControls bool

	// note is set for a survey.
	note func(Use)
}

// Vars gives raw variables, and resolves them. A value.Mapping that is also a Vars is read without resolving more
// than is asked for. It must be comparable.
type Vars interface {
	Peek(name string) (raw any, ok bool)
	// Resolve works a raw value out in full. What fails becomes a *value.Undefined in its place.
	Resolve(raw any) any
}

// Host is the world outside a template.
type Host interface {
	Vars
	// Lookup serves the functions lookup, query and q.
	Lookup(*Call) (any, error)
	// Load finds a file for include, import or extends. If there is none, its error wraps ErrNoTemplate.
	Load(name string, syntax Syntax) (*Template, error)
	// Embedded gives the value of a string constant that holds a template.
	Embedded(*value.Template) any
}

// ErrNoTemplate says that a template file does not exist.
var ErrNoTemplate = errors.New("no such template file")

// Kind says where a template's text comes from.
type Kind uint8

const (
	// Inline is a string in a playbook or a variable. Inside {{ }}, a backslash in a string is an ordinary character.
	Inline Kind = iota
	// File is a file that is rendered.
	File
	// Part is a file that another includes, imports or extends. It has no header, and loses its last newline.
	Part
	// Expression is one expression without delimiters.
	Expression
	// Condition is an Expression whose string constants may hold templates.
	Condition
)

// Template is a parsed template or expression.
type Template struct {
	env    *Env
	text   string
	syntax Syntax
	body   body
	blocks []*blockStmt
	// file is set for a template that has a file to itself.
	file *diag.File
	// newlines is how many of them a text result must end in, and newline what is added to get there.
	newlines int
	newline  string

	mutates, volatile bool
	dependence        Dependence
}

// Source is what Parse reads.
type Source struct {
	Kind Kind
	Text string
	// Path names the file, for the kinds File and Part. The others give errors without a position, as one parse may
	// serve many places.
	Path string
	// Secret keeps the file's lines out of errors.
	Secret bool
	Syntax Syntax
}

// Parse reads a template or an expression. An error is a *diag.Error.
func (e *Env) Parse(source Source) (*Template, error) {
	kind, text, syntax := source.Kind, source.Text, source.Syntax
	t := &Template{env: e, text: unixLines(text), newline: cmp.Or(syntax.Newline, "\n")}
	l := &lexer{src: t.text, verbatim: kind == Inline}
	if kind == File || kind == Part {
		if t.file = (&diag.File{Path: source.Path}); !source.Secret {
			t.file.Text = t.text
		}
	}
	var err error
	if kind <= File && strings.HasPrefix(text, headerMark) {
		l.pos, err = syntax.readHeader(l.src)
	}
	if err == nil {
		t.syntax, err = syntax.complete()
	}
	if err != nil {
		return nil, diag.At(t.position(0), err)
	}
	l.Syntax = t.syntax
	switch {
	case kind >= Expression:
		err = t.build(l, func() { l.code(tag{kind: tagBare}) }, func(p *parser) {
			p.embedded = kind == Condition
			t.body = body{{stmt: &printStmt{p.expression()}}}
			p.expectKind(tokenEOF, "the end of the expression")
		})
	case kind == File && l.pos == 0 && !t.syntax.marks(text):
		t.body = body{{stmt: &textStmt{text}}}
	default:
		if kind != Part {
			t.newlines = trailingNewlines(text)
		}
		if !t.syntax.KeepTrailingNewline && len(l.src) > l.pos {
			l.src = strings.TrimSuffix(l.src, "\n")
		}
		err = t.build(l, l.template, func(p *parser) { t.body = p.statements() })
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

func unixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

func trailingNewlines(text string) int { return len(text) - len(strings.TrimRight(text, "\n")) }

// Mutates reports whether t may change a list or a dictionary. A Mapping that it reads must then give copies.
func (t *Template) Mutates() bool { return t.mutates }

// Volatile reports whether t may give different results for the same variables, as with random or a lookup.
func (t *Template) Volatile() bool { return t.volatile }

// Render evaluates t. The result may hold undefined values and Omit: see Finalize. An error is a *diag.Error.
func (t *Template) Render(host Host) (result any, err error) {
	defer func() { // a fault in a filter must fail one task, and not end a run halfway
		if fault := recover(); fault != nil {
			result, err = nil, diag.Errorf(diag.Pos{}, "internal error in a template: %v", fault).
				WithHint("this is a fault in Playwarden; please report it with the template")
		}
	}()
	s := &state{host: host, library: t.env.Library, private: t.mutates}
	s.root = frame{state: s, doc: &s.doc}
	defer s.end()
	if err := s.root.render(t, &s.out); err != nil {
		return nil, err
	}
	result = s.out.result()
	if text, ok := value.AsString(result); ok && t.newlines > trailingNewlines(text) {
		return markupIf(result, text+strings.Repeat(t.newline, t.newlines-trailingNewlines(text))), nil
	}
	return result, nil
}

// position returns the place of a byte of t's file, if it has one.
func (t *Template) position(at int) diag.Pos {
	if t.file == nil {
		return diag.Pos{}
	}
	before := t.text[:at]
	column := len([]rune(before[strings.LastIndexByte(before, '\n')+1:]))
	return diag.Pos{File: t.file, Line: int32(strings.Count(before, "\n") + 1), Col: int32(column + 1)}
}
