package templar

import (
	"sync"

	"github.com/playwarden/playwarden/host/internal/base/bounded"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/format/vault"
)

// cacheBytes bounds the source text whose parses are kept. Each entry counts for entryBytes more.
const cacheBytes, entryBytes = 32 << 20, 256

// source is all that a parse depends on. The text is part of it, so a file that changes during a run is parsed anew.
type source struct {
	kind       jinja.Kind
	text, path string
	// syntax is nil for the default. It is a jinja.Syntax otherwise.
	syntax any
}

type parse struct {
	env      *jinja.Env
	template *jinja.Template
	err      error
}

// cache keeps parses, and starts afresh when it is full.
type cache struct {
	mu      sync.RWMutex
	entries map[source]parse
	size    int
}

func (e *Engine) parse(s source) (*jinja.Template, error) {
	p := e.cached(s)
	return e.admit(&p)
}

func (e *Engine) cached(s source) parse {
	c, env := &e.parsed, e.env.Load()
	c.mu.RLock()
	p, ok := c.entries[s]
	c.mu.RUnlock()
	if ok && p.env == env {
		return p
	}
	p.env = env
	syntax, _ := s.syntax.(jinja.Syntax)
	p.template, p.err = env.Parse(jinja.Source{Kind: s.kind, Text: s.text, Path: s.path, Secret: isVault(s.path), Syntax: syntax})
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil || c.size > cacheBytes {
		c.entries, c.size = map[source]parse{}, 0
	}
	c.entries[s] = p
	c.size += len(s.text) + entryBytes
	return p
}

// isVault reports whether a file is encrypted on disk.
func isVault(path string) bool {
	if path == "" {
		return false
	}
	const headerSize = 64
	return vault.IsVault(bounded.Head(path, headerSize))
}

// inline returns the parse that a template carries.
func (e *Engine) inline(t *value.Template) (*jinja.Template, error) {
	p, ok := t.Compiled.Load().(*parse)
	if env := e.env.Load(); !ok || p.env != env {
		p = new(e.cached(source{kind: jinja.Inline, text: t.Text}))
		t.Compiled.Store(p)
	}
	return e.admit(p)
}
