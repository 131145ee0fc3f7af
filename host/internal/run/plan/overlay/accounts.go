package overlay

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
)

// firstStandIn starts the ids that stand in for those which the machine has yet to choose.
const firstStandIn = 2_000_000_000

// IsStandIn reports whether an id stands in for that of a user or group which does not exist yet.
func IsStandIn(id int) bool { return id >= firstStandIn && id < firstStandIn+1<<20 }

// Account is a user or a group that does not exist yet.
type Account struct {
	// ID is 0 where the machine will choose it.
	ID int
	// GID and Home are a user's.
	GID  int
	Home string

	assumed bool
}

// accounts is the users or the groups of a machine, as far as they are known.
type accounts struct {
	names    map[int]string
	promised map[string]Account
}

func newAccounts() accounts { return accounts{map[int]string{}, map[string]Account{}} }

func (a accounts) learn(id int, name string) {
	if name != "" && a.names[id] == "" {
		a.names[id] = name
	}
}

func (a accounts) promise(name string, account Account) Account {
	account.ID = cmp.Or(a.promised[name].ID, account.ID, firstStandIn+len(a.promised))
	a.promised[name], a.names[account.ID] = account, name
	return account
}

// PromiseUser lets files belong to a user that the machine lacks, and returns it with its id.
func (o *Overlay) PromiseUser(name string, account Account) Account {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.users.promise(name, account)
}

// PromiseGroup is PromiseUser for a group.
func (o *Overlay) PromiseGroup(name string, account Account) Account {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.groups.promise(name, account)
}

// PromisedUser returns a user that PromiseUser was given.
func (o *Overlay) PromisedUser(name string) (Account, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	account, found := o.users.promised[name]
	return account, found && !account.assumed
}

// addPromised completes the machine's answer to IDs.
func (s *session) addPromised(op *abi.IDs, owner *abi.Owner) {
	owner.UID = s.idOf(s.users, "the user ", op.User, owner.UID)
	owner.GID = s.idOf(s.groups, "the group ", op.Group, owner.GID)
}

func (s *session) idOf(known accounts, kind, name string, id int) int {
	if name == "" || name == strconv.Itoa(id) {
		return id
	}
	if id >= 0 {
		known.learn(id, name)
		return id
	}
	account, found := known.promised[name]
	if !found && !s.AssumeAccounts {
		return id
	}
	if !found {
		account = known.promise(name, Account{assumed: true})
	}
	if account.assumed {
		s.result.Assumed = kind + name
	}
	return account.ID
}

// actor is a user that operations run as.
type actor struct {
	abi.Owner
	// dir is what relative paths start from.
	dir, tempDir string
	// directories has those that paths have led through, as this user sees them. A plan does not change them.
	directories map[string]*abi.File
}

func (s *session) meetActor() {
	s.actor = s.actors[s.Actor]
	if s.actor != nil {
		return
	}
	replies := s.look(abi.Op{IDs: &abi.IDs{}}, abi.Op{System: &abi.System{}}, abi.Op{Stat: &abi.Stat{Path: ".", Resolve: true}})
	s.actor = &actor{dir: "/", tempDir: "/tmp", directories: map[string]*abi.File{}}
	for _, reply := range replies[:2] {
		if reply.Error != nil {
			s.err = cmp.Or(s.err, error(reply.Error))
			return
		}
	}
	system := replies[1].System
	s.actor.Owner, s.actor.dir = *replies[0].Owner, cmp.Or(system.Dir, "/")
	for _, variable := range system.Env {
		if dir, found := strings.CutPrefix(variable, "TMPDIR="); found && dir != "" {
			s.actor.tempDir = dir
		}
	}
	s.users.learn(system.UID, system.User)
	s.remember(".", replies[2]) // It most likely has the name of the user's group.
	s.actors[s.Actor] = s.actor
}

func (s *session) isRoot() bool { return s.actor.SelfUID == 0 || s.IgnoreRights }

func (s *session) may(n *node, letter string) bool {
	return s.IgnoreRights || strings.Contains(s.access(n), letter)
}

// access returns the letters of "rwx" that the actor has for a node, which may be nil.
func (s *session) access(n *node) string {
	var bits uint32
	switch {
	case n == nil:
	case len(n.paths) == 0:
		return n.Access
	case s.isRoot() && (n.Type == abi.Directory || n.Mode&0o111 != 0):
		bits = 7
	case s.isRoot():
		bits = 6
	case n.UID == s.actor.SelfUID:
		bits = n.Mode >> 6
	case n.GID == s.actor.SelfGID:
		bits = n.Mode >> 3
	default:
		bits = n.Mode>>3 | n.Mode // The actor may be in that group too.
	}
	var letters []byte
	for i, letter := range []byte("rwx") {
		if bits&(4>>i) != 0 {
			letters = append(letters, letter)
		}
	}
	return string(letters)
}
