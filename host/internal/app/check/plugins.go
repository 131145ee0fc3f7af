package check

import (
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/grant"
	"github.com/playwarden/playwarden/internal/printable"
)

// Plugin is a Wasm plugin that is not built in, and that a run would find, whether or not anything names it.
type Plugin struct {
	Kind abi.Kind `json:"kind"`
	Name string   `json:"name"`
	File string   `json:"file"`
	// Takes has a line for its names, for its options, and for each kind of data that it is given.
	Takes []string  `json:"takes"`
	Asks  grant.Set `json:"asks"`
	// Reason says why it is refused, if it is.
	Reason string `json:"reason,omitempty"`
	Advice string `json:"advice,omitempty"`
}

func (s *Survey) plugins() []Plugin {
	list := []Plugin{}
	registry := s.Actions.Registry
	for _, p := range registry.Outside() {
		entry := Plugin{
			Kind: p.Spec.Kind, Name: p.FullName(), File: s.shown(p.Path),
			Takes: plugin.Takes(p.Spec), Asks: append(grant.Set{}, grant.Asked(*p.Spec)...),
		}
		if err := registry.RefusalByAnyName(p); err != nil {
			problem := diag.At(diag.Pos{}, err)
			entry.Reason, entry.Advice = problem.Msg, problem.Hint
		}
		list = append(list, entry)
	}
	return list
}

// function records a filter, a test or a lookup if it is a Wasm plugin, and reports whether it is.
func (s *Survey) function(kind abi.Kind, name string, pos diag.Pos) bool {
	found, err := s.Functions.Find(kind, name)
	if found == nil && err == nil {
		return false
	}
	f := Finding{Kind: string(kind), Name: name}
	if found != nil {
		f.Name, err = found.FullName(), found.Refusal(pos)
	}
	if err != nil {
		problem := diag.At(pos, err)
		f.Status, f.Reason, f.Advice, f.refusal = Unsupported, problem.Msg, problem.Hint, problem
	}
	s.add(f, pos)
	return true
}

func writePlugins(b *strings.Builder, plugins []Plugin) {
	if len(plugins) == 0 {
		return
	}
	fmt.Fprintf(b, "Wasm plugins that are not built in (%d)\n", len(plugins))
	for _, p := range plugins {
		fmt.Fprintf(b, "  %s %s (%s)\n", p.Kind, p.Name, printable.Line(p.File))
		for _, line := range p.Takes {
			fmt.Fprintf(b, "      %s\n", line)
		}
		fmt.Fprintf(b, "      asks for: %s\n", p.Asks)
		if p.Reason != "" {
			fmt.Fprintf(b, "    %s\n    hint: %s\n", printable.Line(p.Reason), printable.Line(p.Advice))
		}
	}
	b.WriteByte('\n')
}
