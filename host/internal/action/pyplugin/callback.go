package pyplugin

import (
	"encoding/json"
	"errors"
	"strconv"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
)

// Callbacks gives a run its Python callbacks.
type Callbacks struct {
	*Plugins
	Inventory *inventory.Inventory
	Templar   *templar.Engine
	Secrets   *secrets.Set
	// Flags is the command line, under the names that ansible-core's context.CLIARGS has.
	Flags *value.Map
}

// Event is an event, as a Wasm callback gets it, with the play or the task that it starts.
type Event struct {
	abi.Event
	Subject *Subject
}

// Subject is a play, or a task of one.
type Subject struct {
	Play *playbook.Play
	// Task is nil for a play.
	Task *playbook.Task
	// Scope returns the variables of a host, or with "" those that all have.
	Scope func(host string) (*vars.Scope, error)
}

// Printed is what a callback has written to abi.Stdout or abi.Stderr.
type Printed struct {
	Stream int
	Text   string
}

// FindCallback returns the callback with a name, which has no Path if there is none. With a Path, an error says why it may not run.
func (p *Plugins) FindCallback(name string) (Plugin, error) {
	f := p.find(Callback, name, func(string) bool { return false })
	if f.err != nil || f.Path == "" {
		return Plugin{}, f.err
	}
	return f.Plugin, p.Refuse(f.Plugin)
}

// RunningCallback is one callback in a helper of its own, so that its end takes no other with it. It is one goroutine's.
type RunningCallback struct {
	*Callbacks
	plugin  Plugin
	process *process
	// play and tasks are the subjects of the current play, whose variables the callback may ask for.
	play  *Subject
	tasks map[int]*Subject
	// mayChange says that the run waits for the callback, which may therefore change the inventory.
	mayChange bool
}

// Start starts a callback. prints says that it is the one that prints the run.
func (c *Callbacks) Start(plugin Plugin, run *abi.Run, prints bool) (*RunningCallback, []Printed, error) {
	c.mu.Lock()
	setup := c.setup()
	c.mu.Unlock()
	helper, err := c.start(callbackRole, setup, "ANSIBLE_FORCE_COLOR="+strconv.FormatBool(run.Color))
	if err != nil {
		return nil, nil, failure(plugin, err, diag.Pos{})
	}
	r := &RunningCallback{Callbacks: c, plugin: plugin, process: helper, tasks: map[int]*Subject{}}
	printed, err := r.invoke("start", c.Secrets.RedactValue(c.Flags), run.Verbosity, run.Columns, prints)
	return r, printed, err
}

// Close lets the callback's process end. Its threads and exit hooks, which may still be sending a report, get as long as
// an event does.
func (r *RunningCallback) Close() {
	inTime := r.process.stopWithin(r.process.patience)
	if !inTime {
		r.Warn.At(diag.Pos{}, "the callback %s was still at work %v after the run, and was ended", r.plugin.Name, r.process.patience)
	}
}

// Deliver returns what the callback prints for some events. After an error, it is closed.
func (r *RunningCallback) Deliver(events []Event) (printed []Printed, err error) {
	for len(events) > 0 {
		// A play's start goes alone, since it ends what is known of the play before.
		n := 1
		r.mayChange = events[0].Type == abi.EventPlayStart
		for !r.mayChange && n < len(events) && events[n].Type != abi.EventPlayStart {
			n++
		}
		described := value.NewList()
		for _, e := range events[:n] {
			text, _ := json.Marshal(e.Event) // A Wasm callback gets the same.
			described.Append(value.NewList(string(text), r.describe(e)))
		}
		more, err := r.invoke("events", described)
		if err != nil {
			return nil, err
		}
		printed, events = append(printed, more...), events[n:]
	}
	return printed, nil
}

func (r *RunningCallback) invoke(do string, given ...any) (printed []Printed, err error) {
	rendering := &renderer{Plugins: r.Plugins, templar: r.Templar.For(nil), pos: diag.In(r.plugin.Path)}
	c := &call{Plugins: r.Plugins, process: r.process, wire: rendering.wire()}
	c.serve = func(q question) (any, error) { return r.serve(q, rendering) }
	answer, err := c.invoke(r.plugin, do, given...)
	if err != nil {
		r.process.stop()
		return nil, failure(r.plugin, err, diag.Pos{})
	}
	pieces, _ := value.Seq(answer)
	for i := 0; i+1 < len(pieces); i += 2 {
		// The callback may have read variables, which are not redacted.
		printed = append(printed, Printed{value.IntOr(pieces[i], abi.Stdout), r.Secrets.Redact(bytesOf(pieces[i+1]))})
	}
	return printed, nil
}

func (r *RunningCallback) serve(q question, rendering *renderer) (any, error) {
	switch q.name {
	case "variables":
		return r.variables(value.IntOr(q.subject, 0), value.StrOrEmpty(q.options.Value("host")))
	case "groups":
		return r.Inventory.Groups(), nil
	case "hosts":
		hosts, _, err := r.Inventory.Select(q.text())
		names := value.NewList()
		for _, host := range hosts {
			names.Append(host.Name)
		}
		return names, err
	case "set_vars", "set_priority":
		if !r.mayChange {
			return nil, errors.New("it may change the inventory only as a play starts")
		}
		if q.name == "set_priority" {
			return nil, r.Inventory.SetPriority(q.text(), value.IntOr(q.options.Value("priority"), 1))
		}
		changes, _ := asData(q.options.Value("variables"), func(t *value.Template) any { return t }).(*value.Map)
		return nil, r.Inventory.SetHostVars(q.text(), changes)
	}
	return rendering.serve(q)
}

// variables returns those of a task, or with 0 of the play.
func (r *RunningCallback) variables(task int, host string) (any, error) {
	subject := r.tasks[task]
	if subject == nil {
		subject = r.play
	}
	if subject == nil {
		return nil, errors.New("it asks for variables outside a play")
	}
	scope, err := subject.Scope(host)
	if err != nil {
		return nil, err
	}
	return &rawVariables{scope.Templar(), scope.Lookup}, nil
}
