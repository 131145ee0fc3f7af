package engine

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/run/scheduler"
	"github.com/playwarden/playwarden/host/internal/run/undo"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// UndoLogOptions say where a run keeps what it replaces.
type UndoLogOptions struct {
	// Path is empty for a run without an undo log.
	Path  string
	Limit int64
}

// followForUndo adds the observers of an undo log, or of a run of its handlers. Call done when the run has ended.
func (r *Run) followForUndo(o *scheduler.Options) (done func() error, err error) {
	if r.undoHandlers != nil {
		o.Observers = append(o.Observers, r.undoHandlers)
	}
	if r.UndoLog.Path == "" {
		return func() error { return nil }, nil
	}
	log, err := undo.Open(undo.Options{
		Path: r.Config.Path(r.UndoLog.Path), Keyring: r.options.Keyring, Limit: r.UndoLog.Limit, Plays: r.plays(),
		Resume: r.Journal.Resume, Secrets: r.options.Reporter.Secrets(),
	})
	if err != nil {
		return nil, err
	}
	if log.Earlier > 0 {
		o.Env.Say(fmt.Sprintf("Adding to %s, so undo will take back its earlier runs too: %d", r.UndoLog.Path, log.Earlier))
	}
	// It comes last, so that it keeps nothing for a write that another observer refuses.
	o.Observers = append(o.Observers, log)
	return log.Close, nil
}

// Undo is an undo log that has been opened, with the connections to its hosts.
type Undo struct {
	*undo.Undoer
	pool *conn.Pool
}

// Close ends the connections, and frees the log.
func (u *Undo) Close() {
	if u.pool != nil {
		u.pool.Close()
	}
	_ = u.History.Close() // Restore has synced what it wrote.
}

// OpenUndo reads an undo log. flags has the connection variables that the command line sets.
func (r *Run) OpenUndo(path string, flags *value.Map) (*Undo, error) {
	blank, err := r.loader.LoadPlay(value.MapOf("hosts", "all"), r.Config.Dir())
	if err != nil {
		return nil, err
	}
	hasInventory := !r.Inventory.Empty()
	history, err := undo.Read(r.Config.Path(path), r.options.Keyring)
	if err != nil {
		return nil, err
	}
	u := &Undo{Undoer: &undo.Undoer{History: history, Diff: r.Diff, Forks: config.Forks.Get(r.Config), Warn: r.warn}, pool: r.newPool()}
	known := map[string]bool{}
	for _, name := range history.Hosts() {
		known[name] = r.Inventory.Host(name) != nil
	}
	if u.Selects, err = r.selectAmong(known); err != nil {
		u.Close()
		return nil, err
	}
	var resolving sync.Mutex
	reach := func(pool *conn.Pool, way conn.Way) (*conn.Target, error) {
		resolving.Lock()
		defer resolving.Unlock()
		variables, err := r.hostVariables(blank.Plays[0], way.Host, hasInventory)
		if err != nil {
			return nil, err
		}
		return pool.Retrace(way, func(name string) (any, bool, error) {
			if v, given := flags.Get(name); given {
				return v, true, nil
			}
			if conn.ChoosesIdentity(name) && !r.ExtraVars.Has(name) {
				return nil, false, nil
			}
			return variables(name)
		})
	}
	u.Reach = func(way conn.Way) (*conn.Target, error) { return reach(u.pool, way) }
	u.TryLogin = func(ctx context.Context, way conn.Way) error {
		pool := r.newPool()
		defer pool.Close()
		target, err := reach(pool, way)
		if err != nil {
			return err
		}
		return target.Login(ctx)
	}
	return u, nil
}

// selectAmong applies the limit to a log's hosts. Those that the inventory lacks can be named too.
func (r *Run) selectAmong(hosts map[string]bool) (func(host string) bool, error) {
	if r.Limit == "" {
		return func(string) bool { return true }, nil
	}
	for name, known := range hosts {
		if known {
			continue
		}
		if _, err := r.Inventory.AddHost(name, nil, nil); err != nil {
			return nil, err
		}
	}
	allowed, _, err := r.Inventory.Limit(r.Limit)
	if err != nil {
		return nil, err
	}
	selected := map[string]bool{}
	for name := range hosts {
		if host := r.Inventory.Host(name); host != nil && allowed(host) {
			selected[name] = true
		}
	}
	if len(selected) == 0 && len(hosts) > 0 {
		return nil, diag.Errorf(diag.Pos{}, "--limit %s leaves none of the undo log's hosts", r.Limit).
			WithHint("a group needs the inventory, with -i")
	}
	return func(host string) bool { return selected[host] }, nil
}

// hostVariables returns the variables that a host has in a play that sets none, or only those of -e.
func (r *Run) hostVariables(play *playbook.Play, name string, fromInventory bool) (func(string) (any, bool, error), error) {
	if !fromInventory {
		return r.PlayTemplar(play).Var, nil
	}
	p := r.vars.Play(play)
	scope, err := p.Scope(r.vars.Host(name), p.Task(play.Context, ""))
	if err != nil {
		return nil, err
	}
	return scope.Templar().Var, nil
}

// ExecuteHandlers runs an undo log's handlers, from the playbooks that have been loaded. It takes over the undo's
// connections, since what has been restored may allow no new login.
func (r *Run) ExecuteHandlers(ctx context.Context, u *Undo, handlers *undo.Handlers) (scheduler.Outcome, error) {
	r.inheritedPool, u.pool = u.pool, nil
	handlers.Plays, r.undoHandlers = r.plays(), handlers
	outcome, err := r.Execute(ctx)
	if waiting := handlers.Waiting(); err == nil && len(waiting) > 0 && outcome == (scheduler.Outcome{}) {
		err = diag.Errorf(diag.Pos{}, "these handlers were not run: %s", strings.Join(waiting, ", ")).
			WithHint("give the playbook, the inventory and the variables that the run had")
	}
	return outcome, err
}
