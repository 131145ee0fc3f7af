package plan

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/run/plan/overlay"
	"github.com/playwarden/playwarden/internal/rawtext"
)

const (
	planAgain = "make a new plan"
	// clockTick is how far a file's times may lag behind the clock.
	clockTick = int64(20 * time.Millisecond)
	// askedAtOnce is how many paths one round trip asks about.
	askedAtOnce = 2000
)

// heldMachine is a target's part of a plan, with what the run has done to it.
type heldMachine struct {
	mu    sync.Mutex
	files map[string]*savedFile
	// unverified has the paths that have not been looked at yet. After the first change, those are the ones that no user
	// so far could read.
	unverified map[string]bool
	actors     map[any]bool
	// stale, once set, refuses all changes.
	stale error

	// began is the machine's clock before the first change. opaque says that a step has run that is not held to the plan.
	began  int64
	opaque bool
	// stamps has each known path as the run found it, or as its last predicted write left it.
	stamps map[string]stamp
	// released has the paths that another step has changed, and temporary the random ones that predicted tasks made.
	released  map[string]bool
	temporary []string
}

// stamp changes when a path does. A directory's does not when its entries do.
type stamp struct {
	kind     abi.FileType
	inode    uint64
	mode     uint32
	uid, gid int
	ctime    int64
}

func stampOf(file *abi.File) stamp {
	s := stamp{kind: file.Type, inode: file.Inode, mode: file.Mode, uid: file.UID, gid: file.GID}
	if file.Type != abi.Directory {
		s.ctime = file.Ctime
	}
	return s
}

func newHeldMachine(seen []string) *heldMachine {
	m := &heldMachine{
		files: map[string]*savedFile{}, unverified: map[string]bool{}, actors: map[any]bool{}, stamps: map[string]stamp{},
		released: map[string]bool{},
	}
	for _, name := range seen {
		m.watch(name)
	}
	return m
}

func (m *heldMachine) watch(name string) {
	for ; len(name) > 1 && !m.unverified[name]; name = path.Dir(name) {
		m.unverified[name] = true
	}
}

func (m *heldMachine) add(file *savedFile) {
	m.files[file.Path] = file
	m.watch(file.Path)
}

func (m *heldMachine) noteOpaque() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.opaque = true
}

// describe returns a reply to Stat for each path. With digests, planned files come with theirs. The first call also
// reads the machine's clock.
func (m *heldMachine) describe(ctx context.Context, call *modcall.Call, paths []string, digests bool) ([]abi.Reply, error) {
	list := make([]abi.Op, len(paths))
	for i, name := range paths {
		list[i] = abi.Op{Try: true, Stat: &abi.Stat{Path: name}}
		if file := m.files[name]; digests && file != nil && file.Before.Digest != "" {
			list[i].Stat.Checksum = overlay.Digest
		}
	}
	if m.began == 0 {
		list = append(list, abi.Op{System: &abi.System{}})
	}
	var replies []abi.Reply
	for part := range slices.Chunk(list, askedAtOnce) {
		more, err := directly(call)(ctx, part)
		if err != nil {
			return nil, err
		}
		replies = append(replies, more...)
	}
	for _, clock := range replies[len(paths):] {
		if clock.Error != nil {
			return nil, clock.Error
		}
		m.began = clock.System.Time
	}
	return replies[:len(paths)], nil
}

// verify fails if a planned file is not as the plan saw it. It looks once for each user.
func (m *heldMachine) verify(ctx context.Context, call *modcall.Call) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.stale != nil || m.actors[call.Target.Key()] || len(m.unverified) == 0 && m.began != 0 {
		return m.stale
	}
	paths := sorted(m.unverified)
	replies, err := m.describe(ctx, call, paths, true)
	if err != nil {
		return err
	}
	m.actors[call.Target.Key()] = true
	var changed []string
	for i, name := range paths {
		file, now := m.files[name], replies[i].File
		if replies[i].Error != nil || file != nil && file.Before.Digest != "" && now.Type == abi.Regular && now.Checksum == "" {
			continue
		}
		switch {
		case m.changedByOther(name, now):
			m.released[name] = true
		case file != nil && !isAsSeen(now, file.Before, m.underNewPath(name)):
			changed = append(changed, name)
		}
		delete(m.unverified, name)
		m.stamps[name] = stampOf(now)
	}
	if len(changed) > 0 {
		m.stale = diag.Errorf(diag.Pos{}, "%s changed since the plan was made, so this host is left alone", named(changed)).WithHint(planAgain)
	}
	return m.stale
}

// underNewPath reports whether a path lies under something that the plan saw as no directory. Through an old link
// there, its name may lead to some other file.
func (m *heldMachine) underNewPath(name string) bool {
	for dir := path.Dir(name); len(dir) > 1; dir = path.Dir(dir) {
		if file := m.files[dir]; file != nil && file.Before.Type != abi.Directory {
			return true
		}
	}
	return false
}

func isAsSeen(file *abi.File, seen overlay.State, underNewPath bool) bool {
	now := overlay.StateOf(file)
	return underNewPath || sameKind(now, seen) && now.UID == seen.UID && now.GID == seen.GID &&
		now.Digest == seen.Digest && now.Size == seen.Size && now.Mtime == seen.Mtime
}

func sameKind(a, b overlay.State) bool {
	return a.Type == b.Type && a.Target == b.Target && (a.Mode == b.Mode || a.Type == abi.Symlink)
}

// named lists paths as the subject of "has" or "have".
func named(paths []string) string {
	text := rawtext.Unescape(strings.Join(paths[:min(len(paths), namedAtMost)], ", "))
	switch {
	case len(paths) == 1:
		return text + " has"
	case len(paths) > namedAtMost:
		text += fmt.Sprintf(" and %d more", len(paths)-namedAtMost)
	}
	return text + " have"
}

// changedByOther reports whether a step that is not held to the plan has changed a path in this run.
func (m *heldMachine) changedByOther(name string, now *abi.File) bool {
	if last, known := m.stamps[name]; known {
		return m.opaque && last != stampOf(now)
	}
	return m.opaque && now.Type != abi.Absent && now.Ctime >= m.began-clockTick
}

// admit tries a batch's writes on an overlay of their own, and fails if one leads to a state that the plan does not
// have. It returns how many of the operations it has judged, and the paths that those change. That is not all of them
// if one fails there: should it work on the machine after all, the rest must be judged anew.
func (m *heldMachine) admit(ctx context.Context, batch modcall.Batch) (count int, paths []string, err error) {
	call := batch.Call
	var writes []abi.Op
	var indexes []int
	for i, op := range batch.Ops {
		if overlay.Writes(op) {
			writes, indexes = append(writes, op), append(indexes, i)
		} else if op.Exec != nil && len(op.Exec.Writes) > 0 {
			return 0, nil, unplanned(call, op.Exec.Writes[0], "the plan does not show that a program writes it")
		}
	}
	count = len(batch.Ops)
	if len(writes) == 0 {
		return count, nil, nil
	}
	result, err := overlay.New(nil).Do(ctx, overlay.Request{Ops: writes, Look: directly(call), Pass: directly(call), Open: batch.Open, IgnoreRights: true})
	if err != nil {
		return 0, nil, err
	}
	if failed := slices.IndexFunc(result.Replies, func(r abi.Reply) bool { return r.Error != nil }); failed >= 0 {
		count = indexes[failed] + 1
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	changed := map[string]bool{}
	for _, change := range result.Changes {
		if change.Temporary || slices.ContainsFunc(m.temporary, func(root string) bool { return overlay.Within(change.Path, root) }) {
			continue
		}
		if err := m.judge(ctx, call, change); err != nil {
			return 0, nil, err
		}
		changed[change.Path] = true
	}
	return count, sorted(changed), nil
}

func unplanned(call *modcall.Call, name, why string) error {
	return diag.Errorf(call.Pos, "%s is not changed, because %s", rawtext.Unescape(name), why).WithHint(planAgain)
}

func (m *heldMachine) judge(ctx context.Context, call *modcall.Call, change overlay.Change) error {
	if m.released[change.Path] {
		return nil
	}
	why := "the plan does not show that"
	if file := m.files[change.Path]; file != nil {
		why = "the plan shows another change to it"
		for _, state := range file.States {
			if !sameKind(state, change.After) || !file.AnyOrder && state.Digest != change.After.Digest && change.After.Digest != "" {
				continue
			}
			same, err := sameOwner(ctx, call, state, change.After)
			if same || err != nil {
				return err
			}
		}
	}
	replies, err := m.describe(ctx, call, []string{change.Path}, false)
	if err != nil {
		return err
	}
	if replies[0].Error != nil || !m.changedByOther(change.Path, replies[0].File) {
		return unplanned(call, change.Path, why)
	}
	m.released[change.Path] = true
	return nil
}

// sameOwner asks the machine for the ids of the accounts that did not exist when the plan was made.
func sameOwner(ctx context.Context, call *modcall.Call, planned, now overlay.State) (bool, error) {
	newUser, newGroup := overlay.IsStandIn(planned.UID), overlay.IsStandIn(planned.GID)
	if newUser || newGroup {
		replies, err := directly(call)(ctx, []abi.Op{{IDs: &abi.IDs{User: planned.User, Group: planned.Group}}})
		if err != nil || replies[0].Error != nil {
			return false, err
		}
		if newUser {
			planned.UID = replies[0].Owner.UID
		}
		if newGroup {
			planned.GID = replies[0].Owner.GID
		}
	}
	return planned.UID == now.UID && planned.GID == now.GID, nil
}

// noteDone stamps the paths that a predicted task has written, so that its changes are not taken for another step's.
func (m *heldMachine) noteDone(ctx context.Context, batch modcall.Batch, replies []abi.Reply, paths []string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i, op := range batch.Ops {
		if op.Temp == nil || replies[i].Error != nil {
			continue
		}
		made, err := directly(batch.Call)(ctx, []abi.Op{{Stat: &abi.Stat{Path: replies[i].Path, Resolve: true}}})
		if err != nil {
			return err
		}
		if made[0].Error == nil {
			m.temporary = append(m.temporary, made[0].File.Real)
		}
	}
	found, err := m.describe(ctx, batch.Call, paths, false)
	for i, reply := range found {
		if reply.Error == nil {
			m.stamps[paths[i]] = stampOf(reply.File)
			delete(m.unverified, paths[i])
		}
	}
	return err
}
