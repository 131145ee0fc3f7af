package scheduler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
	"github.com/playwarden/playwarden/host/internal/project/vars"
)

// strategyOption returns an option's value as JSON, or "" if it has none. It is a variable, which may come from the
// inventory, so the batch's hosts must agree on it. Only one that starts with the strategy's name can be an option, and
// no secret can.
func (b *Batch) strategyOption(option *abi.Option) (string, error) {
	short := fqcn.Last(b.play.strategy.Name())
	if !strings.HasPrefix(option.Name, short+"_") || short == "ansible" || option.Secret {
		return "", fmt.Errorf("%s must start with %s_, and cannot be secret", option.Name, short)
	}
	var agreed string
	for i, c := range b.Cursors {
		text, err := b.optionOfHost(option, c.Host())
		if err != nil {
			return "", err
		}
		if i > 0 && text != agreed {
			return "", diag.Errorf(b.play.source.Pos, "the hosts do not agree on %s: it is %s for %s, and %s for %s",
				option.Name, cmp.Or(agreed, "not set"), b.Cursors[0].Host().Name, cmp.Or(text, "not set"), c.Host().Name).
				WithHint("set it in the play's vars, or give these hosts plays of their own")
		}
		agreed = text
	}
	return agreed, nil
}

func (b *Batch) optionOfHost(option *abi.Option, host *vars.Host) (string, error) {
	scope, err := b.play.vars.Scope(host, nil)
	if err != nil {
		return "", err
	}
	v, found, err := b.optionVariable(scope, option.Name)
	switch {
	case err != nil:
		return "", err
	case found:
		v, err = argspec.Convert(option, v)
	case option.Required:
		return "", fmt.Errorf("the play needs the variable %s", option.Name)
	default:
		v, err = argspec.Default(option)
	}
	if err != nil || v == nil {
		return "", err
	}
	data, err := value.AppendJSON(nil, v, value.JSONOptions{})
	return string(data), err
}

// optionVariable returns a variable unless it is a secret. Unlike one that a strategy sees of each host, it may use lookups.
func (b *Batch) optionVariable(scope *vars.Scope, name string) (v any, found bool, err error) {
	_, found = scope.Lookup(name)
	if !found {
		return nil, false, nil
	}
	var read []string
	v, origin, err := scope.Templar().OnRead(func(path string) { read = append(read, path) }).Traced(name)
	if slices.ContainsFunc(read, b.scheduler.Env.Files.WasEncrypted) || b.isSecret(v, origin) {
		return nil, false, fmt.Errorf("%s holds a secret, which a strategy may not see", name)
	}
	return v, true, err
}
