package modcall

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/datafile"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/internal/rawtext"
)

// A template can read every variable and run commands on the controller. So this file tells the loader which of the
// controller's files may hold text from a module that is not built in, and the loader refuses them as templates.

// distrust takes a place on the controller that the call is about to write to.
func (s *callState) distrust(path string) {
	if len(s.bounds.plugins) > 0 {
		s.runner.opts.Loader.Distrust(path, s.bounds.plugins[0].Spec.Name)
	}
}

// confined reports whether the call is that of a stranger's module that cannot run what it likes on its target. One
// that can gains nothing from a template, where the target is the controller.
func (s *callState) confined() bool {
	return len(s.bounds.plugins) > 0 && (!s.bounds.allow(abi.CapExecute) || s.bounds.narrow(abi.CapExecute))
}

// distrustWritable comes before a module has a template rendered. It covers what the module may have written in an
// earlier run, of which nothing is remembered.
func (s *callState) distrustWritable() {
	for _, option := range s.Plugin.Spec.Options {
		if !s.onController(&option) || !option.Controller.Write || !slices.Contains(s.valid.Given, option.Name) {
			continue
		}
		s.distrust(s.writablePath(value.Str(s.valid.Args.Value(option.Name))))
	}
	if s.confined() && s.Target.Local() {
		for _, path := range s.Plugin.Narrowed(abi.CapWrite) {
			s.distrust(path)
		}
	}
}

// targetWrites observes a confined module's writes to its target, which may be the controller, even over SSH.
type targetWrites struct {
	loader *datafile.Loader
	module string
}

func (w targetWrites) Observe(ctx context.Context, batch Batch, next Next) ([]abi.Reply, error) {
	return ops.InOrder(batch.Ops, func(first int) ([]abi.Reply, error) {
		part := batch.Ops[first:]
		// A link or a rename changes where later paths lead, so those are looked at only afterwards.
		if last := slices.IndexFunc(part, func(op abi.Op) bool { return op.Link != nil || op.Rename != nil }); last >= 0 {
			part = part[:last+1]
		}
		for _, op := range part {
			w.note(op, batch.Call.Dir)
		}
		return next(ctx, part)
	})
}

func (w targetWrites) note(op abi.Op, dir string) {
	// The others bring no content to a path, and a symbolic link is judged by where it leads.
	if op.Write == nil && op.Rename == nil && (op.Link == nil || !op.Link.Hard) {
		return
	}
	for _, used := range ops.Inspect(op).Paths {
		path := rawtext.Unescape(used.Name)
		if !filepath.IsAbs(path) {
			path = dir + "/" + path
		}
		if used.Access == ops.Written {
			w.loader.DistrustIfChanged(path, w.module)
		}
	}
}
