package check

import (
	"strings"

	"github.com/playwarden/playwarden/host/internal/action/pyplugin"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/format/keyvalue"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

func (at *site) block(block *playbook.Block) {
	if block == nil {
		return
	}
	if block.Role != nil {
		ctx := *at.ctx
		ctx.Role = block.Role
		(&site{Survey: at.Survey, play: at.play, ctx: &ctx}).role(block.Role)
	}
	for i := range block.Len() {
		switch node := block.At(i).(type) {
		case *playbook.Block:
			at.block(node)
		case *playbook.Task:
			at.tasks([]*playbook.Task{node})
		}
	}
}

func (at *site) role(role *playbook.Role) {
	for _, vars := range []*value.Map{role.Defaults, role.FileVars, role.Params, role.Vars} {
		at.variables(vars)
	}
}

func (at *site) tasks(tasks []*playbook.Task) {
	for _, task := range tasks {
		(&site{Survey: at.Survey, play: at.play, ctx: task.Context, task: task, near: task.Pos}).visit()
	}
}

// rolePath returns the folder of the role, or that of the play outside one. Together with what a task says, it
// decides what the task's names mean.
func (at *site) rolePath() string {
	if at.ctx.Role == nil {
		return at.play.Dir
	}
	return at.ctx.Role.Path
}

type taskKey struct {
	own        *value.Map
	role, args string
}

func (at *site) visit() {
	task := at.task
	if gather := at.play.Setting("gather_facts"); task.Kind == playbook.Flush || task.Kind == playbook.Gather && gather != nil && gather.Raw == false {
		return
	}
	at.metEnd = at.metEnd || isEnd(task)
	at.problems(task.Refusal(), task.Pos)
	at.inherited()
	if task.Own != nil && !at.first(taskKey{task.Own, at.rolePath(), strings.Join(task.Collections, " ")}) {
		return
	}
	at.ownKeywords()
	switch task.Kind {
	case playbook.Call, playbook.Gather:
		at.call()
	case playbook.IncludeTasks:
		at.includeTasks()
	case playbook.IncludeRole:
		at.includeRole()
	}
}

// inherited surveys the keywords and variables of a task and of all that is around it.
func (at *site) inherited() {
	if !at.first(at.ctx) {
		return
	}
	for keyword := playbook.Keyword(0); keyword <= playbook.When; keyword++ {
		for s := at.ctx.Get(keyword); s != nil && at.first(s); s = s.Outer {
			switch keyword {
			case playbook.When:
				at.conditions(&playbook.Setting{Raw: s.Raw, Pos: s.Pos})
				continue
			case playbook.Connection:
				at.connection(*s)
			case playbook.BecomeMethod:
				at.becomeMethod(*s)
			}
			at.value(s.Raw)
		}
	}
	for _, layers := range [][]*value.Map{at.ctx.Vars, at.ctx.Params} {
		for _, vars := range layers {
			at.variables(vars)
		}
	}
}

func (at *site) ownKeywords() {
	task := at.task
	for _, keyword := range []string{"name", "async", "delay", "poll", "retries", "listen"} {
		at.value(task.Own.Value(keyword))
	}
	for _, keyword := range []string{"changed_when", "failed_when", "until"} {
		at.conditions(task.Setting(keyword))
	}
	at.loop()
}

func (at *site) loop() {
	loop := at.task.Loop
	if loop == nil {
		return
	}
	at.loopItemsSource()
	at.conditions(loop.Option("break_when"))
	for key, raw := range loop.Control.Named() {
		if key != "break_when" {
			at.value(raw)
		}
	}
}

// loopItemsSource surveys what gives a loop its items.
func (at *site) loopItemsSource() {
	loop := at.task.Loop
	if loop == nil {
		return
	}
	at.value(loop.Raw)
	if loop.Lookup != "" {
		at.plugin(pyplugin.Lookup, loop.Lookup, at.task.Own.KeyPos("with_"+loop.Lookup))
		at.lookupTerms(loop.Lookup, loop.Raw, loop.Pos)
	}
}

// argument returns the first of some arguments that the task has, or nil.
func (at *site) argument(names ...string) *playbook.Setting {
	for _, name := range names {
		for _, layer := range at.task.Args {
			if args, _ := layer.(*value.Map); args.Value(name) != nil {
				return &playbook.Setting{Raw: at.task.Arg(name), Pos: args.ValuePos(name).Or(at.task.Pos)}
			}
		}
	}
	return nil
}

// arguments follows those that hold expressions or variables, or that name files which do.
func (at *site) arguments(module string) {
	switch name := fqcn.Short(module); {
	case name == "assert":
		at.conditions(at.argument("that"))
	case name == "debug":
		at.conditions(at.argument("var"))
	case name == "set_fact" || name == "add_host":
		for _, layer := range at.task.Args {
			vars, _ := layer.(*value.Map)
			at.variables(vars)
		}
	case name == "include_vars" && !at.certain:
		if file := at.argument("file", keyvalue.Rest); file != nil {
			at.varsFiles(file.Raw, file.Pos)
		} else if dir := at.argument("dir"); dir != nil {
			for _, path := range at.follow(target{"folder of variables", dir.Raw, dir.Pos, at.searchPath("vars"), isDir}) {
				at.varsFolder(path)
			}
		}
	case strings.HasSuffix(name, "template"):
		// Modules of other collections that render a file are named so, and take the same arguments.
		if source := at.argument("src"); source != nil {
			at.templateFiles(target{"template", source.Raw, source.Pos, at.searchPath("templates"), isFile}, jinja.File, at.syntax())
		} else if name == "template" && len(at.task.Args) > 0 {
			at.gap(at.task.Pos, "the template module gets its src from elsewhere", "")
		}
	}
}

func (at *site) syntax() (syntax jinja.Syntax) {
	for _, option := range jinja.SyntaxOptions {
		if text, ok := at.task.Arg(option).(string); ok && strings.HasSuffix(option, "_string") {
			_ = syntax.Set(option, text) // These options take any string.
		}
	}
	return syntax
}

// choice surveys a keyword or a variable that names a plugin.
func (at *site) choice(kind string, s playbook.Setting, check func(string) error) {
	if s.Raw == nil || s.Raw == "" {
		return
	}
	for _, name := range at.names(kind, s.Raw, s.Pos) {
		at.verdict(kind, name, check(name), s.Pos)
	}
}

func (at *site) connection(s playbook.Setting) { at.choice("connection", s, at.checkConnection) }

func (at *site) becomeMethod(s playbook.Setting) {
	at.choice("become method", s, at.checkBecomeMethod)
}

// names returns the names that a raw value or an expression may give, and records it if there may be others.
func (at *site) names(kind string, raw any, pos diag.Pos) []string {
	if name, ok := raw.(string); ok {
		return []string{name}
	}
	var names []string
	for _, text := range at.guesser().Texts(raw) {
		if strings.Contains(text, jinja.Unknown) {
			at.gap(pos, "the name of this "+kind+" is known only during the run", "")
		} else if text != "" {
			names = append(names, text)
		}
	}
	return names
}
