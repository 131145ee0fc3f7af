package plugin

import (
	"fmt"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/grant"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/kinds"
	"github.com/playwarden/playwarden/internal/printable"
	"github.com/playwarden/playwarden/internal/python/shellwords"
)

// NewClaims returns a line for each thing that plugins ask for or take, and that their older versions did not. Each
// plugin counts by itself: a file's grants would otherwise pass unseen from the one that had them to another.
func NewClaims(older, newer []abi.Plugin) []string {
	had := map[string]bool{}
	for _, claim := range claims(older) {
		had[claim] = true
	}
	return slices.DeleteFunc(claims(newer), func(claim string) bool { return had[claim] })
}

func claims(plugins []abi.Plugin) []string {
	var all []string
	for i := range plugins {
		p := &plugins[i]
		add := func(what string, values ...string) {
			for _, v := range values {
				all = append(all, printable.Line(fmt.Sprintf("%s %s %s %s", p.Kind, p.Name, what, v)))
			}
		}
		for _, name := range slices.Concat([]string{p.Name}, p.Aliases) {
			if isBuiltinName(p.Kind, name) {
				name += ", and REPLACES the built-in"
			}
			add("takes the name", name)
		}
		for _, asked := range grant.Asked(*p) {
			add("asks for", asked.String())
		}
		add("may hand over to", p.Module.Uses...)
		for _, o := range p.Options {
			if o.Controller != nil && o.Controller.Write {
				add("writes on the controller at its option", o.Name)
			} else if o.Controller != nil {
				add("reads on the controller at its option", o.Name)
			}
		}
		if p.Kind == abi.KindCallback && !p.Callback.NeedsEnabled && !p.Callback.Stdout {
			add("runs without", "being enabled")
		}
		for _, a := range kinds.Of(p.Kind).Attributes(p) {
			if a.Input && !slices.Equal(a.Values, []string{"none"}) {
				add("- "+a.Label+":", a.Values...)
			}
		}
	}
	return all
}

// WideningHint tells the user how to give the plugin one more grant, and keep those that its file has.
func (p *Plugin) WideningHint(needed grant.Grant) string {
	kept, _ := p.trust().granted.Split(grant.Asked(p.siblings...))
	return fmt.Sprintf("the grant %s would allow it; if you trust it, run: playwarden plugin add %s --grant %s",
		needed, shellwords.Quote(nearby(p.Path)), shellwords.Quote(kept.With(needed).String()))
}
