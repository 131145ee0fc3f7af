package statements

import (
	"context"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

var setFact = &Statement{
	Spec: spec("set_fact", "Set a host's variables; every other argument is one",
		abi.Option{Name: "cacheable", Type: abi.TypeBool, Description: "Store them as facts too, and so in the fact cache."}),
	traits: action.Traits{Local: true, Stores: true},
	open:   true,
	run: func(_ context.Context, c *call) (action.Outcome, error) {
		if c.vars.Len() == 0 {
			return action.Outcome{}, diag.Errorf(c.Pos, "set_fact needs at least one variable")
		}
		set, err := c.named(c.keptVars())
		if err != nil {
			return action.Outcome{}, err
		}
		shown, err := c.Templar.Resolve(set)
		return action.Outcome{
			Values: value.MapOf("ansible_facts", shown), Kept: keptAs("ansible_facts", set),
			Effects: action.Effects{Set: set, Cacheable: c.flag("cacheable")},
		}, err
	},
}

// keptAs returns an outcome's Kept for one key, which is nil unless the value has text from a vault.
func keptAs(key string, kept any) *value.Map {
	if !value.IsRaw(kept) {
		return nil
	}
	return value.MapOf(key, kept)
}

// keptVars returns c.vars in the form in which they are stored, in which text from a vault is still known as such.
func (c *call) keptVars() *value.Map {
	if !value.IsRaw(c.Kept) {
		return c.vars
	}
	kept := c.vars.Clone()
	for name, v := range c.Kept.Named() {
		if value.IsRaw(v) && value.Equal(v, kept.Value(name)) { // the statement may have set another value
			kept.Set(name, v)
		}
	}
	return kept
}

// named returns variables under their final names. A name that the user wrote may be a template.
func (c *call) named(vars *value.Map) (*value.Map, error) {
	named := value.NewMap(vars.Len())
	for name, v := range vars.All() {
		pos := vars.KeyPos(name)
		if text, ok := name.(string); ok && c.Task.Written(text) {
			var err error
			if name, err = c.Templar.Resolve(value.Trust(text, pos)); err != nil {
				return nil, err
			}
		}
		if err := playbook.CheckVariableName(name, pos.Or(c.Pos)); err != nil {
			return nil, err
		}
		named.Set(name, v)
	}
	return named, nil
}

var setStats = &Statement{
	Spec: spec("set_stats", "Add figures to the recap",
		abi.Option{Name: "data", Type: abi.TypeDict, Required: true, Description: "The figures, by name."},
		abi.Option{Name: "per_host", Type: abi.TypeBool, Description: "Keep them for this host, not for the run."},
		abi.Option{Name: "aggregate", Type: abi.TypeBool, Default: []byte("true"), Description: "Add to what is there."}),
	traits:  action.Traits{Local: true},
	failsOn: "data",
	run: func(_ context.Context, c *call) (action.Outcome, error) {
		given, _ := c.Args.Value("data").(*value.Map)
		data, err := c.named(given)
		stats := &action.Stats{Data: data, PerHost: c.flag("per_host"), Aggregate: c.flag("aggregate")}
		shown := value.MapOf("data", data, "per_host", stats.PerHost, "aggregate", stats.Aggregate)
		return action.Outcome{Values: value.MapOf("changed", false, "ansible_stats", shown), Effects: action.Effects{Stats: stats}}, err
	},
}
