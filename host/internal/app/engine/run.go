package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/action/pymodule"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/selection"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/run/events"
	"github.com/playwarden/playwarden/host/internal/run/recorder"
	"github.com/playwarden/playwarden/host/internal/run/scheduler"
	"github.com/playwarden/playwarden/host/internal/run/task"
	"github.com/playwarden/playwarden/host/internal/run/undo"
	"github.com/playwarden/playwarden/host/internal/target/conn"
	"github.com/playwarden/playwarden/host/internal/wasm/builtin"
)

// RunOptions hold the flags that are not settings.
type RunOptions struct {
	Stdout, Stderr io.Writer
	Terminal       *terminal.Terminal
	// Callback, if set, is the one that prints. AdHoc leaves out the others, and the settings for tags.
	Callback string
	AdHoc    bool
	Listen   func(abi.Event)
	// Observers follow each job.
	Observers []scheduler.Observer

	Limit string
	// Slice, from 1, is the one of Slices to run. Both are 0 for the whole.
	Slice, Slices int
	Tags          playbook.TagFilter
	StartAt       string
	Verbosity     int

	Check, Diff, Step, FlushCache bool
	// Listing says that nothing will run, so that Python modules are only mentioned.
	Listing bool

	Connection conn.Defaults
	Journal    JournalOptions
	UndoLog    UndoLogOptions
	// Drain, once closed, lets running tasks end and starts no more.
	Drain <-chan struct{}
}

// Run is playbooks that have been loaded, with the hosts to run them on.
type Run struct {
	*Project
	RunOptions
	Playbooks []*playbook.Playbook
	Selector  *selection.Selector

	vars   *vars.Store
	loader *playbook.Loader
	// empty, if set, says why there is nothing to run.
	empty string
	// undoHandlers is set for a run of only the handlers that an undo log has.
	undoHandlers *undo.Handlers
	// inheritedPool, if set, has the connections to use, and to close.
	inheritedPool *conn.Pool

	planning planState
}

// NewRun loads the inventory. Load or LoadPlay comes next.
func (p *Project) NewRun(o RunOptions) (*Run, error) {
	c := p.Config
	for _, password := range []string{
		o.Connection.Password, o.Connection.BecomePassword, config.SudoPassword.Get(c), config.SuPassword.Get(c),
		config.SSHPrivateKey.Get(c), config.SSHPrivateKeyPassphrase.Get(c),
	} {
		p.options.Reporter.secrets.AddPassword(password)
	}
	if !o.Listing {
		p.warm(abi.KindStrategy, config.Strategy.Get(c))
		p.warm(abi.KindCallback, cmp.Or(o.Callback, config.StdoutCallback.Get(c)))
	}
	if err := p.LoadInventory(); err != nil {
		return nil, err
	}
	if config.Forks.Get(c) < 1 {
		return nil, errors.New("forks must be at least 1")
	}
	o.Diff = o.Diff || config.DiffAlways.Get(c)
	if !o.AdHoc {
		o.Tags = playbook.TagFilter{Only: tagList(c, config.TagsRun, o.Tags.Only), Skip: tagList(c, config.TagsSkip, o.Tags.Skip)}
		if slices.Equal(o.Tags.Only, []string{""}) {
			p.warn.At(diag.Pos{}, "the list of tags to run is empty, so only what is tagged always will run")
		}
	}
	r := &Run{Project: p, RunOptions: o, Selector: &selection.Selector{Inventory: p.Inventory, Limit: o.Limit}}
	r.vars = vars.NewStore(vars.Options{
		Config: c, Inventory: p.Inventory, Files: p.Loader, Templar: p.Templar, Cache: p.Cache, Warn: p.warn,
		Extra: p.ExtraVars, ExtraParts: p.extraParts, Magic: r.magic(),
	})
	p.Actions.Listing = o.Listing
	r.loader = playbook.NewLoader(playbook.Options{
		Files: p.Loader, Modules: folders{p.Actions, p.plugins, &p.ownPlugins, p.functions}, Collections: p.Actions.Collections,
		Templar: r.contextTemplar, Warn: p.warn, RoleFound: p.Registry.NoteRole,
		HasLookup: func(name string) bool { _, ok := p.library.Lookup(name); return ok },
		RolesPath: config.RolesPath.Get(c), MergeHashes: p.mergesHashes(), PrivateRoleVars: config.PrivateRoleVars.Get(c),
		ForceHandlers: config.ForceHandlers.Get(c), LenientKeywords: !config.InvalidTaskAttributeFailed.Get(c),
	})
	return r, nil
}

// tagList keeps an empty tag, so that --tags "" does not stand for all.
func tagList(c *config.Config, setting config.Setting[[]string], flags []string) []string {
	var tags []string
	if setting.IsSet(c) {
		flags = append([]string{strings.Join(setting.Get(c), ",")}, flags...)
	}
	for _, list := range flags {
		for tag := range strings.SplitSeq(list, ",") {
			if tag = strings.TrimSpace(tag); !slices.Contains(tags, tag) {
				tags = append(tags, tag)
			}
		}
	}
	return tags
}

func (p *Project) warm(kind abi.Kind, name string) {
	if found, ok := p.Registry.Find(kind, name); ok {
		found.Warm()
	}
}

// Execute runs the playbooks in order, until one leaves a host failed or unreachable.
func (r *Run) Execute(ctx context.Context) (outcome scheduler.Outcome, err error) {
	r.running = ctx
	r.warmPlays()
	stream, err := r.openEvents(ctx)
	if err != nil {
		return outcome, err
	}
	defer func() { err = cmp.Or(err, stream.CloseWith(err)) }()
	pool := r.inheritedPool
	if pool == nil {
		pool = r.newPool()
	}
	defer pool.Close()
	defer context.AfterFunc(ctx, r.plugins.Interrupt)()
	defer context.AfterFunc(ctx, r.Terminal.HideStatus)()
	tasks := r.newTaskRunner(stream, pool)

	if file := r.Config.File(); r.Verbosity > 0 && file != "" {
		tasks.Env.Say("Using " + file + " as config file")
	}
	if r.empty != "" {
		tasks.Env.Say(r.empty)
		stream.Emit(events.Event{Event: abi.Event{Type: abi.EventRecap, Recap: &abi.Recap{Hosts: []abi.HostRecap{}}}})
		return outcome, nil
	}
	return r.runPlaybooks(ctx, stream, tasks)
}

func (r *Run) newPool() *conn.Pool {
	return conn.NewPool(conn.Options{
		Config: r.Config, Agent: builtin.Agent, Terminal: r.Terminal, Log: r.options.Log.Named("conn"), Warn: r.warn,
		Secret: r.options.Reporter.secrets.AddPassword, Defaults: r.Connection, Own: &r.ownPlugins,
		KeepWays: r.UndoLog.Path != "",
	})
}

func (r *Run) openEvents(ctx context.Context) (*events.Stream, error) {
	c := r.Config
	printer := r.Actions.CallbackName(cmp.Or(r.Callback, config.StdoutCallback.Get(c)))
	for _, name := range append([]string{printer}, config.CallbacksEnabled.Get(c)...) {
		if err := r.Actions.AddCollection(name); err != nil {
			return nil, err
		}
	}
	stream, err := events.Open(ctx, events.Options{
		Registry: r.Registry, Config: c, Stdout: r.Stdout, Stderr: r.Stderr, Verbosity: r.Verbosity, Check: r.Check, Diff: r.Diff,
		Tags: r.Tags.Only, SkipTags: r.Tags.Skip, Limit: r.Limit,
		Callback: printer, OnlyStdout: r.AdHoc && !config.LoadCallbackPlugins.Get(c), Listen: r.Listen,
		Terminal: r.Terminal, Log: r.options.Log.Named("events"), Secrets: r.options.Reporter.Secrets(),
		Python: r.pythonCallbacks(),
	})
	if err != nil {
		return nil, err
	}
	r.options.Reporter.stream.Store(stream)
	if r.Terminal != nil {
		r.Terminal.Before = stream.Flush
	}
	return stream, nil
}

func (r *Run) newTaskRunner(stream *events.Stream, pool *conn.Pool) *task.Runner {
	log := r.options.Log
	env := &action.Env{
		Config: r.Config, Files: r.Loader, Inventory: r.Inventory, Secrets: stream.Secrets(), Terminal: r.Terminal,
		Modules: modcall.New(modcall.Options{Registry: r.Registry, Loader: r.Loader, Secret: stream.Secret, Env: r.Config.Env, Log: log.Named("module")}),
		Python:  pymodule.NewRunner(r.Actions.Library),
		Say:     func(text string) { stream.Emit(events.Event{Event: abi.Event{Type: abi.EventNotice, Message: text}}) },
		Warn:    r.warn, Log: log.Named("task"), Verbosity: r.Verbosity, Drain: r.Drain,
	}
	return &task.Runner{Env: env, Actions: r.Actions, Vars: r.vars, Pool: pool, Password: r.Connection.Password, Check: r.Check, Diff: r.Diff}
}

// runPlaybooks runs them under a journal, if one is asked for.
func (r *Run) runPlaybooks(ctx context.Context, stream *events.Stream, tasks *task.Runner) (outcome scheduler.Outcome, err error) {
	o := scheduler.Options{
		Env: tasks.Env, Selector: r.Selector, Loader: r.loader, Actions: r.Actions, Vars: r.vars, Events: stream, Tasks: tasks,
		Check: r.Check, Tags: r.Tags, StartAt: r.StartAt, Step: r.Step, Observers: slices.Clip(r.Observers),
	}
	if r.Journal.Path != "" {
		j, problem := r.openJournal(tasks.Env)
		if problem != nil {
			return outcome, problem
		}
		defer func() { err = cmp.Or(err, j.Close(err == nil && outcome == scheduler.Outcome{})) }()
		o.History = recorder.New(j, r.Journal.Unknown, tasks)
	}
	closeUndoLog, err := r.followForUndo(&o)
	if err != nil {
		return outcome, err
	}
	defer func() { err = cmp.Or(err, closeUndoLog()) }()
	if err := r.flushCache(); err != nil {
		return outcome, err
	}
	tasks.Planning = r.options.Planning != nil
	if r.planning.observer != nil {
		o.Observers = append([]scheduler.Observer{r.planning.observer}, o.Observers...)
	}
	s := scheduler.New(o)
	for _, book := range r.Playbooks {
		outcome, err = s.Run(ctx, book)
		if err != nil || outcome != (scheduler.Outcome{}) {
			break
		}
	}
	if err == nil {
		err = r.planning.finish(stream)
	}
	return outcome, err
}

func (r *Run) flushCache() error {
	if !r.FlushCache {
		return nil
	}
	return r.ForgetFacts()
}

// ForgetFacts empties the fact cache for each host.
func (p *Project) ForgetFacts() error {
	err := p.Cache.Delete("localhost")
	for _, host := range p.Inventory.Hosts() {
		err = errors.Join(err, p.Cache.Delete(host.Name))
	}
	if err != nil {
		return fmt.Errorf("--flush-cache: %w", err)
	}
	return nil
}
