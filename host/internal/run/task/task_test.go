package task_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/run/events"
	"github.com/playwarden/playwarden/host/internal/run/runtest"
	"github.com/playwarden/playwarden/host/internal/run/task"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

type discard struct{}

func (discard) Emit(events.Event)                 {}
func (discard) Watch(abi.Event) func(int, []byte) { return nil }

type does = func(context.Context, *action.Call) (action.Outcome, error)

func gives(pairs ...any) action.Outcome { return action.Outcome{Values: value.MapOf(pairs...)} }

// run runs a task that may name the action "act". adjust may change the request first.
func run(t *testing.T, text string, act does, adjust func(*task.Request)) task.Result {
	t.Helper()
	p := runtest.Load(t, "- hosts: all\n  tasks:\n    - "+text, "one", nil, runtest.Actions{"act": {Does: act}})
	pool := conn.NewPool(conn.Options{Config: p.Env.Config, Log: p.Env.Log})
	defer pool.Close()
	play := p.Playbook.Plays[0]
	request := &task.Request{Host: p.Vars.Host("one"), PlayVars: p.Vars.Play(play), Output: discard{}}
	for source := range play.Body.Tasks(false) {
		if source.Kind == playbook.Call {
			request.Task, request.TaskVars = source, request.PlayVars.Task(source.Context, "")
		}
	}
	if adjust != nil {
		adjust(request)
	}
	return (&task.Runner{Env: p.Env, Actions: p.Actions, Vars: p.Vars, Pool: pool}).Run(t.Context(), request)
}

func TestOnlyAnActionsOwnFailureIsOverruledOrRetried(t *testing.T) {
	cause := errors.New("no")
	for _, test := range []struct {
		name   string
		err    error
		status abi.Status
		tries  int
	}{
		{"a failure", &action.Failure{Err: cause}, abi.StatusOK, 3},
		{"any other error", cause, abi.StatusFailed, 1},
	} {
		tries := 0
		result := run(t, "{act: , failed_when: false, register: r, until: r.attempts == 3, delay: 0}", func(context.Context, *action.Call) (action.Outcome, error) {
			tries++
			return action.Outcome{}, test.err
		}, nil)
		if result.Outcome.Status() != test.status || tries != test.tries {
			t.Errorf("%s: %s after %d tries", test.name, result.Outcome.Status(), tries)
		}
	}
}

func TestAStoppedActionKeepsItsChange(t *testing.T) {
	result := run(t, "{act: , timeout: 1}", func(ctx context.Context, _ *action.Call) (action.Outcome, error) {
		<-ctx.Done()
		return gives("changed", true), ctx.Err()
	}, nil)
	if o := result.Outcome; !o.HasFailed() || !o.Changed() || !o.Values.Has("timedout") {
		t.Errorf("got %s", value.Repr(o.Values))
	}
}

func TestAPanicFailsOnlyItsTask(t *testing.T) {
	result := run(t, "{act: }", func(context.Context, *action.Call) (action.Outcome, error) { panic("oops") }, nil)
	if message := value.Str(result.Outcome.Values.Value("msg")); !result.Outcome.HasFailed() || !strings.Contains(message, "oops") {
		t.Errorf("got %q", message)
	}
}

func TestAnItemSeesTheEffectsOfThoseBeforeIt(t *testing.T) {
	result := run(t, `{act: {sum: "{{ sum | default(0) + item }}"}, loop: [1, 2, 3]}`, func(_ context.Context, call *action.Call) (action.Outcome, error) {
		return action.Outcome{Values: value.NewMap(0), Effects: action.Effects{Set: call.Args}}, nil
	}, nil)
	if got := result.Items[2].Effects.Set.Value("sum"); got != 6 {
		t.Errorf("the sum is %v", got)
	}
}

func TestALoopKeepsNoCopyOfAVariableForEachItem(t *testing.T) {
	liveBytes := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := liveBytes()
	result := run(t, `{act: {l: "{{ [item] + l | default([]) }}"}, loop: "{{ range(2000) | list }}", register: r}`, func(_ context.Context, call *action.Call) (action.Outcome, error) {
		return action.Outcome{Values: value.MapOf("ansible_facts", call.Args), Effects: action.Effects{Set: call.Args}}, nil
	}, nil)
	if taken := liveBytes() - before; taken > 10<<20 { // the copies take 32 MiB
		t.Errorf("the result takes %d MiB", taken>>20)
	}
	facts := result.Items[999].Values.Value("ansible_facts").(*value.Map)
	if items, _ := value.Seq(facts.Value("l")); len(items) != 1000 || items[0] != 999 {
		t.Errorf("item 999 has %s", value.Repr(facts))
	}
}

func TestATaskThatGetsNoTurnDoesNothing(t *testing.T) {
	for _, text := range []string{"{act: }", "{act: , loop: [1, 2]}"} {
		turn := make(chan bool)
		close(turn)
		result := run(t, text, func(context.Context, *action.Call) (action.Outcome, error) {
			t.Error("the action ran")
			return gives(), nil
		}, func(r *task.Request) { r.Turn = turn })
		if !result.Withdrawn {
			t.Errorf("%s was not withdrawn", text)
		}
	}
}

type standIn struct{ task.Unobserved }

func (standIn) Start(invocation *task.Invocation) (*value.Map, error) {
	if invocation.Args.Value("n") == 2 {
		return value.MapOf("by", "observer"), nil
	}
	return nil, nil
}

func TestAnObserverMayAnswerForAnAction(t *testing.T) {
	result := run(t, `{act: {n: "{{ item }}"}, loop: [1, 2]}`, func(context.Context, *action.Call) (action.Outcome, error) {
		return gives("by", "action"), nil
	}, func(r *task.Request) { r.Observers = []task.Observer{standIn{}} })
	if first, second := result.Items[0].Values.Value("by"), result.Items[1].Values.Value("by"); first != "action" || second != "observer" {
		t.Errorf("the items were answered by %v and %v", first, second)
	}
}
