package plan

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/action/turns"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/run/plan/overlay"
	"github.com/playwarden/playwarden/host/internal/run/task"
)

// This file deals with the modules that run outside the overlay, in check mode.

var managedLists = map[abi.Managed]list{
	abi.ManagesPackage: packages, abi.ManagesService: services, abi.ManagesUser: accounts, abi.ManagesGroup: accounts,
}

// settleOutside lists what such a module would change, and returns why it is not predicted, or "".
func (t *taskPlanner) settleOutside(ctx context.Context, it *item, outcome *task.Outcome, inputDoubted bool) string {
	if it.outside == nil {
		return ""
	}
	plugin, m := it.outside.Call.Plugin, it.machine
	var spec abi.ModuleSpec
	if plugin != nil {
		spec = plugin.Spec.Module
	}
	differed := m.differs()
	switch {
	case spec.OnlyLooks && !spec.GathersFacts && (it.acted || m.isOpaque()):
		return "looks at a host that earlier steps would have changed"
	case spec.OnlyLooks:
		return ""
	case it.forReal:
		t.listings = append(t.listings, listing{list: ran})
	case !it.checks && !task.NeverChanges(t.source) && (it.acted || inputDoubted):
		t.expectChanges(ctx, it, &spec)
	}
	if it.changed && outcome.Changed() && !it.checks && !inputDoubted {
		t.listings = append(t.listings, listing{list: cmp.Or(managedLists[spec.Manages], other), detail: describe(it, &spec)})
	}
	switch {
	case plugin == nil:
		return "is a Python module or action plugin"
	case spec.FreeForm != "" && it.acted:
		return "is a command"
	case spec.FreeForm == "" && spec.Manages == "" && (it.acted || differed) && !it.checks:
		return "runs " + fqcn.Last(plugin.Spec.Name) + ", which works outside the overlay"
	}
	return ""
}

// describe says what a module would change, as in "curl, nginx: present".
func describe(it *item, spec *abi.ModuleSpec) string {
	args := it.outside.Args
	if spec.Manages == "" || it.secret {
		return ""
	}
	names, isList := value.Seq(args.Value("name"))
	if !isList {
		names = []any{args.Value("name")}
	}
	var words, wishes []string
	for _, name := range names {
		words = append(words, value.StrOrEmpty(name))
	}
	if state := value.StrOrEmpty(args.Value("state")); state != "" {
		wishes = append(wishes, state)
	}
	if enabled := args.Value("enabled"); enabled != nil {
		wishes = append(wishes, map[bool]string{true: "enabled", false: "disabled"}[value.Truth(enabled)])
	}
	subject := strings.Join(words, ", ")
	if subject == "" {
		return ""
	}
	if managedLists[spec.Manages] == accounts {
		subject = string(spec.Manages) + " " + subject
	}
	return strings.TrimSpace(subject + " " + strings.Join(wishes, " and "))
}

// expectChanges puts in doubt what the module is known to edit, and lets later tasks count on the accounts it makes.
// A look-up that fails here only makes the plan know less, and the next task meets the same error.
func (t *taskPlanner) expectChanges(ctx context.Context, it *item, spec *abi.ModuleSpec) {
	call := it.outside.Call
	var list []abi.Op
	for _, name := range it.edits {
		if name != turns.Everything {
			list = append(list, abi.Op{Try: true, Stat: &abi.Stat{Path: name, Resolve: true}})
		}
	}
	it.machine.doubt()
	for _, reply := range it.do(ctx, list...) {
		if reply.Error == nil {
			it.machine.doubt(reply.File.Real)
		}
	}
	if call.Plugin != nil && writesToController(call.Plugin) {
		t.planner.controller.doubt()
	}
	name := value.StrOrEmpty(it.outside.Args.Value("name"))
	if name == "" || it.outside.Args.Value("state") == "absent" {
		return
	}
	switch spec.Manages {
	case abi.ManagesGroup:
		it.machine.overlay.PromiseGroup(name, overlay.Account{ID: value.IntOr(it.outside.Args.Value("gid"), 0)})
	case abi.ManagesUser:
		it.expectUser(ctx, name, it.outside)
	}
}

// do has the overlay answer operations of the plan's own. After an error there are no replies.
func (it *item) do(ctx context.Context, list ...abi.Op) []abi.Reply {
	if len(list) == 0 {
		return nil
	}
	call := it.outside.Call
	result, _ := it.machine.overlay.Do(ctx, overlay.Request{Ops: list, Actor: actorOf(call), Look: directly(call), Pass: directly(call)})
	return result.Replies
}

// skeleton is what useradd copies into a new home, unless it is told otherwise.
const skeleton = "/etc/skel"

func (it *item) expectUser(ctx context.Context, name string, entry *modcall.Entry) {
	args, o := entry.Args, it.machine.overlay
	group := cmp.Or(value.StrOrEmpty(args.Value("group")), name)
	ids := it.do(ctx, abi.Op{IDs: &abi.IDs{User: name, Group: group}})
	if ids == nil || ids[0].Error != nil || ids[0].Owner.UID >= 0 {
		return
	}
	user := overlay.Account{
		ID: value.IntOr(args.Value("uid"), 0), GID: ids[0].Owner.GID, Home: cmp.Or(value.StrOrEmpty(args.Value("home")), "/home/"+name),
	}
	if user.GID < 0 {
		user.GID = o.PromiseGroup(group, overlay.Account{}).ID
	}
	user = o.PromiseUser(name, user)
	if !value.BoolOr(args.Value("create_home"), true) {
		return
	}
	replies := it.do(ctx,
		abi.Op{Mkdir: &abi.Mkdir{Path: path.Dir(user.Home), Parents: true}},
		abi.Op{Mkdir: &abi.Mkdir{Path: user.Home, Attrs: abi.Attrs{UID: &user.ID, GID: &user.GID}}},
		abi.Op{Stat: &abi.Stat{Path: user.Home, Resolve: true}},
		abi.Op{Walk: &abi.Walk{Path: cmp.Or(value.StrOrEmpty(args.Value("skeleton")), skeleton), Depth: 1}})
	if replies == nil || slices.ContainsFunc(replies[:3], func(r abi.Reply) bool { return r.Error != nil }) {
		return
	}
	// The home's mode and first files are the machine's choice. What tasks add to it can be predicted.
	home := replies[2].File.Real
	it.machine.doubtPath(home, false)
	for _, file := range replies[3].Files {
		it.machine.doubt(path.Join(home, path.Base(file.Path)))
	}
}
