package pyplugin

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// call is one request to a process, with the questions that it asks before it answers.
type call struct {
	*Plugins
	process *process
	wire    *wire
	templar *templar.Templar
	// runtime is nil for a lookup.
	runtime jinja.Runtime
	pos     diag.Pos
	// serve, if set, answers the questions that only this kind of plugin may ask.
	serve func(question) (any, error)
	// say, if set, shows what the plugin displays. silent drops that, and its warnings.
	say    func(text string)
	silent bool
}

// question is what a plugin asks of the engine.
type question struct {
	name    string
	subject any
	args    []any
	options *value.Map
}

func (q question) text() string { return value.StrOrEmpty(q.subject) }

func (q question) unknown() error { return fmt.Errorf("a plugin cannot ask for %q here", q.name) }

// lease is an evaluation's hold on a helper. It may call that again while it waits: a lookup reads a variable that
// uses a filter.
type lease struct {
	process *process
	wire    wire
}

// use calls a filter, a test or a lookup.
func (p *Plugins) use(plugin Plugin, c *call, args []any, kwargs *value.Map) (any, error) {
	if err := p.Refuse(plugin); err != nil {
		return nil, err
	}
	evaluation := c.templar.Evaluation()
	held, nested := p.leases.Load(evaluation)
	if !nested {
		helper, err := p.templating.take(context.Background())
		if err != nil {
			return nil, err
		}
		defer p.templating.give(helper)
		held = &lease{process: helper}
		p.leases.Store(evaluation, held)
		defer p.leases.Delete(evaluation)
	}
	c.Plugins, c.process, c.wire = p, held.(*lease).process, &held.(*lease).wire
	return c.invoke(plugin, "call", value.NewList(args...), kwargs.Clone(), variables{c.templar})
}

// invoke has a plugin do something, and loads it first if the helper has not yet.
func (c *call) invoke(plugin Plugin, do string, given ...any) (any, error) {
	request := value.MapOf("do", "load", "kind", string(plugin.Kind), "name", plugin.Name, "path", plugin.Path)
	if id := (key{plugin.Kind, plugin.Name}); !c.process.loaded[id] {
		if _, err := c.run(request, startPatience); err != nil {
			return nil, err
		}
		c.process.loaded[id] = true
	}
	encoded, err := c.wire.encode(value.Tuple(given), 0)
	if err != nil {
		return nil, err
	}
	request.Update(value.MapOf("do", do, "given", encoded))
	return c.run(request, c.process.patience)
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
		case message.Has("warning"), message.Has("deprecated"), message.Has("say"):
			c.tell(message)
		case message.Has("progress"):
			deadline = time.Now().Add(patience)
		case message.Has("ask"):
			// The time that the engine takes, say for a module, is not the plugin's.
			asked := time.Now()
			request = c.answer(message)
			deadline = deadline.Add(time.Since(asked))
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

// tell passes on what a plugin has to say to the user.
func (c *call) tell(message *value.Map) {
	switch {
	case c.silent:
	case message.Has("warning"):
		c.Warn.At(c.pos, "%s", value.Str(message.Value("warning")))
	case message.Has("deprecated"):
		c.Warn.Deprecated(c.pos, "%s", value.Str(message.Value("deprecated")))
	case c.say != nil:
		c.say(value.Str(message.Value("say")))
	}
}

// answer replies to what a plugin asks of the engine. A failure goes there as an undefined value, so that it comes
// back whole.
func (c *call) answer(message *value.Map) *value.Map {
	answer, err := c.wire.encode(jinja.Loosely(c.work(message)), 0)
	if err != nil {
		answer = c.wire.undefined(&value.Undefined{Broken: err})
	}
	return value.MapOf("value", answer)
}

func (c *call) work(message *value.Map) (any, error) {
	decoded, err := c.wire.decode(message.Value("about"))
	about, _ := value.Seq(decoded)
	if err != nil || len(about) != 3 {
		return nil, errors.Join(errGarbled, err)
	}
	mapping, _ := about[0].(value.Mapping)
	args, _ := value.Seq(about[1])
	kwargs, _ := about[2].(*value.Map)
	q := question{name: value.Str(message.Value("ask")), subject: about[0], args: args, options: kwargs}
	switch ask := q.name; {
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
	case ask == "decrypt":
		plain, err := c.Files.Decrypt(q.text())
		return value.Bytes(plain), err
	case c.serve != nil:
		return c.serve(q)
	}
	return nil, q.unknown()
}

// variables shows a task's variables as a mapping.
type variables struct{ *templar.Templar }

func (v variables) Lookup(name string) (any, bool) { return v.Value(name) }
