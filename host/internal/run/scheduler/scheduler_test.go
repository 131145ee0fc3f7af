package scheduler_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/action/actions"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/selection"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/run/events"
	"github.com/playwarden/playwarden/host/internal/run/runtest"
	"github.com/playwarden/playwarden/host/internal/run/scheduler"
	"github.com/playwarden/playwarden/host/internal/run/task"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

func TestMain(m *testing.M) { testcmd.RunWithCache(m) }

// runner stands in for the task runner. It gives each request to a function, once the request has its turn.
type runner func(request *task.Request) *value.Map

func (r runner) Run(_ context.Context, request *task.Request) task.Result {
	if request.Turn != nil && !<-request.Turn {
		return task.Result{Outcome: task.Failed(terminal.ErrInterrupted, diag.Pos{}), Withdrawn: true}
	}
	outcome := &task.Outcome{}
	outcome.Values = r(request)
	return task.Result{Items: []*task.Outcome{outcome}, Outcome: outcome}
}

func (runner) ResetConnection(*task.Request) error             { return nil }
func (runner) NoteSecretArgs(*playbook.Task, *templar.Templar) {}

func hostNames(count int) string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("h%d", i)
	}
	return strings.Join(names, ",")
}

// schedule runs a play under a real strategy. Its tasks may name the actions restart and edit.
func schedule(t *testing.T, play string, hosts int, settings map[string]string, tasks runner) (scheduler.Outcome, *abi.Recap) {
	t.Helper()
	p := runtest.Load(t, "- hosts: all\n  gather_facts: false\n"+play, hostNames(hosts), settings,
		runtest.Actions{"restart": {}, "edit": {Has: action.Traits{KeepsService: true}}})
	registry := plugin.NewRegistry(plugin.Options{Log: p.Env.Log})
	defer registry.Close()
	var recap *abi.Recap
	stream, err := events.Open(t.Context(), events.Options{Registry: registry, Config: p.Env.Config, Log: p.Env.Log, Listen: func(e abi.Event) {
		recap = cmp.Or(e.Recap, recap)
	}})
	if err != nil {
		t.Fatal(err)
	}
	outcome, err := scheduler.New(scheduler.Options{
		Env: p.Env, Selector: &selection.Selector{Inventory: p.Env.Inventory}, Loader: p.Loader, Vars: p.Vars, Events: stream, Tasks: tasks,
		Actions: &actions.Resolver{Registry: registry},
	}).Run(t.Context(), p.Playbook)
	if err := errors.Join(err, stream.Close()); err != nil {
		t.Fatal(err)
	}
	return outcome, recap
}

// crowd lets tasks end only in groups of a size, so it shows that so many ran at once, and counts the most that did.
type crowd struct {
	mu                 sync.Mutex
	size, inside, most int
	waiting            int
	gate               chan struct{}
	order              []string
}

func (c *crowd) pass(request *task.Request) *value.Map {
	c.mu.Lock()
	c.inside++
	c.waiting++
	c.most, c.order = max(c.most, c.inside), append(c.order, request.Host.Name)
	gate := c.gate
	if c.waiting == c.size {
		c.waiting, c.gate = 0, make(chan struct{})
		// Any task that the scheduler wrongly lets in has time to come.
		time.AfterFunc(20*time.Millisecond, func() { close(gate) })
	}
	c.mu.Unlock()
	failed := false
	select {
	case <-gate:
	case <-time.After(time.Minute):
		failed = true
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inside--
	return value.MapOf("failed", failed)
}

func TestHowManyHostsRunAtOnce(t *testing.T) {
	for _, test := range []struct {
		name, play, forks string
		want              int
	}{
		{"what may disrupt", "  tasks: [restart: ]", "", 5},
		{"under free", "  strategy: free\n  tasks: [restart: ]", "", 5},
		{"under a wide window", "  strategy: rolling\n  vars: {rolling_window: 20}\n  tasks: [restart: ]", "", 5},
		{"an action that a template names", `  tasks: [action: "{{ 'edit' }}"]`, "", 5},
		{"with a wider throttle", "  tasks: [{restart: , throttle: 10}]", "", 5},
		{"with a narrower throttle", "  tasks: [{restart: , throttle: 2}]", "", 2},
		{"with forks set", "  tasks: [restart: ]", "10", 10},
		{"what keeps the service", "  tasks: [edit: ]", "", 20},
	} {
		t.Run(test.name, func(t *testing.T) {
			settings := map[string]string{}
			if test.forks != "" {
				settings["ANSIBLE_FORKS"] = test.forks
			}
			c := &crowd{size: test.want, gate: make(chan struct{})}
			outcome, _ := schedule(t, test.play, 20, settings, c.pass)
			if outcome.Failed || c.most != test.want {
				t.Fatalf("%d ran at once, want %d", c.most, test.want)
			}
			first := slices.Sorted(slices.Values(c.order[:test.want]))
			if want := slices.Sorted(strings.SplitSeq(hostNames(test.want), ",")); !slices.Equal(first, want) {
				t.Errorf("the first to run were %v", first)
			}
		})
	}
}

// trace notes each task that runs as "host:name", and fails those that are listed so.
type trace struct {
	mu      sync.Mutex
	ran     []string
	failing []string
}

func (tr *trace) run(request *task.Request) *value.Map {
	step := request.Host.Name + ":" + request.Title
	scope, _ := request.PlayVars.Scope(request.Host, request.TaskVars)
	if registered, _ := scope.Lookup("r"); strings.HasPrefix(request.Title, "read") {
		step += "=" + value.Str(registered.(*value.Map).Value("by"))
	}
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.ran = append(tr.ran, step)
	return value.MapOf("by", step, "failed", slices.Contains(tr.failing, step))
}

func TestRunOnceWhenHostsStartApart(t *testing.T) {
	const once = "{name: once, edit: , run_once: true, register: r}"
	for _, test := range []struct {
		name, play, failing, want string
		neverStarted              []string
	}{
		{
			name: "later hosts get the result as they pass",
			play: "  tasks: [{name: own, edit: , register: r}, {name: read, edit: }, " + once + ", {name: read, edit: }]",
			want: "h0:own h0:read=h0:own h0:once h0:read=h0:once h1:own h1:read=h1:own h1:read=h0:once h2:own h2:read=h2:own h2:read=h0:once",
		},
		{name: "each batch", play: "  serial: 2\n  tasks: [" + once + "]", want: "h0:once h2:once"},
		{
			name: "the first to reach it", play: "  tasks: [{name: a, edit: }, " + once + "]",
			failing: "h0:a", want: "h0:a h1:a h1:once h2:a",
		},
		{
			name: "a failure starts no more", play: "  tasks: [{block: [" + once + "], always: [{name: tidy, edit: }]}]",
			failing: "h0:once", want: "h0:once h0:tidy", neverStarted: []string{"h1", "h2"},
		},
		{
			name: "a rescued failure is each host's", play: "  tasks: [{block: [" + once + ", {name: b, edit: }], rescue: [{name: read, edit: }]}]",
			failing: "h0:once", want: "h0:once h0:read=h0:once h1:read=h0:once h2:read=h0:once",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			tr := &trace{failing: []string{test.failing}}
			_, recap := schedule(t, "  strategy: rolling\n"+test.play, 3, nil, tr.run)
			if got := strings.Join(tr.ran, " "); got != test.want || !slices.Equal(recap.NeverStarted, test.neverStarted) {
				t.Errorf("ran  %s\nwant %s\nnever started: %v", got, test.want, recap.NeverStarted)
			}
		})
	}
}

func TestHostsInsideTheWindowWaitForARunOnceTaskAndShareItsFailure(t *testing.T) {
	tr := &trace{failing: []string{"h0:once"}}
	play := "  strategy: rolling\n  vars: {rolling_window: 2}\n  tasks: [{name: once, edit: , run_once: true}, {name: after, edit: }]"
	outcome, recap := schedule(t, play, 3, nil, tr.run)
	want := []abi.HostRecap{{Host: "h0", Failed: 1}, {Host: "h1", Failed: 1}}
	if !outcome.Failed || !slices.Equal(tr.ran, []string{"h0:once"}) || !slices.Equal(recap.Hosts, want) || !slices.Equal(recap.NeverStarted, []string{"h2"}) {
		t.Errorf("ran %v, with the recap %+v", tr.ran, recap)
	}
}

func TestAFatalTaskStopsARollout(t *testing.T) {
	play := "  strategy: rolling\n  tasks: [{name: a, edit: }, {name: b, edit: , any_errors_fatal: true}]"
	tr := &trace{failing: []string{"h0:a", "h1:b"}}
	_, recap := schedule(t, play, 3, nil, tr.run)
	if !slices.Equal(tr.ran, []string{"h0:a", "h1:a", "h1:b"}) || !slices.Equal(recap.NeverStarted, []string{"h2"}) {
		t.Errorf("ran %v, and never started %v", tr.ran, recap.NeverStarted)
	}
}

func TestFreeRunsARunOnceTaskOnEveryHost(t *testing.T) {
	for _, strategy := range []string{"free", "host_pinned"} {
		tr := &trace{}
		schedule(t, "  strategy: "+strategy+"\n  tasks: [{name: once, edit: , run_once: true}]", 3, nil, tr.run)
		if len(tr.ran) != 3 {
			t.Errorf("%s ran %v", strategy, tr.ran)
		}
	}
}
