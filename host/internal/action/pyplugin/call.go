package pyplugin

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// helper is the process that runs filters, tests and lookups. It serves one evaluation at a time, so that its end
// fails only that one. That evaluation may call it again while it waits: a lookup reads a variable that uses a filter.
type helper struct {
	mu      sync.Mutex
	free    sync.Cond
	owner   any
	depth   int
	process *process
	closed  bool
	// wire belongs to the owner.
	wire wire
}

var errClosed = errors.New("the run has been stopped")

// acquire waits for the helper, and reports whether the evaluation had it already.
func (h *helper) acquire(evaluation any) (nested bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for h.depth > 0 && h.owner != evaluation {
		h.free.Wait()
	}
	h.owner = evaluation
	h.depth++
	return h.depth > 1
}

func (h *helper) release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.depth--; h.depth == 0 {
		h.owner = nil
		h.wire.forget()
		h.free.Signal()
	}
}

// swap puts a process in the place of the one that runs, which it stops. It reports false once the helper is closed.
func (h *helper) swap(next *process) bool {
	h.mu.Lock()
	old, open := h.process, !h.closed
	if open {
		h.process = next
	} else {
		old = next
	}
	h.mu.Unlock()
	old.stop()
	return open
}

func (h *helper) close() {
	h.mu.Lock()
	old := h.process
	h.process, h.closed = nil, true
	h.mu.Unlock()
	old.stop()
}

// running returns the helper's process. It starts one if there is none, or if that does not know all the folders.
func (p *Plugins) running(nested bool) (*process, error) {
	p.mu.Lock()
	setup := p.setup()
	p.mu.Unlock()
	p.helper.mu.Lock()
	current, closed := p.helper.process, p.helper.closed
	p.helper.mu.Unlock()
	switch {
	case closed:
		return nil, errClosed
	case current != nil && !current.ended() && (nested || value.Equal(current.setup, setup)):
		return current, nil
	}
	next, err := p.start(setup)
	if err == nil && !p.helper.swap(next) {
		return nil, errClosed
	}
	return next, err
}

// call is one request to a process, with the questions that it asks before it answers.
type call struct {
	*Plugins
	process *process
	wire    *wire
	templar *templar.Templar
	// runtime is nil for a lookup.
	runtime jinja.Runtime
	pos     diag.Pos
}

// use calls a filter, a test or a lookup.
func (p *Plugins) use(plugin Plugin, c *call, args []any, kwargs *value.Map) (result any, err error) {
	if err := p.refuse(plugin); err != nil {
		return nil, err
	}
	nested := p.helper.acquire(c.templar.Evaluation())
	defer p.helper.release()
	c.Plugins, c.wire = p, &p.helper.wire
	if c.process, err = p.running(nested); err != nil {
		return nil, err
	}
	if id := (key{plugin.Kind, plugin.Name}); !c.process.loaded[id] {
		if _, err := c.run(value.MapOf("do", "load", "kind", string(plugin.Kind), "name", plugin.Name, "path", plugin.Path), startPatience); err != nil {
			return nil, err
		}
		c.process.loaded[id] = true
	}
	given, err := c.wire.encode(value.Tuple{value.NewList(args...), kwargs.Clone(), variables{c.templar}}, 0)
	if err != nil {
		return nil, err
	}
	return c.run(value.MapOf("do", "call", "kind", string(plugin.Kind), "name", plugin.Name, "given", given), c.process.patience)
}

// run sends a request and returns its result.
func (c *call) run(request *value.Map, patience time.Duration) (any, error) {
	deadline := time.Now().Add(patience)
	c.process.output.reset()
	for {
		message, err := c.process.exchange(request, deadline)
		switch request = nil; {
		case err != nil:
			return nil, err
		case message.Has("warning"):
			c.Warn.At(c.pos, "%s", value.Str(message.Value("warning")))
		case message.Has("deprecated"):
			c.Warn.Deprecated(c.pos, "%s", value.Str(message.Value("deprecated")))
		case message.Has("ask"):
			request = c.answer(message)
		case message.Has("error"):
			return nil, errors.New(value.Str(message.Value("error")))
		default:
			result, err := c.wire.decode(message.Value("value"))
			if missing, ok := result.(*value.Undefined); ok {
				return nil, missing
			}
			return result, err
		}
	}
}

// answer replies to what a plugin asks of the engine. A failure goes there as an undefined value, so that it comes
// back whole.
func (c *call) answer(question *value.Map) *value.Map {
	answer, err := c.wire.encode(jinja.Loosely(c.work(question)), 0)
	if err != nil {
		answer = c.wire.undefined(&value.Undefined{Broken: err})
	}
	return value.MapOf("value", answer)
}

func (c *call) work(question *value.Map) (any, error) {
	decoded, err := c.wire.decode(question.Value("about"))
	about, _ := value.Seq(decoded)
	if err != nil || len(about) != 3 {
		return nil, errors.Join(errGarbled, err)
	}
	mapping, _ := about[0].(value.Mapping)
	args, _ := value.Seq(about[1])
	kwargs, _ := about[2].(*value.Map)
	switch ask := question.Value("ask"); {
	case ask == "keys" && mapping != nil:
		return value.ListOf(mapping.Names()), nil
	case ask == "entry" && mapping != nil:
		if v, ok := mapping.Lookup(value.Str(about[1])); ok {
			return value.NewList(v), nil
		}
		return value.NewList(), nil
	case ask == string(Filter) && c.runtime != nil:
		return c.runtime.Filter(value.Str(about[0]), args, kwargs)
	case ask == string(Test) && c.runtime != nil:
		return c.runtime.Test(value.Str(about[0]), args, kwargs)
	}
	return nil, fmt.Errorf("a plugin cannot ask for this %s here", value.Str(question.Value("ask")))
}

// variables shows a task's variables as a mapping.
type variables struct{ *templar.Templar }

func (v variables) Lookup(name string) (any, bool) { return v.Value(name) }
