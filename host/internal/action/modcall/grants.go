package modcall

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/grant"
)

// downloadPiece is how much of a file one round trip carries, under a narrowed grant.
const downloadPiece = 4 << 20

// bounds is what a call answers to: the grants of its own module, and those of each module that handed over to it.
// Built-in modules add nothing.
type bounds struct {
	plugins []*plugin.Plugin
	// scopes are enforced on the target, where paths are resolved.
	scopes []ops.Scope
}

func (b bounds) with(p *plugin.Plugin) bounds {
	if p.Builtin {
		return b
	}
	b.plugins = append(slices.Clip(b.plugins), p)
	scope := ops.Scope{
		Read: p.Narrowed(abi.CapRead), Write: p.Narrowed(abi.CapWrite), Execute: p.Narrowed(abi.CapExecute), Network: p.Narrowed(abi.CapNetwork),
	}
	if len(scope.Read)+len(scope.Write)+len(scope.Execute)+len(scope.Network) > 0 {
		b.scopes = append(slices.Clip(b.scopes), scope)
	}
	return b
}

func (b bounds) allow(c abi.Capability) bool {
	return !slices.ContainsFunc(b.plugins, func(p *plugin.Plugin) bool { return !p.Allowed(c) })
}

// passOn reports whether a module that is handed over to may use a capability of its own: naming command under uses must
// not give a stranger's module what it was never granted. No hand-over can name a controller path, so that one is harmless.
func (b bounds) passOn(c abi.Capability) bool { return c == abi.CapController || b.allow(c) }

func (b bounds) narrow(c abi.Capability) bool {
	return slices.ContainsFunc(b.plugins, func(p *plugin.Plugin) bool { return len(p.Narrowed(c)) > 0 })
}

// showEnvironment reports whether the target's environment is open to the call. With a local connection, that is the
// controller's.
func (b bounds) showEnvironment() bool { return b.allow(abi.CapRead) && !b.narrow(abi.CapRead) }

// hint returns a line that says how to add a grant, for each module of the call whose grant of that kind is narrowed.
// It is empty if the text is not one grant, as with a path that holds a comma or a wildcard.
func (b bounds) hint(text string) string {
	needed, err := grant.Parse(text)
	if err != nil || strings.Contains(text, ",") {
		return ""
	}
	var hints string
	for _, p := range b.plugins {
		if len(p.Narrowed(needed.Kind)) > 0 {
			hints += "\nhint: " + p.WideningHint(needed)
		}
	}
	return hints
}

// admitUnscoped refuses the operations that go round the target's agent, if a grant that they rest on is narrowed.
func (s *callState) admitUnscoped(op *abi.Op) error {
	switch {
	case op.Raw != nil && s.bounds.narrow(abi.CapExecute):
		return s.overstep("asked for a shell, and may run only certain programs%s", s.bounds.hint(string(abi.CapExecute)))
	case op.Rsync != nil && len(s.bounds.scopes) > 0:
		return s.overstep("asked for rsync, which cannot be kept within a narrowed grant")
	}
	return nil
}

// outsideGrant returns the error that ends the call, if the target refused an operation for a scope.
func (s *callState) outsideGrant(replies []abi.Reply) error {
	for _, reply := range replies {
		if reply.Error != nil && reply.Error.Code == ops.CodeOutside {
			return s.overstep("%s%s", reply.Error.Message, s.bounds.hint(reply.Error.Grant))
		}
	}
	return nil
}

// download copies a file of the target to w.
func (s *callState) download(ctx context.Context, path string, w io.Writer) error {
	if !s.bounds.narrow(abi.CapRead) {
		return s.Target.Download(ctx, path, w)
	}
	for offset := int64(0); ; offset += downloadPiece {
		replies, err := s.mustDo(ctx, abi.Op{Read: &abi.Read{Path: path, Offset: offset, Length: downloadPiece}})
		if err != nil {
			return err
		}
		if _, err := w.Write(replies[0].Data); err != nil || len(replies[0].Data) < downloadPiece {
			return err
		}
	}
}

// mayExpand reports whether a path may have its variables replaced. One from the module's own defaults or hand-overs
// could show it any variable.
func (s *callState) mayExpand(text string) bool {
	return !strings.Contains(text, "$") || s.bounds.showEnvironment() || s.depth == 0 && mentions(s.Args, text)
}

func mentions(v any, text string) bool {
	switch v := v.(type) {
	case string:
		return strings.Contains(v, text)
	case *value.Map:
		for _, item := range v.All() {
			if mentions(item, text) {
				return true
			}
		}
	}
	items, _ := value.Seq(v)
	return slices.ContainsFunc(items, func(item any) bool { return mentions(item, text) })
}

// withEnvironment gives the options that args leave out the values of the controller's variables that they name.
func (s *callState) withEnvironment(args *value.Map) *value.Map {
	options := s.Plugin.Spec.Options
	for i := range options {
		if len(options[i].Env) == 0 || s.runner.opts.Env == nil || isGiven(options, &options[i], args) {
			continue
		}
		for _, name := range options[i].Env {
			if text, _ := s.runner.opts.Env(name); text != "" && s.Plugin.Has(grant.Grant{Kind: grant.Env, Only: name}) {
				args = args.Clone()
				args.Set(options[i].Name, text)
				break
			}
		}
	}
	return args
}

func isGiven(options []abi.Option, option *abi.Option, args *value.Map) bool {
	for key := range args.Named() {
		if argspec.Lookup(options, key) == option {
			return true
		}
	}
	return false
}
