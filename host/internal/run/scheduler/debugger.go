package scheduler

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
func (b *Batch) debug(job *Job) (again bool) {
	if !b.wantsDebugger(job) {
		return false
	}
	b.scheduler.Events.Emit(job.Request.Event(abi.EventResult, job.Result.Outcome))
	for {
		line, err := b.scheduler.Env.Terminal.Ask(fmt.Sprintf("[%s] TASK: %s (debug)> ", job.Request.Host.Name, job.Wave.title))
		command, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch {
		case err != nil, command == "q", command == "quit":
			b.Abort(terminal.ErrInterrupted)
			fallthrough
		case command == "c", command == "continue":
			job.shown = true
			return false
		case command == "r", command == "redo":
			return true
		case command == "u", command == "update_task":
			job.Request.EditedArgs = nil
		case command == "p", command == "pprint":
			var v any
			v, err = b.debuggerValue(job, rest)
			if err == nil {
				b.scheduler.Env.Say(value.Repr(v))
			}
		case command == "h", command == "help":
			b.scheduler.Env.Say(debuggerHelp)
		case command != "":
			err = b.debuggerEdit(job, strings.TrimSpace(line))
		}
		if err != nil {
			b.scheduler.Env.Say("***" + err.Error())
		}
	}
}

func (b *Batch) wantsDebugger(job *Job) bool {
	task, result := job.Wave.Step.Task, job.Result.Outcome
	if s := task.Get(playbook.Debugger); (s == nil || s.Raw == nil) && !b.play.debugByDefault {
		return false
	}
	status := result.Status()
	failed := status == abi.StatusFailed && (!result.Flags.IgnoreErrors || !config.TaskDebuggerIgnoreErrors.Get(b.scheduler.Env.Config))
	switch b.keywords(job.Cursor, job.Wave.Step).Text(task, playbook.Debugger) {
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
func (b *Batch) debuggerValue(job *Job, expression string) (any, error) {
	scope, err := b.play.vars.Scope(job.Request.Host, job.Request.TaskVars)
	if err != nil {
		return nil, err
	}
	task := b.describeTask(job.Cursor, &job.Result)
	if job.Request.EditedArgs != nil {
		task.Set("args", job.Request.EditedArgs)
	}
	names := value.MapOf("task", task, "host", job.Request.Host.Name, "result", job.Result.Outcome.Values)
	expression = strings.NewReplacer("task_vars", "vars", "result._result", "result").Replace(expression)
	v, err := scope.With(job.Request.EditedVars).With(names).Templar().Eval(expression, diag.Pos{})
	if undefined := value.FindUndefined(v); undefined != nil {
		return nil, undefined
	}
	return v, err
}

func (b *Batch) debuggerEdit(job *Job, line string) error {
	m := debuggerEdit.FindStringSubmatch(line)
	if m == nil || (m[1] == "") == (m[4] == "") {
		return errors.New("unknown command; h lists them")
	}
	var v any
	if m[4] != "" {
		var err error
		v, err = b.debuggerValue(job, m[4])
		if err != nil {
			return err
		}
	}
	edited := &job.Request.EditedVars
	if m[2] == "task.args" {
		edited = &job.Request.EditedArgs
		if *edited == nil {
			*edited = job.Result.Outcome.Args
		}
	}
	*edited = (*edited).Clone()
	if m[1] != "" {
		(*edited).Delete(m[3])
	} else {
		(*edited).Set(m[3], v)
	}
	return nil
}
