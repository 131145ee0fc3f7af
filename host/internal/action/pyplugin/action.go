package pyplugin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// invocationVerbosity is the number of -v from which a result shows a module's arguments.
const invocationVerbosity = 3

var bypassesHostLoop = regexp.MustCompile(`(?m)^\s+BYPASS_HOST_LOOP\b[^=\n]*=\s*True\b`)

// ActionPlugin is an action plugin, as one action.Action.
type ActionPlugin struct {
	Plugin Plugin
	// Module returns the module that the name would mean without this plugin.
	Module func() (action.Action, error)

	plugins *Plugins
	name    string
	source  string
	once    bool
}

// NewAction returns the action that a task's name means, if that leads to a plugin. It runs nothing.
func (p *Plugins) NewAction(name string, plugin Plugin, module func() (action.Action, error)) *ActionPlugin {
	text, _ := os.ReadFile(plugin.Path) // Loading it reports what is wrong.
	return &ActionPlugin{Plugin: plugin, Module: module, plugins: p, name: name, source: string(text), once: bypassesHostLoop.Match(text)}
}

// FindAction returns the action plugin with a name. It has no Path if there is none.
func (p *Plugins) FindAction(name string) (Plugin, error) {
	f := p.find(Action, name, func(string) bool { return false })
	return f.Plugin, f.err
}

// Name returns the name under which the action has its module_defaults.
func (a *ActionPlugin) Name() string { return a.name }

// FreeForm is false: only ansible-core's own actions take a command line.
func (*ActionPlugin) FreeForm() bool { return false }

// Check finds nothing, since only the plugin knows its parameters.
func (*ActionPlugin) Check(*value.Map, diag.Pos) error { return nil }

// Traits are the careful ones, since a plugin may do anything.
func (a *ActionPlugin) Traits() action.Traits { return action.Traits{Once: a.once} }

// actionRun is one call of an action plugin.
type actionRun struct {
	*action.Call
	ctx      context.Context
	renderer *renderer
	target   *conn.Target
	// secret and effects are what the actions that the plugin ran have asked for.
	secret  bool
	effects action.Effects
}

// Run has a helper run the plugin, and serves what that asks for meanwhile.
func (a *ActionPlugin) Run(ctx context.Context, given *action.Call) (action.Outcome, error) {
	target, err := given.Task.Target()
	if err != nil {
		return action.Outcome{}, err
	}
	entering := &modcall.Call{Pos: given.Pos, Target: target, Dir: given.Dir, Check: given.Check, Observers: given.Task.OperationObservers()}
	_, err = modcall.Enter(ctx, modcall.Entry{Call: entering, Args: given.Args})
	if err != nil {
		return action.Outcome{}, err
	}
	// Nothing holds a plugin's commands to check mode.
	if given.Planning {
		return action.Outcome{Values: value.MapOf("changed", false, "skipped", true, "msg", "a plan does not run an action plugin")}, nil
	}
	r := &actionRun{Call: given, ctx: ctx, target: target, renderer: &renderer{
		Plugins: a.plugins, templar: given.Templar, pos: given.Pos, source: a.source, strict: value.BoolOr(given.Args.Value("remote_src"), false),
	}}
	task, err := r.describeTask(a.name)
	if err != nil {
		return action.Outcome{}, err
	}
	settings, err := r.describeConnection()
	if err != nil {
		return action.Outcome{}, err
	}
	c := &call{wire: r.renderer.wire(), pos: given.Pos, serve: r.serve, say: given.Env.Say, silent: given.NoLog}
	answer, err := a.plugins.actions.invoke(ctx, c, a.Plugin, "run",
		task, settings, &rawVariables{given.Templar, given.Task.RawVar}, given.Dir, given.Env.Verbosity)
	if err != nil {
		return action.Outcome{Secret: r.secret}, a.explain(err, given.Pos)
	}
	parts, _ := value.Seq(answer)
	if len(parts) != 3 {
		return action.Outcome{}, errGarbled
	}
	opened, _ := value.Seq(parts[2])
	for _, path := range opened {
		given.Task.NoteRead(value.Str(path))
	}
	result, _ := parts[0].(*value.Map)
	return r.outcome(result, value.Truth(parts[1]))
}

// explain names the plugin in an error, unless that is the engine's own and has only passed through it.
func (a *ActionPlugin) explain(err error, pos diag.Pos) error {
	if passed, ok := errors.AsType[*value.Undefined](err); ok && passed.Broken != nil {
		return passed.Broken
	}
	return failure(a.Plugin, err, pos)
}

// outcome makes the plugin's result the task's. raised says that an exception gave it, which no condition overrules.
func (r *actionRun) outcome(result *value.Map, raised bool) (action.Outcome, error) {
	outcome := action.Outcome{
		Secret: r.secret || value.Truth(result.Value("_ansible_no_log")), Show: value.Truth(result.Value("_ansible_verbose_always")),
		Effects: r.effects,
	}
	if value.Truth(result.Value("unreachable")) {
		return outcome, &conn.UnreachableError{Err: errors.New(value.StrOrEmpty(plain(result.Value("msg"))))}
	}
	// Facts keep the templates that the plugin has marked, which are worked out when they are used.
	facts, _ := asData(result.Value("ansible_facts"), func(t *value.Template) any { return t }).(*value.Map)
	values := asData(result, r.shown).(*value.Map)
	if missing := value.FindUndefined(values); missing != nil {
		return outcome, missing
	}
	// Modules cannot set these keys, so they are the plugin's own.
	own := value.NewMap(0)
	for name, v := range values.Clone().Named() {
		switch name {
		case "ansible_stats", "add_host", "add_group", "parent_groups", "ansible_included_var_files":
			own.Set(name, v)
		case "invocation":
			if r.InLoop || r.Env.Verbosity >= invocationVerbosity {
				continue
			}
		default:
			if !strings.HasPrefix(name, "_ansible_") && name != "unreachable" {
				continue
			}
		}
		values.Delete(name)
	}
	values, err := modcall.Clean(r.Name, values, nil)
	if err != nil {
		return outcome, err
	}
	values.Update(own)
	outcome.Values = values
	if raised && value.Truth(values.Value("failed")) {
		return outcome, errors.New(value.StrOrEmpty(values.Value("msg")))
	}
	if allowed, _ := values.Value("ansible_facts").(*value.Map); allowed != nil {
		outcome.Effects.Facts = allowed.Clone()
		for name := range allowed.Named() {
			outcome.Effects.Facts.Set(name, facts.Value(name))
		}
	}
	return outcome, r.addEffects(&outcome, own)
}

// shown works out a template in a result as far as that takes no lookup. Otherwise its text stays.
func (r *actionRun) shown(t *value.Template) any {
	v := r.Templar.ResolveWithoutLookups(t)
	if value.FindUndefined(v) != nil {
		return t.Text
	}
	return v
}

// addEffects has the statements do what the plugin's result asks for, unless the plugin has run them itself.
func (r *actionRun) addEffects(outcome *action.Outcome, own *value.Map) error {
	effects := &outcome.Effects
	if stats, ok := own.Value("ansible_stats").(*value.Map); ok {
		data, _ := stats.Value("data").(*value.Map)
		effects.Stats = &action.Stats{
			Data: data, PerHost: value.BoolOr(stats.Value("per_host"), true), Aggregate: value.BoolOr(stats.Value("aggregate"), true),
		}
	}
	var name string
	var args *value.Map
	host, addsHost := own.Value("add_host").(*value.Map)
	switch {
	case effects.Inventory != nil:
		return nil
	case addsHost:
		vars, _ := host.Value("host_vars").(*value.Map)
		name, args = "add_host", value.Merge(vars, value.MapOf("name", host.Value("host_name"), "groups", host.Value("groups")))
	case own.Has("add_group"):
		name, args = "group_by", value.MapOf("key", own.Value("add_group"), "parents", own.Value("parent_groups"))
	default:
		return nil
	}
	statement, err := r.Task.Find("ansible.builtin." + name)
	if err != nil {
		return err
	}
	done, err := statement.Run(r.ctx, r.callOf(statement, args))
	if err != nil {
		return fmt.Errorf("%s returned what %s cannot do: %w", r.Name, name, err)
	}
	effects.Inventory = done.Effects.Inventory
	outcome.Values.Set("changed", done.Values.Value("changed"))
	return nil
}

// serve answers the plugin's questions.
func (r *actionRun) serve(q question) (any, error) {
	switch q.name {
	case "module":
		return r.runModule(q)
	case "action":
		return r.runAction(q)
	case "find_action":
		return r.findAction(q.text())
	case "exec":
		return r.exec(q)
	case "put":
		return nil, r.put(bytesOf(q.subject), bytesOf(q.options.Value("to")))
	case "fetch":
		return nil, r.fetch(bytesOf(q.subject), bytesOf(q.options.Value("to")))
	case "reset":
		r.target.Reset()
		return nil, nil
	case "target_vars":
		return r.targetVars(q.args)
	case "keyword":
		return r.keyword(q.text())
	}
	return r.renderer.serve(q)
}
