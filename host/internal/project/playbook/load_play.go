package playbook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/collection"
)

var promptKeys = []string{"name", "prompt", "default", "private", "confirm", "encrypt", "salt", "salt_size", "unsafe"}

func (l *loading) play(source *value.Map, pos diag.Pos, dir string, imports []*value.Map) *Play {
	l.onlyKeywords(source, onPlay)
	l.checkHosts(source, pos)
	if source.Has("user") && source.Has("remote_user") {
		l.failf(source.KeyPos("user"), "a play cannot have both user and remote_user").hint("keep remote_user")
	}
	play := &Play{Pos: pos, Dir: dir, Own: source, Vars: l.vars(source).Clone(), Exposed: &Exposed{merge: l.MergeHashes}}
	play.Context, play.OwnVars = &Context{play: play}, l.vars(source)
	if holder := collection.Holding(dir); holder != "" {
		play.Collections = []string{holder}
	}
	play.Context = l.inherit(play.Context, source, onPlay).clone()
	play.VarsFiles = play.Setting("vars_files").Items()
	play.Prompts = l.prompts(play.Setting("vars_prompt"))

	// An import's condition reaches the tasks, but not the handlers.
	for _, entry := range slices.Backward(imports) {
		play.Vars.Update(l.vars(entry))
		play.ImportVars = append(play.ImportVars, l.vars(entry))
		if s := settingOf(entry, "tags"); s != nil {
			play.set(Tags, s.Raw, s.Pos)
		}
	}
	ctx := play.clone()
	for _, entry := range imports {
		if s := settingOf(entry, "when"); s != nil {
			ctx.set(When, s.Raw, s.Pos)
		}
	}
	l.body(play, ctx)
	return play
}

func (l *loading) checkHosts(source *value.Map, pos diag.Pos) {
	if !source.Has("hosts") {
		l.failf(pos, "this play names no hosts").hint(`add "hosts:"; a file of tasks is run with import_tasks`)
		return
	}
	patterns := settingOf(source, "hosts").Items()
	if len(patterns) == 0 {
		l.failf(source.KeyPos("hosts"), "hosts cannot be empty").hint("name a host, a group or all")
	}
	for _, pattern := range patterns {
		if text, ok := value.Source(pattern.Raw); !ok || text == "" {
			l.failf(pattern.Pos, "hosts takes patterns as text, and this is %s", describe(pattern.Raw)).hint("quote it")
		}
	}
}

func (l *loading) prompts(s *Setting) []Prompt {
	var prompts []Prompt
	for _, item := range s.Items() {
		keys, _ := item.Raw.(*value.Map)
		if keys.Value("name") == nil {
			l.failf(item.Pos, "an entry of vars_prompt needs a name").hint(`write "- name: VARIABLE"`)
			continue
		}
		for key := range keys.Named() {
			if !slices.Contains(promptKeys, key) {
				l.failf(keys.KeyPos(key), "vars_prompt has no key %q", key).suggest(key, promptKeys)
			}
		}
		prompts = append(prompts, Prompt{Pos: item.Pos, Keys: keys})
	}
	return prompts
}

func (l *loading) body(play *Play, ctx *Context) {
	l.exposed = play.Exposed.add
	roles := l.playRoles(play.Setting("roles"), ctx)
	l.handlerList(play.Setting("handlers"), play.Context)
	section := func(keyword string) []Node { return l.tasks(play.Setting(keyword), ctx) }
	sections := [][]Node{section("pre_tasks"), append(roles, section("tasks")...), section("post_tasks")}
	play.Handlers = l.takeHandlers()

	play.Body = &Block{Main: []Node{l.gatherTask(play, ctx)}}
	if validation := l.playValidation(play, ctx); validation != nil {
		play.Body.Main = append(play.Body.Main, validation)
	}
	flush := &Task{Context: play.Context, Pos: play.Pos, Kind: Flush, Action: "meta"}
	forced := l.ForceHandlers
	if s := play.Setting("force_handlers"); s != nil {
		forced, _ = value.Boolean(l.staticValue(s, ctx))
	}
	for _, nodes := range sections {
		if forced {
			play.Body.Main = append(play.Body.Main, &Block{Main: nodes, Always: []Node{flush}})
		} else {
			play.Body.Main = append(append(play.Body.Main, nodes...), flush)
		}
	}
}

func (l *loading) staticValue(s *Setting, ctx *Context) any {
	if !value.IsRaw(s.Raw) {
		return s.Raw
	}
	v, err := l.Templar(ctx.play, ctx).Resolve(s.Raw)
	l.fail(err)
	return v
}

// implicitTask returns a call that nobody wrote.
func (l *loading) implicitTask(ctx *Context, pos diag.Pos, name, action string, args *value.Map) *Task {
	task := &Task{Context: ctx.clone(), Pos: pos, Name: name, Action: action, Args: []any{args}}
	l.resolveModule(task, nil, pos)
	task.refuseKeywords()
	return task
}

func (l *loading) gatherTask(play *Play, ctx *Context) *Task {
	args := value.NewMap(0)
	for _, keyword := range []string{"gather_subset", "gather_timeout", "fact_path"} {
		if s := play.Setting(keyword); s != nil {
			args.SetAt(keyword, s.Raw, s.Pos, s.Pos)
		}
	}
	task := l.implicitTask(ctx, play.Pos, "Gathering Facts", "gather_facts", args)
	task.Kind = Gather
	task.set(RunOnce, false, play.Pos)
	if len(task.Get(Tags).Items()) == 0 {
		task.set(Tags, "always", play.Pos)
	}
	return task
}

// validationTask checks variables against the entry point of an argument spec.
func (l *loading) validationTask(ctx *Context, pos diag.Pos, entry string, spec, provided, about *value.Map) *Task {
	name := "Validating arguments against arg spec '" + entry + "'"
	if summary := spec.Value("short_description"); summary != nil {
		name += " - " + value.Str(summary)
	}
	options := spec.Value("options")
	if options == nil {
		options = value.NewMap(0)
	}
	about.Set("argument_spec_name", entry)
	args := value.MapOf("argument_spec", options, "provided_arguments", provided.Clone(), "validate_args_context", about)
	task := l.implicitTask(ctx, pos, name, "ansible.builtin.validate_argument_spec", args)
	task.set(Tags, "always", pos)
	return task
}

// playValidation returns the task that validate_argspec asks for. The spec stands in PLAYBOOK.meta.yml.
func (l *loading) playValidation(play *Play, ctx *Context) *Task {
	s := play.Setting("validate_argspec")
	if s == nil || s.Raw == "" {
		return nil
	}
	entry := l.staticValue(s, ctx)
	if wanted, ok := value.Boolean(entry); ok && !wanted {
		return nil
	} else if name := play.Setting("name"); ok && name != nil {
		entry = l.staticValue(name, ctx)
	} else if ok {
		l.failf(s.Pos, "validate_argspec needs the play to have a name").hint("name the play, or name the spec here")
		return nil
	}
	file := l.playbooks[len(l.playbooks)-1]
	base := strings.TrimSuffix(file, filepath.Ext(file)) + ".meta"
	path := firstFile(base+".yml", base+".yaml", base+".json")
	if _, err := os.Stat(path); err != nil {
		l.missing(s.Pos, "validate_argspec needs the file %s.yml", base)
		return nil
	}
	data, err := l.Files.LoadVars(path)
	l.fail(err)
	specs, _ := data.Value("argument_specs").(*value.Map)
	spec, ok := specs.Value(value.Str(entry)).(*value.Map)
	if !ok {
		l.failf(s.Pos, "%s has no entry %q under argument_specs", path, value.Str(entry))
		return nil
	}
	task := l.validationTask(ctx, s.Pos, value.Str(entry), spec, nil, value.MapOf("type", "play", "name", entry, "path", path))
	task.Name = "Validating arguments against arg spec " + value.Str(entry)
	return task
}
