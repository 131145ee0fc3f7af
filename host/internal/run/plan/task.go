package plan

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/run/task"
)

const lacksVariable = "uses a variable that a step which is not predicted may set"

// taskPlanner follows one task on one host in a plan.
type taskPlanner struct {
	follower
	planner *Planner
	source  *playbook.Task
	// handler is set for a handler. listings has what else the plan says about the task.
	handler  *listing
	listings []listing

	item *item
}

// item is one run of a task's action.
type item struct {
	// forReal says that it is a command which the plan runs, and checks that a real run has it in check mode too.
	forReal, checks bool
	// secret says that what it reads and writes must not be shown, and hidden that it has used such a file or variable.
	secret, hidden bool

	// machine is nil unless a module has run. onOverlay says that one did so on the overlay, and outside is the first
	// that did not.
	machine   *machine
	onOverlay bool
	outside   *modcall.Entry
	narrowed  bool
	// edits has the paths that the modules outside are known to change.
	edits   []string
	changes []timedChange
	// acted is hasActed, and changed the module's own word, before changed_when.
	acted, changed bool

	// doubt is a reason of its own why it is not predicted, and doubtedPath a path in doubt that it has used.
	doubt, doubtedPath string
	// unsteady is what the content that it writes, if any, rests on.
	unsteady string
	// missed says that it has found nothing at some path, and cutOff that it could not act on its target at all.
	missed, cutOff bool
	// withheld names a program or a request that was not carried out, and validator one that was to judge a file.
	withheld, validator string
}

// Recall implements task.Observer. It is the first that is heard of an item.
func (t *taskPlanner) Recall(context.Context, *task.Item) *task.Outcome {
	t.item = new(item)
	return nil
}

// Start implements task.Observer.
func (t *taskPlanner) Start(invocation *task.Invocation) (*value.Map, error) {
	t.start(invocation)
	flags, traits := invocation.Flags, invocation.Action.Traits()
	t.item.forReal, t.item.checks = !invocation.Held, flags.Check
	t.item.secret = flags.NoLog || !flags.Diff && t.source.Get(playbook.Diff) != nil
	if traits.Local && traits.Waits {
		if t.source.Register != "" {
			t.item.doubt = "asks the operator"
		}
		return value.MapOf("changed", false, "skipped", true, "msg", "a plan does not pause", "user_input", ""), nil
	}
	return nil, nil
}

// Enter implements modcall.Planner.
func (t *taskPlanner) Enter(ctx context.Context, entry modcall.Entry) (leavesCheckMode bool, err error) {
	m := t.planner.machineOf(ctx, entry.Call.Target)
	t.mu.Lock()
	defer t.mu.Unlock()
	it, call := t.item, entry.Call
	it.machine, it.narrowed = m, it.narrowed || entry.Narrowed
	it.machine.reachedAs(t.targetKey(call))
	if runsOnOverlay(call.Plugin) {
		it.onOverlay, it.unsteady = true, cmp.Or(it.unsteady, unsteadyContent(entry))
		return !it.checks, nil
	}
	t.python = t.python || call.Plugin == nil
	if it.outside == nil || call.Plugin == nil {
		it.outside = &entry
	}
	it.edits = append(it.edits, entry.Edits...)
	return false, nil
}

// unsteadyContent names what a module puts into its file that differs from run to run. Only its manifest can tell,
// since the sandbox itself gives a module its clock and its random bytes.
func unsteadyContent(entry modcall.Entry) string {
	varies := entry.Call.Plugin.Spec.Module.Varies
	if varies == nil || varies.If != "" && !value.Truth(entry.Args.Value(varies.If)) {
		return ""
	}
	return templar.Chance + " or " + templar.Time
}

// Tried implements task.TryObserver.
func (t *taskPlanner) Tried(outcome *task.Outcome) {
	t.item.acted, t.item.changed = hasActed(outcome), outcome.Changed()
}

// EndItem implements task.Observer.
func (t *taskPlanner) EndItem(ctx context.Context, outcome *task.Outcome) { t.settle(ctx, outcome) }

// End implements task.Observer.
func (t *taskPlanner) End(ctx context.Context, result *task.Result) {
	if !result.Outcome.Looped {
		t.settle(ctx, result.Outcome)
	}
}

// settle decides whether an item that has ended is predicted, and lets the plan go on from a failure that is not.
func (t *taskPlanner) settle(ctx context.Context, outcome *task.Outcome) {
	it := cmp.Or(t.item, new(item))
	t.item = nil
	if it.unsteady != "" && slices.ContainsFunc(it.changes, func(c timedChange) bool { return c.After.Digest != c.Original.Digest }) {
		it.doubt = cmp.Or(it.doubt, "writes "+it.unsteady)
	}
	doubt := cmp.Or(t.inputDoubt(), it.doubt)
	if doubt == "" && it.doubtedPath != "" {
		doubt = "uses " + it.doubtedPath + ", which is not predicted"
	}
	failed := outcome.HasFailed() && !outcome.Interrupted() && !outcome.Unreachable
	if doubt == "" && failed {
		doubt = t.excuse(it, outcome)
	}
	inputDoubted := doubt != ""
	own := t.settleOutside(ctx, it, outcome, inputDoubted)
	if it.onOverlay && it.outside != nil && it.acted { // What it went on to do rests on the other module.
		doubt = cmp.Or(doubt, own)
	}
	level := t.inputTrust()
	if it.doubt != "" || it.doubtedPath != "" || failed && doubt != "" || it.outside != nil && !it.forReal && (it.acted || own != "") {
		level = guessed
	}
	written := t.settleFiles(it, level)
	if doubt == "" && len(written) > 0 {
		doubt, level = "makes a path with a random name", guessed
	}
	t.listWithheld(it, outcome)
	if doubt = cmp.Or(doubt, own); doubt != "" {
		l := listing{list: notPredicted, detail: doubt, files: written}
		if failed {
			l.detail += "; as things are now, it fails: " + messageOf(outcome)
			passOver(outcome, doubt)
		}
		t.listings = append(t.listings, l)
	}
	backup := slices.ContainsFunc(it.changes, func(c timedChange) bool { return c.Backup })
	t.inputDoubted = t.inputDoubted || inputDoubted
	t.unpredicted = t.unpredicted || doubt != "" || it.outside != nil && it.acted && !it.checks
	t.randomResult, t.guessing = t.randomResult || backup, t.guessing || level == guessed
}

// excuse returns why a failure may be due only to the plan, or "".
func (t *taskPlanner) excuse(it *item, outcome *task.Outcome) string {
	problem, m, local := outcome.Problem, it.machine, t.planner.controller
	message := value.StrOrEmpty(outcome.Values.Value("msg"))
	notFound := errors.Is(problem, fs.ErrNotExist) || strings.Contains(message, "cannot find the file")
	switch {
	case it.withheld != "":
		return "needs " + it.withheld + ", which a plan withholds"
	case errors.Is(problem, templar.ErrRefused):
		return "uses a lookup that a plan does not run"
	case templar.IsUndefined(problem) && t.doubts.mayLackVariables(t.host):
		return lacksVariable
	case notFound && (local.isOpaque() || local.mentionedIn(message)):
		return "needs a file on the controller that an earlier task may make"
	case m == nil || problem != nil && !it.cutOff && !t.python:
		return ""
	case it.outside != nil && m.differs():
		return "runs in check mode, where it does not see what earlier tasks would change"
	case m.isOpaque() && (it.missed || it.cutOff || outcome.Values.Has("attempts")):
		return "may need what an earlier step that is not predicted would do"
	}
	return ""
}

// passOver makes a failed item one that was skipped.
func passOver(outcome *task.Outcome, doubt string) {
	outcome.Problem = nil
	outcome.Values.Update(value.MapOf("failed", false, "changed", false, "skipped", true, "msg", "not predicted: it "+doubt))
}

// settleFiles hands an item's changes to its machine, and returns the paths among them that are in doubt.
func (t *taskPlanner) settleFiles(it *item, level trust) []string {
	if it.machine == nil {
		return nil
	}
	doubted := level != predicted
	if level != guessed {
		it.machine.commit(it.changes, t.host, t.target, doubted)
	}
	// paths has true for a new directory, under which all is in doubt.
	paths := map[string]bool{}
	for _, change := range it.changes {
		paths[change.Path] = change.After.Type == abi.Directory && change.Original.Type != abi.Directory
		if change.Temporary && change.After.Type == abi.Absent || !change.Temporary && !doubted {
			delete(paths, change.Path)
		}
	}
	for name, isTree := range paths {
		it.machine.doubtPath(name, isTree)
	}
	if doubted && it.onOverlay && !it.checks && !task.TraitsOf(t.source).OnlyLooks {
		it.machine.doubt()
	}
	return slices.Sorted(maps.Keys(paths))
}

// listWithheld lists the programs that a module on the overlay has had to do without.
func (t *taskPlanner) listWithheld(it *item, outcome *task.Outcome) {
	if it.validator != "" {
		t.listings = append(t.listings, listing{list: notPredicted, detail: "has " + it.validator + " validate its file, which a plan does not run"})
	}
	if it.withheld == "" || it.outside != nil {
		return
	}
	it.machine.doubt()
	t.listings = append(t.listings, listing{list: other, detail: "would run " + it.withheld, uncertain: t.inputDoubt() != ""})
	if !outcome.HasFailed() {
		t.listings = append(t.listings, listing{list: notPredicted, detail: "needs " + it.withheld + ", which a plan withholds"})
	}
}
