// Package overlay answers a module's file operations as a machine would after the writes so far, and sends that machine
// only operations that look. It follows the functions of the package ops, which a property test holds it to.
//
// The overlay has an entry for each path that was written. Any other path is looked up on the machine. Paths are
// resolved here, name by name, since a link on either side may lead to the other.
package overlay

import (
	"context"
	"io"
	"strings"
	"sync"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// Overlay is the would-be changes of one machine. It is safe for concurrent use.
type Overlay struct {
	store *Store

	mu sync.Mutex
	// entries is by real path. names lists, for each directory, the names in it that have an entry or one below them.
	entries map[string]*entry
	names   map[string]map[string]bool
	// shared has the changed files that have more names on the machine.
	shared    map[inode]*node
	lastInode uint64
	// temporary lists what Temp has made.
	temporary     []string
	actors        map[any]*actor
	users, groups accounts
}

// New returns an empty overlay. Without a store it keeps only digests, and what is written cannot be read back.
func New(store *Store) *Overlay {
	return &Overlay{
		store: store, entries: map[string]*entry{}, names: map[string]map[string]bool{}, shared: map[inode]*node{},
		actors: map[any]*actor{}, users: newAccounts(), groups: newAccounts(),
	}
}

// Send carries out operations on the machine.
type Send func(ctx context.Context, list []abi.Op) ([]abi.Reply, error)

// Request is operations of one module, for which Covers holds.
type Request struct {
	Ops []abi.Op
	// Actor is equal for requests that act as the same user.
	Actor any
	// Look takes the overlay's own operations. Pass takes those of the module that it has no part in.
	Look, Pass Send
	// Open opens the content that a handle names.
	Open func(handle int) (io.ReadCloser, error)
	// Narrowed says that Pass enforces a narrowed grant, which must then cover all that is read.
	Narrowed bool
	// AssumeAccounts takes any unknown user or group for one that is going to be made.
	AssumeAccounts bool
	// IgnoreRights lets the actor do all that root may, for a caller that leaves that question to the machine.
	IgnoreRights bool
}

// Result is what a request has done.
type Result struct {
	Replies []abi.Reply
	Uses    []Use
	Changes []Change
	// Assumed names a user or group that exists only by AssumeAccounts, as in "the user www".
	Assumed string
}

// Use is a real path that an answer rests on.
type Use struct {
	Path string
	// Exists says that something is there, and Tree that the answer rests on all that is under it too.
	Exists, Tree bool
	// Pattern, if set, narrows Tree to the paths that it may match from there.
	Pattern string
}

// Reaches reports whether the answer rests on a real path under Path.
func (u Use) Reaches(name string) bool {
	if !u.Tree || !Within(name, u.Path) {
		return false
	}
	isSlash := func(r rune) bool { return r == '/' }
	parts, names := strings.FieldsFunc(u.Pattern, isSlash), strings.FieldsFunc(name[len(u.Path):], isSlash)
	for i := range min(len(parts), len(names)) {
		if !ops.MatchesName(parts[i], names[i]) {
			return false
		}
	}
	return true
}

// Change is what one operation has made of a real path.
type Change struct {
	Path string
	// Original is what the machine has there.
	Original, After State
	// Touched says that its times were set, and Backup that a copy of the old file would be kept.
	Touched, Backup bool
	// Temporary says that it is, or lies under, a path with a random name.
	Temporary bool
}

// Covers reports whether an operation is one that an overlay answers.
func Covers(op abi.Op) bool {
	return op.Stat != nil && op.Stat.Join == nil || op.Read != nil && op.Read.Handle == 0 || op.Walk != nil || op.Glob != nil || op.IDs != nil || Writes(op)
}

// Writes reports whether an operation is one with which an overlay changes.
func Writes(op abi.Op) bool {
	return op.Write != nil || op.Mkdir != nil || op.Temp != nil || op.Link != nil || op.Change != nil || op.Rename != nil || op.Remove != nil
}

// Empty reports whether nothing has been written.
func (o *Overlay) Empty() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.entries) == 0
}

// session is one request while it is answered.
type session struct {
	*Overlay
	Request
	ctx   context.Context
	actor *actor
	// found and listings hold what the machine has said during this request.
	found    map[string]abi.Reply
	listings map[string][]string
	result   Result
	pending  []pendingChange
	// err is the first failure to reach the machine or the store. All answers after it are void.
	err error
}

// Do answers a request. An error is one of Look, Pass or the store.
func (o *Overlay) Do(ctx context.Context, r Request) (Result, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	s := &session{Overlay: o, Request: r, ctx: ctx, found: map[string]abi.Reply{}, listings: map[string][]string{}}
	s.meetActor()
	s.prefetch()
	if s.err != nil {
		return Result{}, s.err
	}
	replies, err := ops.InOrder(r.Ops, func(first int) ([]abi.Reply, error) { return s.answerSome(r.Ops[first:]) })
	if err != nil {
		return Result{}, err
	}
	s.result.Replies = replies
	s.finishChanges()
	return s.result, s.err
}

// answerSome answers the first operation, with those after it that can share its round trip.
func (s *session) answerSome(list []abi.Op) ([]abi.Reply, error) {
	count := 0
	for count < len(list) && s.passes(list[count]) {
		count++
	}
	if s.err != nil {
		return nil, s.err
	}
	if count > 0 {
		replies, err := s.Pass(s.ctx, list[:count])
		if err != nil {
			return nil, err
		}
		for i := range replies {
			if list[i].IDs != nil && replies[i].Error == nil {
				s.addPromised(list[i].IDs, replies[i].Owner)
			}
		}
		return replies, nil
	}
	s.checkGrant(list[0])
	reply, err := s.answer(list[0])
	if err != nil {
		reply.Error = ops.Describe(err)
	}
	return []abi.Reply{reply}, s.err
}

func (s *session) answer(op abi.Op) (reply abi.Reply, err error) {
	switch {
	case op.Stat != nil:
		reply.File, err = s.stat(*op.Stat)
	case op.Read != nil:
		reply.Data, err = s.read(*op.Read)
	case op.Walk != nil:
		reply.Files, err = s.walk(op.Walk)
	case op.Glob != nil:
		reply.Paths, err = s.glob(op.Glob.Pattern)
	case op.Write != nil:
		err = s.write(op.Write, &reply)
	case op.Mkdir != nil:
		reply.Paths, err = s.mkdir(op.Mkdir)
	case op.Temp != nil:
		reply.Path, err = s.temp(op.Temp)
	case op.Link != nil:
		err = s.link(op.Link)
	case op.Change != nil:
		err = s.change(op.Change.Path, op.Change.Follow, op.Change.Attrs)
	case op.Rename != nil:
		err = s.rename(op.Rename)
	case op.Remove != nil:
		err = s.remove(op.Remove)
	default:
		err = &abi.Error{Code: abi.CodeUnknown, Message: "a plan has no such operation"}
	}
	return reply, err
}

// checkGrant has the machine judge the paths that an operation looks at, since the overlay would show it any file.
func (s *session) checkGrant(op abi.Op) {
	if !s.Narrowed {
		return
	}
	var probes []abi.Op
	for _, used := range ops.Inspect(op).Paths {
		if used.Access != ops.Written {
			at, _ := s.resolve(used.Name, used.Follow) // Even a dead end has a path.
			probes = append(probes, abi.Op{Try: true, Stat: &abi.Stat{Path: at.path}})
		}
		if used.Access == ops.Read {
			probes = append(probes, abi.Op{Try: true, Read: &abi.Read{Path: probes[len(probes)-1].Stat.Path, Length: 1}})
		}
	}
	if op.Glob != nil {
		probes = append(probes, abi.Op{Try: true, Glob: op.Glob})
	}
	if s.err == nil {
		_, s.err = s.Pass(s.ctx, probes)
	}
}

// look sends the overlay's own operations, each of which may fail by itself.
func (s *session) look(list ...abi.Op) []abi.Reply {
	for i := range list {
		list[i].Try = true
	}
	var replies []abi.Reply
	if s.err == nil && len(list) > 0 {
		replies, s.err = s.Look(s.ctx, list)
	}
	if s.err != nil {
		replies = make([]abi.Reply, len(list))
		for i := range replies {
			replies[i].Error = ops.Describe(s.err)
		}
	}
	return replies
}
