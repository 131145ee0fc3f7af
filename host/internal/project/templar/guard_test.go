package templar_test

import (
	"testing"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/project/filters"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// noticing counts what could be noticed of a template. Its filter plugin is not built in, and any name is a lookup.
type noticing struct {
	jinja.Library
	effects int
}

func (n *noticing) Filter(name string) (jinja.Func, bool) {
	if name != "plugin" {
		return n.Library.Filter(name)
	}
	return jinja.Func{Foreign: true, Do: func(*jinja.Call) (any, error) { n.effects++; return 1, nil }}, true
}

func (n *noticing) Lookup(name string) (templar.Lookup, bool) {
	run := func(*templar.LookupCall) ([]any, error) { n.effects++; return []any{1}, nil }
	return templar.Lookup{OnlyReads: name == "file", Run: run}, true
}

func (*noticing) Names() []string { return nil }

func TestAGuessHasNoEffect(t *testing.T) {
	for text, isOpaque := range map[string]bool{
		"lookup('pipe')": true, "1 | plugin": true, "[1] | map('plugin') | list": true, "indirect": true,
		"lookup('file')": false, "'perhaps' | bool": false, "1 | from_yaml": false, "{} is finished": false,
		"'a' | regex_search('a', unknown=1)": false, "vars.indirect is none or 1": true, "ansible_password": false,
	} {
		n := &noticing{}
		warn := func(diag.Warning) { n.effects++ }
		n.Library = filters.New(filters.Options{Warn: warn})
		engine := templar.New(templar.Options{Library: n, Lookups: n, Warn: warn, Secret: func(string) { n.effects++ }})
		plain := engine.For(templar.MapScope(value.MapOf(
			"indirect", value.Trust("{{ lookup('pipe') }}", diag.Pos{}), "ansible_password", "word",
		)))
		template := value.Trust("{{ "+text+" }}", diag.Pos{})

		_, _ = plain.GuardedBy(&templar.Guard{Guessing: true}).Resolve(template) // Most of these fail.
		if n.effects > 0 {
			t.Errorf("a guess at %s has %d effects", text, n.effects)
		}
		if _, err := plain.GuardedBy(&templar.Guard{Guessing: true}).Resolve(value.Trust("{{ 9 | random }}", diag.Pos{})); err == nil {
			t.Error("a guess draws a random number")
		}
		opaque := false
		_, err := plain.GuardedBy(&templar.Guard{Opaque: func() { opaque = true }}).Resolve(template)
		if err != nil || n.effects == 0 || opaque != isOpaque {
			t.Errorf("%s gives %v, has %d effects, and is opaque: %t", text, err, n.effects, opaque)
		}
	}
}
