package plan

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/run/scheduler"
	"github.com/playwarden/playwarden/host/internal/run/task"
)

// clockFacts are the variables that hold the time.
var clockFacts = []string{"ansible_date_time", "ansible_uptime_seconds"}

// trust says how far a value can be relied on.
type trust int

const (
	predicted trust = iota
	// likely is a value that rests on a command which the plan has run. That saw the host without the plan's changes.
	likely
	guessed
)

// doubts holds what steps that were not predicted have left behind in a run.
type doubts struct {
	// base is the directory that tasks' files are named from.
	base string

	mu sync.Mutex
	// variables has the trust in a name for each host. anyHost stands for those that it does not list.
	variables map[string]map[string]trust
	includes  map[hostStep]bool
	// notified has the handlers that are due, with true if a predicted change has notified one.
	notified map[hostTask]bool
	// failed has the hosts whose last failure was not predicted, and incomplete those that may lack variables.
	failed, incomplete map[string]bool
	// secret has the variables that come from a no_log task. They spread as doubt does, and hide what is made of them.
	secret map[string]bool
	// secretItems has the loop variables of the includes whose items are secret.
	secretItems map[*scheduler.Step][]string
}

const anyHost = ""

type hostStep struct {
	host string
	step *scheduler.Step
}

type hostTask struct {
	host string
	task *playbook.Task
}

func newDoubts(base string) *doubts {
	return &doubts{
		base: base, variables: map[string]map[string]trust{}, includes: map[hostStep]bool{}, notified: map[hostTask]bool{},
		failed: map[string]bool{}, incomplete: map[string]bool{}, secret: map[string]bool{}, secretItems: map[*scheduler.Step][]string{},
	}
}

// key names a task in a plan file. It stays the same if the project is moved.
func (d *doubts) key(t *playbook.Task) string {
	var file string
	if t.Pos.Known() {
		file, _ = filepath.Abs(t.Pos.File.Path) // Without a working directory, no playbook would have loaded.
		file, _ = filepath.Rel(d.base, file)
	}
	return fmt.Sprintf("%s:%d:%d %s", file, t.Pos.Line, t.Pos.Col, t.Action)
}

func (d *doubts) trustIn(host, name string) trust {
	d.mu.Lock()
	defer d.mu.Unlock()
	if own, listed := d.variables[name][host]; listed {
		return own
	}
	return d.variables[name][anyHost]
}

func (d *doubts) setVariable(host, name string, level trust) {
	if host == anyHost || level != predicted && d.variables[name] == nil {
		d.variables[name] = map[string]trust{}
	}
	if d.variables[name] != nil {
		d.variables[name][host] = level
	}
}

func (d *doubts) noteSecret(name string, f *follower, outcome *task.Outcome) {
	if f.givesSecret(outcome) {
		d.secret[name] = true
	}
}

func (d *doubts) isSecret(name string, step *scheduler.Step) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	for s := step; s != nil && len(d.secretItems) > 0; s = s.Parent {
		if slices.Contains(d.secretItems[s], name) {
			return true
		}
	}
	return d.secret[name]
}

// ofPlace returns why it is not predicted that a host comes to a step, or "".
func (d *doubts) ofPlace(host string, step *scheduler.Step) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	if step.Parent.IsFlush() {
		certain, due := d.notified[hostTask{host, step.Task}]
		delete(d.notified, hostTask{host, step.Task})
		if due && !certain {
			return maybeNotified
		}
	}
	for s := step; s.Parent != nil; s = s.Parent {
		block := s.Parent.Block
		switch {
		case d.includes[hostStep{host, s.Parent}] || d.includes[hostStep{anyHost, s.Parent}]:
			return "comes from an include that is not predicted"
		case block != nil && d.failed[host] && s.Index >= len(block.Main) && s.Index < len(block.Main)+len(block.Rescue):
			return "rescues a step that is not predicted"
		}
	}
	return ""
}

const maybeNotified = "runs only if a step that is not predicted notifies it"

// uncertainHandlers returns the handlers that have not run, and that a real run may notify.
func (d *doubts) uncertainHandlers() (due []hostTask) {
	for handler, certain := range d.notified {
		if !certain {
			due = append(due, handler)
		}
	}
	slices.SortFunc(due, func(a, b hostTask) int { return cmp.Compare(d.key(a.task), d.key(b.task)) })
	return due
}

func (d *doubts) mayLackVariables(host string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.incomplete[host] || d.incomplete[anyHost]
}

// applied spreads the doubt of a finished job, or lifts it from the variables that a predicted one has set.
func (d *doubts) applied(job *scheduler.Job, f *follower) {
	d.mu.Lock()
	defer d.mu.Unlock()
	source, result, host := job.Request.Task, &job.Result, f.host
	if job.Wave.Once {
		host = anyHost
	}
	doubted := f.unpredicted
	if source.Register != "" {
		d.setVariable(host, source.Register, f.trust())
		d.noteSecret(source.Register, f, result.Outcome)
	}
	if doubted && task.Includes(source) {
		d.includes[hostStep{host, job.Wave.Step}] = true
	}
	if result.Outcome.HasFailed() && !result.Outcome.Ignored() {
		d.failed[f.host] = doubted
	}
	traits := task.TraitsOf(source)
	if doubted && (task.Includes(source) || !result.Outcome.Succeeded() && (traits.Local && !traits.Terse || f.python)) {
		d.incomplete[host] = true
	}
	if doubted && slices.Contains([]string{"add_host", "group_by"}, fqcn.Short(source.Action)) {
		d.setVariable(anyHost, "groups", f.trust())
		d.setVariable(host, "group_names", f.trust())
	}
	// What a set_fact would have set is in doubt even if it was skipped.
	for _, layer := range source.Args {
		written, _ := layer.(*value.Map)
		for name := range written.Named() {
			if doubted && traits.Stores {
				d.setVariable(host, name, f.trust())
			}
		}
	}
	for _, item := range result.Items {
		d.applyItem(job, f, item, host)
	}
}

func (d *doubts) applyItem(job *scheduler.Job, f *follower, item *task.Outcome, host string) {
	if item.Delegate.TakesFacts() {
		host = item.Delegate.Host.Name
	}
	for _, variables := range []*value.Map{item.Effects.Set, item.Effects.Included, item.Effects.Facts} {
		for name := range variables.Named() {
			d.setVariable(host, name, f.trust())
			d.noteSecret(name, f, item)
		}
	}
	if added := item.Effects.Inventory; added != nil {
		for name := range added.Vars.Named() {
			d.setVariable(added.NewHost, name, f.trust())
			d.noteSecret(name, f, item)
		}
	}
	if task.Includes(job.Request.Task) && f.givesSecret(item) {
		for name := range item.LoopVars.Named() {
			if !slices.Contains(d.secretItems[job.Wave.Step], name) {
				d.secretItems[job.Wave.Step] = append(d.secretItems[job.Wave.Step], name)
			}
		}
	}
	certain := item.Changed() && !f.inputDoubted
	if !certain && (!f.unpredicted || task.NeverChanges(job.Request.Task)) {
		return
	}
	for _, notification := range item.Notify {
		for _, handler := range job.HandlersOf(notification.Raw.(string)) {
			key := hostTask{f.host, handler}
			d.notified[key] = d.notified[key] || certain
		}
	}
}

// inputs collects why what a task is given is not predicted. It is a templar.Witness.
type inputs struct {
	doubts *doubts
	host   string
	step   *scheduler.Step

	usesSecret atomic.Bool

	inputsMu sync.Mutex
	doubt    string
	level    trust
}

// watch has the variables that are asked of a scope noted, besides by whoever watches it already.
func (in *inputs) watch(scope *vars.Scope) {
	earlier := scope.Watch
	scope.Watch = func(host, name string) {
		if earlier != nil {
			earlier(host, name)
		}
		in.use(cmp.Or(host, in.host), name)
		if in.doubts.isSecret(name, in.step) {
			in.usesSecret.Store(true)
		}
	}
}

func (in *inputs) use(host, name string) {
	if slices.Contains(clockFacts, name) {
		in.Unsteady(templar.Time)
	} else if level := in.doubts.trustIn(host, name); level != predicted {
		in.lower(level, "uses "+name+", which is not predicted")
	}
}

// note takes a doubt, or "" for none.
func (in *inputs) note(doubt string) {
	if doubt != "" {
		in.lower(guessed, doubt)
	}
}

// lower keeps the first of the gravest doubts.
func (in *inputs) lower(level trust, doubt string) {
	in.inputsMu.Lock()
	defer in.inputsMu.Unlock()
	if level > in.level {
		in.level, in.doubt = level, doubt
	}
}

func (in *inputs) inputDoubt() string {
	in.inputsMu.Lock()
	defer in.inputsMu.Unlock()
	return in.doubt
}

func (in *inputs) inputTrust() trust {
	in.inputsMu.Lock()
	defer in.inputsMu.Unlock()
	return in.level
}

// Unsteady implements templar.Witness.
func (in *inputs) Unsteady(what string) { in.note("uses " + what) }

// Sought implements templar.Witness. A held run has the plan's word for what that led to.
func (in *inputs) Sought(string, string) {}

// Fact implements templar.Witness.
func (in *inputs) Fact(name string) {
	in.use(in.host, "ansible_"+name)
	in.use(in.host, name)
}
