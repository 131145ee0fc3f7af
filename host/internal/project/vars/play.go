package vars

import (
	"cmp"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// Play holds the variables that a play gives to all its hosts.
type Play struct {
	store *Store
	play  *playbook.Play
	// dirs holds the play's folder, and place the variable playbook_dir.
	dirs  []string
	place *value.Map
	// vars holds the play's vars and the answers to its prompts.
	vars *value.Map
	// Magic holds the variables that describe the play. Set them before hosts run.
	Magic *value.Map
	// Roster, if set, gives the lists of the play's hosts.
	Roster Roster

	roles    atomic.Pointer[playRoles]
	hostvars hostvars
	// fixedNames says that vars_files names the same files for all hosts, which then share lastFiles.
	fixedNames bool
	lastFiles  atomic.Pointer[loadedFiles]
}

// Roster gives the names of a play's hosts. It is called concurrently.
type Roster interface {
	// All ignores failures. Active and Batch leave out the hosts that have failed or ended.
	All() *value.List
	Active() *value.List
	Batch() *value.List
}

// Play returns a play's variables.
func (s *Store) Play(play *playbook.Play) *Play {
	p := &Play{store: s, play: play, dirs: []string{play.Dir}, vars: play.Vars, Magic: value.NewMap(1)}
	p.hostvars.play = p
	p.place = value.MapOf("playbook_dir", play.Dir)
	p.roles.Store(&playRoles{Exposed: play.Exposed})
	p.fixedNames = !slices.ContainsFunc(play.VarsFiles, func(s playbook.Setting) bool { return value.IsRaw(s.Raw) })
	return p
}

// Answer sets a variable of the play. Call it before hosts run.
func (p *Play) Answer(name string, v any) { p.vars = combine(p.vars, value.MapOf(name, v), false) }

// Expose shows an included role's variables to the rest of the batch.
func (p *Play) Expose(role playbook.IncludedRole) {
	p.roles.Store(&playRoles{Exposed: p.roles.Load().With(role)})
}

// NewBatch forgets the roles that were included so far.
func (p *Play) NewBatch() { p.roles.Store(&playRoles{Exposed: p.play.Exposed}) }

// Scope returns the variables of a task on a host. Either may be nil. After an error, the scope lacks only what
// could not be read.
func (p *Play) Scope(host *Host, task *Task) (*Scope, error) {
	if task == nil {
		task = &Task{}
	}
	roles := p.roles.Load()
	below := &Scope{play: p, layers: make([]*value.Map, 0, 8)}
	below.add(p.vars)
	state := &hostState{}
	var hostErr error
	if host != nil {
		state = host.current()
		hostErr = p.addHost(below, host, state, p.varsDirs(task))
	}
	below.add(task.defaults...)
	below.add(roles.Defaults)

	files, err := p.files(below, task, state)
	s := &Scope{play: p, layers: make([]*value.Map, 0, len(below.layers)+12), sources: sources{state, task, roles}}
	s.add(p.store.Extra, p.store.Magic, p.place, p.Magic, task.magic)
	s.add(task.params...)
	s.add(state.included, state.set)
	s.add(task.vars...)
	s.add(roles.Vars)
	s.add(files...)
	s.layers = append(s.layers, below.layers...)
	return s, cmp.Or(hostErr, err)
}

// Outside returns a host's variables without those of the play, as hostvars shows them.
func (p *Play) Outside(host *Host) (*Scope, error) {
	state := host.current()
	s := &Scope{play: p, outside: true, layers: make([]*value.Map, 0, 12), sources: sources{state: state}}
	s.add(state.included, state.set, p.store.Extra, p.store.Magic, p.place)
	return s, p.addHost(s, host, state, p.dirs)
}

// addHost adds a host's names, its facts, and its inventory variables. A fact cannot change which host it is.
func (p *Play) addHost(s *Scope, host *Host, state *hostState, dirs []string) error {
	inv := p.store.Inventory
	listed := inv.Host(host.Name)
	if listed == nil {
		listed = inv.Stranger(host.Name)
	}
	layers, err := inv.Vars(listed, dirs)
	s.add(inv.Magic(listed), state.namespace)
	if p.store.inject {
		s.add(state.facts)
	}
	s.add(layers...)
	return err
}

// varsDirs returns the folders whose group_vars and host_vars count.
func (p *Play) varsDirs(task *Task) []string {
	if len(task.SearchPath) == 0 {
		return p.dirs
	}
	switch config.PlaybookVarsRoot.Get(p.store.Config) {
	case "bottom":
		return task.SearchPath[:1]
	case "all":
		dirs := slices.Clone(task.SearchPath)
		slices.Reverse(dirs)
		return dirs
	}
	return p.dirs
}

// Task holds the layers that come from where a task stands.
type Task struct {
	// Each list runs from weakest to strongest.
	defaults, vars, params []*value.Map
	magic                  *value.Map
	context                *playbook.Context
	// SearchPath lists the folders in which the task's files are looked for.
	SearchPath []string
}

// Task returns the layers of a context. File is the path of the file that the task stands in, or empty.
func (p *Play) Task(ctx *playbook.Context, file string) *Task {
	t := &Task{magic: value.NewMap(8), context: ctx}
	if role := ctx.Role; role != nil {
		t.addRole(role)
	}
	t.vars = append(t.vars, ctx.Vars...)
	t.params = append(t.params, ctx.Params...)
	for _, dir := range []string{filepath.Dir(file), p.play.Dir} {
		if filepath.IsAbs(dir) && !slices.Contains(t.SearchPath, dir) {
			t.SearchPath = append(t.SearchPath, dir)
		}
	}
	t.magic.Set("ansible_search_path", value.ListOf(t.SearchPath))
	return t
}

func (t *Task) addRole(role *playbook.Role) {
	chain, dependencies := role.Chain(), role.AllDependencies()
	for _, r := range dependencies {
		t.defaults = append(t.defaults, r.Defaults)
	}
	for _, r := range chain {
		t.defaults = append(t.defaults, r.Defaults)
		t.vars = append(t.vars, r.Vars, r.FileVars)
		t.params = append(t.params, r.Params)
		t.SearchPath = slices.Insert(t.SearchPath, 0, r.Path)
	}
	for _, r := range dependencies {
		t.vars = append(t.vars, r.FileVars)
	}
	t.vars = append(t.vars, role.FileVars, role.Vars)
	t.magic.Update(roleMagic(role))
}
