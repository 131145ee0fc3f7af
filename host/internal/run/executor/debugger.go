package executor

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

const debuggerHelp = `p EXPRESSION               show task, task.args, task_vars, host, result, or a part of one
task.args['NAME'] = VALUE  change an argument; del task.args['NAME'] removes one
task_vars['NAME'] = VALUE  change a variable, for this task only
u                          work the arguments out again from the variables
r                          run the task again
c                          go on
q                          end the run`

var debuggerEdit = regexp.MustCompile(`^(del\s+)?(task\.args|task_vars)\[['"](.+?)['"]\]\s*(?:=\s*(.+))?$`)

// debug lets the operator look at a finished job, if its task asks for that. It reports whether to run it again.
func (b *batch) debug(j *job) (again bool) {
	if !b.wantsDebugger(j) {
		return false
	}
	b.Events.Emit(j.result.event(abi.EventResult))
	for {
		line, err := b.Terminal.Ask(fmt.Sprintf("[%s] TASK: %s (debug)> ", j.cursor.Name, j.wave.title))
		command, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch {
		case err != nil, command == "q", command == "quit":
			b.abort(terminal.ErrInterrupted)
			fallthrough
		case command == "c", command == "continue":
			j.shown = true
			return false
		case command == "r", command == "redo":
			return true
		case command == "u", command == "update_task":
			j.editedArgs = nil
		case command == "p", command == "pprint":
			var v any
			if v, err = b.debuggerValue(j, rest); err == nil {
				b.Say(value.Repr(v))
			}
		case command == "h", command == "help":
			b.Say(debuggerHelp)
		case command != "":
			err = b.debuggerEdit(j, strings.TrimSpace(line))
		}
		if err != nil {
			b.Say("***" + err.Error())
		}
	}
}

func (b *batch) wantsDebugger(j *job) bool {
	task, result := j.wave.step.task, j.result
	if s := task.Get(playbook.Debugger); (s == nil || s.Raw == nil) && !b.debugByDefault {
		return false
	}
	status := result.status()
	failed := status == abi.StatusFailed && (!result.ignoreErrors || !config.TaskDebuggerIgnoreErrors.Get(b.Config))
	switch b.hostSettings(j.cursor, j.wave.step).text(task, playbook.Debugger) {
	case "always":
		return true
	case "never":
		return false
	case "on_failed":
		return failed
	case "on_unreachable":
		return status == abi.StatusUnreachable
	case "on_skipped":
		return status == abi.StatusSkipped
	}
	return failed || status == abi.StatusUnreachable
}

// debuggerValue evaluates an expression as Jinja does, which for these names is as Python does.
func (b *batch) debuggerValue(j *job, expression string) (any, error) {
	scope, err := b.vars.Scope(j.cursor.Host, j.wave.step.vars)
	if err != nil {
		return nil, err
	}
	task := j.describeTask()
	if j.editedArgs != nil {
		task.Set("args", j.editedArgs)
	}
	names := value.MapOf("task", task, "host", j.cursor.Name, "result", j.result.values)
	expression = strings.NewReplacer("task_vars", "vars", "result._result", "result").Replace(expression)
	v, err := scope.With(j.editedVars).With(names).Templar().Eval(expression, diag.Pos{})
	if undefined := value.FindUndefined(v); undefined != nil {
		return nil, undefined
	}
	return v, err
}

func (b *batch) debuggerEdit(j *job, line string) error {
	m := debuggerEdit.FindStringSubmatch(line)
	if m == nil || (m[1] == "") == (m[4] == "") {
		return errors.New("unknown command; h lists them")
	}
	var v any
	if m[4] != "" {
		var err error
		if v, err = b.debuggerValue(j, m[4]); err != nil {
			return err
		}
	}
	edited := &j.editedVars
	if m[2] == "task.args" {
		if edited = &j.editedArgs; j.editedArgs == nil {
			j.editedArgs = j.result.args
		}
	}
	*edited = (*edited).Clone()
	if (*edited).Set(m[3], v); m[1] != "" {
		(*edited).Delete(m[3])
	}
	return nil
}
