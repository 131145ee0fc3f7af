package jinja

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// document is a template that is being rendered, with those that it extends.
type document struct {
	top *frame
	// blocks holds each block's definitions, the one that counts first.
	blocks map[string][]*blockStmt
	parent *Template
	// isolated hides the host's variables, as "without context" does.
	isolated bool
}

// render runs a template with f as its top frame, and then the template that it extends.
func (f *frame) render(t *Template, out *output) error {
	doc := f.doc
	f.template, doc.top, doc.parent = t, f, nil
	for _, b := range t.blocks {
		if doc.blocks == nil {
			doc.blocks = map[string][]*blockStmt{}
		}
		doc.blocks[b.name] = append(doc.blocks[b.name], b)
	}
	muted := out.muted
	if err := t.body.run(f, out); err != nil || doc.parent == nil {
		return err
	}
	out.muted = muted
	return f.nested(func() error { return f.render(doc.parent, out) })
}

// load returns the template that an expression names, or the first that exists of a list.
func (f *frame) load(file expr) (*Template, error) {
	v, err := f.use(file)
	if err != nil {
		return nil, err
	}
	names, many := value.Seq(v)
	if !many && v != nil {
		names = []any{v}
	}
	err = fmt.Errorf("%w: the list of names is empty", ErrNoTemplate)
	for _, name := range names {
		switch name := value.Unmarked(name).(type) {
		case *value.Undefined:
		case string:
			var t *Template
			if t, err = f.host.Load(name, f.template.syntax); !errors.Is(err, ErrNoTemplate) {
				return t, err
			}
		default:
			return nil, fmt.Errorf("a template's name is a string, not %s", value.Repr(name))
		}
	}
	return nil, err
}

// guest renders another file as a document of its own, and returns its top frame.
func (f *frame) guest(t *Template, context bool, out *output) (*frame, error) {
	top := &frame{state: f.state, doc: &document{isolated: f.doc.isolated || !context}}
	if context {
		top.parent = f.snapshot()
	}
	return top, f.nested(func() error { return top.render(t, out) })
}

// snapshot returns the local variables as they are now.
func (f *frame) snapshot() *frame {
	frozen := &frame{}
	for ; f != nil; f = f.parent {
		frozen.vars = append(frozen.vars, f.vars...)
	}
	return frozen
}

type includeStmt struct {
	file              expr
	optional, context bool
}

func (s *includeStmt) run(f *frame, out *output) error {
	t, err := f.load(s.file)
	if err == nil {
		muted := out.muted // extends does not silence an include
		out.muted = false
		_, err = f.guest(t, s.context, out)
		out.muted = muted
	} else if s.optional && errors.Is(err, ErrNoTemplate) {
		return nil
	}
	return err
}

// importStmt imports a whole file under alias, or some of its names, each with an alias.
type importStmt struct {
	file    expr
	alias   string
	names   [][2]string
	context bool
}

func (s *importStmt) run(f *frame, _ *output) error {
	t, err := f.load(s.file)
	if err != nil {
		return err
	}
	m := &module{}
	top, err := f.guest(t, s.context, &m.out)
	if err != nil {
		return err
	}
	if m.exports = top.vars; s.alias != "" {
		f.set(s.alias, m)
	}
	for _, name := range s.names {
		v, ok := m.attribute(name[0])
		if !ok {
			v = undefined("the template %s does not define '%s'", t.position(0).File.Path, name[0])
		}
		f.set(name[1], v)
	}
	return nil
}

// module is an imported template.
type module struct {
	exports []binding
	out     output
}

func (m *module) TypeName() string { return "TemplateModule" }

func (m *module) String() string {
	text, _ := Text(m.out.result())
	return text
}

func (m *module) attribute(name string) (any, bool) {
	i := slices.IndexFunc(m.exports, func(b binding) bool { return b.name == name })
	if i < 0 || strings.HasPrefix(name, "_") {
		return nil, false
	}
	return m.exports[i].value, true
}

type extendsStmt struct{ file expr }

func (s *extendsStmt) run(f *frame, out *output) (err error) {
	if f.doc.parent != nil {
		return errors.New("a template can extend only one other")
	}
	f.doc.parent, err = f.load(s.file)
	out.muted = true
	return err
}

type blockStmt struct {
	name             string
	scoped, required bool
	body             body
	template         *Template
}

func (b *blockStmt) run(f *frame, out *output) error {
	if out.muted {
		return nil
	}
	ref := &blockRef{versions: f.doc.blocks[b.name], outer: f.doc.top}
	if b.scoped {
		ref.outer = f
	}
	if b.required && len(ref.versions) < 2 {
		return fmt.Errorf("the block %q is required, and no template fills it", b.name)
	}
	return f.nested(func() error { return ref.render(out) })
}

// blockRef is a block that can be called: super, or one of self's.
type blockRef struct {
	versions []*blockStmt
	outer    *frame
}

func (r *blockRef) TypeName() string { return "BlockReference" }
func (r *blockRef) String() string   { return "<block " + r.versions[0].name + ">" }

func (r *blockRef) attribute(name string) (any, bool) { return r.super(), name == "super" }

func (r *blockRef) super() any {
	if len(r.versions) == 1 {
		return undefined("no parent template has a block '%s'", r.versions[0].name)
	}
	return &blockRef{r.versions[1:], r.outer}
}

func (r *blockRef) render(out *output) error {
	f := r.outer.child()
	f.template = r.versions[0].template
	f.set("super", r.super())
	return r.versions[0].body.run(f, out)
}

func (r *blockRef) call(s *state, c *Call) (any, error) {
	c.Name = "a block"
	if _, err := c.Bind(nil); err != nil {
		return nil, err
	}
	return s.capture(r.render)
}

// blockSet is the variable self.
type blockSet struct{ doc *document }

func (blockSet) TypeName() string { return "TemplateReference" }
func (blockSet) String() string   { return "<TemplateReference None>" }

func (s blockSet) attribute(name string) (any, bool) {
	versions, ok := s.doc.blocks[name]
	return &blockRef{versions, s.doc.top}, ok
}
