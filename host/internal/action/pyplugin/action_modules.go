package pyplugin

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// This file runs the modules and the other actions that an action plugin asks for.

// alteredTask is the task as the plugin has left it.
type alteredTask struct {
	action.Task
	target *conn.Target
	env    map[string]string
}

func (t alteredTask) Target() (*conn.Target, error)           { return t.target, nil }
func (t alteredTask) Environment() (map[string]string, error) { return t.env, nil }

// callOf returns a call of another action. As in Ansible, that gets no module_defaults of its own.
func (r *actionRun) callOf(other action.Action, args *value.Map) *action.Call {
	c := *r.Call
	c.Name, c.Args, c.Kept, c.Async = other.Name(), args, args, 0
	// Plugins count on the key invocation, which a loop's items get. The fact of a discovered Python is not theirs to set.
	c.InLoop, c.KeepsFacts = true, false
	return &c
}

// findAction returns the name of the Python plugin that a name means, "" if the engine runs it, or nil for nothing.
func (r *actionRun) findAction(name string) (any, error) {
	found, err := r.Task.Find(name)
	if errors.Is(err, playbook.ErrUnknownModule) {
		return nil, nil
	}
	if python, ok := found.(*ActionPlugin); ok {
		return python.Plugin.Name, nil
	}
	return "", err
}

func (r *actionRun) runAction(q question) (any, error) {
	other, err := r.Task.Find(q.text())
	if err != nil {
		return nil, err
	}
	c := r.callOf(other, argumentsOf(q))
	c.Templar = r.renderer.scope(q.options)
	for _, name := range other.Traits().Lazy {
		if err := r.admitLazy(c.Args, name); err != nil {
			return nil, err
		}
	}
	return r.run(other, c, q.options)
}

// admitLazy checks an argument that a statement evaluates, such as assert's that.
func (r *actionRun) admitLazy(args *value.Map, name string) error {
	items, isList := value.Seq(args.Value(name))
	if !isList {
		items = []any{args.Value(name)}
	}
	for _, item := range items {
		if text, isText := item.(string); isText && name != "msg" {
			if err := r.renderer.checkExpression(text); err != nil {
				return err
			}
		}
	}
	return nil
}

func argumentsOf(q question) *value.Map {
	given, _ := plain(q.options.Value("arguments")).(*value.Map)
	args := value.NewMap(given.Len())
	for name, v := range given.Named() {
		if !strings.HasPrefix(name, "_ansible_") {
			args.Set(name, v)
		}
	}
	return args
}

// runModule runs a module alone, without the action plugin of the same name.
func (r *actionRun) runModule(q question) (any, error) {
	args, name := argumentsOf(q), q.text()
	if fqcn.Short(name) == "command" && value.Truth(args.Value("_uses_shell")) {
		name = "ansible.builtin.shell"
	}
	module, err := r.Task.Find(name)
	if python, ok := module.(*ActionPlugin); ok {
		module, err = python.Module()
	}
	if err != nil {
		return nil, err
	}
	traits := module.Traits()
	if traits.Local {
		return nil, diag.Errorf(r.Pos, "%s runs %s as a module, and that is an action of the controller's", r.Name, name)
	}
	if traits.Options != nil {
		cleanUp, err := r.adapt(module.Name(), args)
		defer cleanUp()
		if err != nil {
			return nil, err
		}
	}
	for name := range args.Clone().Named() {
		if traits.Options != nil && value.Truth(q.options.Value("lenient")) && argspec.Lookup(traits.Options, name) == nil {
			args.Delete(name)
		}
	}
	return r.run(module, r.callOf(module, args), q.options)
}

// adapt changes the arguments for one of Ansible's modules into those for the built-in one, which does the work of
// Ansible's action too: so its src is on the controller, where the module's is on the target.
func (r *actionRun) adapt(module string, args *value.Map) (cleanUp func(), err error) {
	cleanUp = func() {}
	basename := value.StrOrEmpty(args.Value("_original_basename"))
	args.Delete("_original_basename")
	args.Delete("_uses_shell")
	switch module {
	case "ansible.builtin.template", "ansible.builtin.fetch", "ansible.builtin.script":
		return cleanUp, diag.Errorf(r.Pos, "%s runs %s as a module, and that is an action of the controller's", r.Name, module)
	case "ansible.builtin.unarchive", "ansible.builtin.assemble", "ansible.builtin.uri":
		if args.Has("src") {
			args.Delete("copy")
			args.Set("remote_src", true)
		}
	case "ansible.builtin.stat":
		args.Delete("get_size")
	case "ansible.builtin.file":
		return cleanUp, r.completePath(args, basename)
	case "ansible.builtin.copy":
		if args.Has("src") && !value.BoolOr(args.Value("remote_src"), false) {
			return r.bringSource(args, basename)
		}
	}
	return cleanUp, nil
}

// completePath makes file's path, if that is a folder, lead to the file in it that has a name.
func (r *actionRun) completePath(args *value.Map, basename string) error {
	for _, option := range []string{"path", "dest", "name"} {
		path := value.StrOrEmpty(args.Value(option))
		if path == "" || basename == "" {
			continue
		}
		replies, err := r.target.Do(r.ctx, conn.Batch{Ops: []abi.Op{{Stat: &abi.Stat{Path: path + "/."}}}})
		if err != nil {
			return err
		}
		if file := replies[0].File; file != nil && file.Type == abi.Directory {
			args.Set(option, filepath.Join(path, basename))
		}
	}
	return nil
}

// bringSource fetches back the file that the plugin has put on the target. With remote_src, copy would instead give
// dest the mode and the owner of that temporary file.
func (r *actionRun) bringSource(args *value.Map, basename string) (cleanUp func(), err error) {
	dir, err := os.MkdirTemp("", "playwarden-copy-")
	if err != nil {
		return func() {}, err
	}
	remote := value.Str(args.Value("src"))
	local := filepath.Join(dir, filepath.Base(cmp.Or(basename, remote)))
	args.Delete("content")
	args.Update(value.MapOf("src", local, "decrypt", false))
	cleanUp = func() { _ = os.RemoveAll(dir) } // It is private, and among the temporary files.
	if err = r.download(r.acting(false), remote, local); err != nil && r.ctx.Err() == nil {
		// The become user may have made it.
		err = r.download(r.target, remote, local)
	}
	return cleanUp, err
}

// run runs another action in the modes that the plugin's task has now, and returns its result.
func (r *actionRun) run(other action.Action, c *action.Call, modes *value.Map) (any, error) {
	if missing := value.FindUndefined(c.Args); missing != nil {
		return nil, missing
	}
	task := alteredTask{Task: c.Task, target: r.acting(value.Truth(modes.Value("become"))), env: map[string]string{}}
	environment, _ := plain(modes.Value("environment")).(*value.Map)
	for name, v := range environment.Named() {
		task.env[name] = value.Str(v)
	}
	c.Task, c.Check, c.Diff = task, value.Truth(modes.Value("check")), value.Truth(modes.Value("diff"))
	c.Async = value.IntOr(modes.Value("job"), 0)
	outcome, err := other.Run(r.ctx, c)
	values := outcome.Values.Clone()
	if failure, isVerdict := errors.AsType[*action.Failure](err); isVerdict {
		values.Update(value.MapOf("failed", true, "msg", diag.At(r.Pos, failure.Err).Msg))
	} else if err != nil {
		return nil, err
	}
	r.secret = r.secret || outcome.Secret
	r.effects.Inventory = cmp.Or(outcome.Effects.Inventory, r.effects.Inventory)
	if outcome.Show {
		values.Set("_ansible_verbose_always", true)
	}
	if !values.Has("invocation") && !other.Traits().Local {
		values.Set("invocation", value.MapOf("module_args", value.NewMap(0)))
	}
	return values, nil
}
