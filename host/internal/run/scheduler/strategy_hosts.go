package scheduler

import (
	"errors"
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
)

var errSecret = errors.New("it holds a secret, which a strategy may not see")

// introduceHosts tells the strategy each host's name, and the variables and groups that it may see.
func (b *Batch) introduceHosts(sight plugin.Sight) error {
	scopes, err := b.scopesInSight(sight)
	if err != nil {
		return err
	}
	for i, c := range b.Cursors {
		b.strategy.tell(abi.Record{Type: abi.RecordHost, Host: c.Number, Text: c.Host().Name})
		for _, name := range sight.Variables {
			text, err := b.publicVariable(scopes[i], name)
			if err != nil {
				return diag.At(b.play.source.Pos, fmt.Errorf("the strategy %s cannot have the variable %s of %s: %w",
					b.play.strategy.Name(), name, c.Host().Name, err))
			}
			if text != "" {
				b.strategy.tell(abi.Record{Type: abi.RecordVariable, Host: c.Number, Text: name + "=" + text})
			}
		}
		if len(sight.Groups) > 0 {
			b.tellGroups(c, scopes[i], sight)
		}
	}
	return nil
}

// scopesInSight returns each host's variables, if the strategy sees any. All hosts' passwords are secrets from then
// on, since one host's variable may hold another's.
func (b *Batch) scopesInSight(sight plugin.Sight) ([]*vars.Scope, error) {
	if len(sight.Variables)+len(sight.Groups) == 0 {
		return nil, nil
	}
	scopes := make([]*vars.Scope, len(b.Cursors))
	for i, c := range b.Cursors {
		var err error
		if scopes[i], err = b.play.vars.Scope(c.Host(), nil); err != nil {
			return nil, err
		}
		scopes[i].Templar().NotePasswords()
	}
	return scopes, nil
}

// publicVariable returns a variable as JSON, or "" if the host does not have it.
func (b *Batch) publicVariable(scope *vars.Scope, name string) (string, error) {
	raw, found := scope.Lookup(name)
	_, allVariables := raw.(templar.ScopeSet)
	switch {
	case strings.Contains(name, "="):
		return "", errors.New("that is not a variable's name")
	case allVariables || name == "vars" || secrets.IsVariable(name):
		return "", errSecret
	case !found:
		return "", nil
	}
	v, origin, err := scope.Templar().Public(name)
	if b.isSecret(v, origin) {
		return "", errSecret
	}
	if err != nil || v == value.Omit {
		return "", err
	}
	data, err := value.AppendJSON(nil, v, value.JSONOptions{})
	return string(data), err
}

// isSecret reports whether a strategy may not see a value. What comes from a vault is a secret, whatever its text.
// Only a value that cannot be followed back is compared with the vaults' values.
func (b *Batch) isSecret(v any, origin templar.Origin) bool {
	known := b.scheduler.Events.Secrets()
	known.AddVariablesIn(v)
	if origin == templar.Vaulted || holdsAny(v, known) {
		return true
	}
	if origin == templar.Written {
		return false
	}
	if b.strategy.vaulted == nil {
		b.strategy.vaulted = b.scheduler.Env.Files.VaultedValues()
	}
	return holdsAny(v, b.strategy.vaulted)
}

// holdsAny reports whether a value has one of these secrets in it. One that JSON cannot show fails later.
func holdsAny(v any, set *secrets.Set) bool {
	plain, _ := value.AppendJSON(nil, v, value.JSONOptions{})
	masked, _ := value.AppendJSON(nil, set.RedactValue(v), value.JSONOptions{})
	text := string(plain)
	return string(masked) != text || set.Redact(text) != text
}

func (b *Batch) tellGroups(c *Cursor, scope *vars.Scope, sight plugin.Sight) {
	raw, _ := scope.Lookup("group_names")
	names, _ := value.Seq(raw)
	for _, name := range append([]any{"all"}, names...) {
		if group, ok := name.(string); ok && sight.SeesGroup(group) {
			b.strategy.tell(abi.Record{Type: abi.RecordGroup, Host: c.Number, Text: group})
		}
	}
}

// introduceStep tells a strategy that asks for it a step's name and tags, once. The name is as it was written: a
// template in it differs from host to host, and may show any variable.
func (b *Batch) introduceStep(s *Step) {
	if s.introduced || !b.play.strategy.Spec.Strategy.Steps {
		return
	}
	s.introduced = true
	name, _ := value.Source(s.Task.Name)
	redact := b.scheduler.Events.Redact
	b.strategy.tell(abi.Record{Type: abi.RecordStep, Number: s.id, Text: redact(s.Task.Title(strings.TrimSpace(name)))})
	for _, tag := range s.tags {
		b.strategy.tell(abi.Record{Type: abi.RecordTag, Number: s.id, Text: redact(tag)})
	}
}
