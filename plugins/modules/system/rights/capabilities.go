package rights

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("community.general.capabilities", capabilities) }

type capabilityArgs struct {
	Path       string `json:"path"`
	Capability string `json:"capability"`
	State      string `json:"state"`
}

// A capabilitySet has each capability's flags, in the order e, i, p. One without flags is left out.
type capabilitySet map[string]string

func capabilities(c *module.Call, a capabilityArgs) (*module.Result, error) {
	path, clause := strings.TrimSpace(a.Path), strings.ToLower(strings.TrimSpace(a.Capability))
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	names, actions := cutClause(clause)
	if len(strings.Fields(clause)) != 1 || names[0] == "all" || a.State == present && actions == "" {
		return nil, fmt.Errorf("write capability as a name with its flags, such as cap_net_raw=ep, not as %q", a.Capability)
	}
	has, err := readCapabilities(c, path)
	if err != nil {
		return nil, err
	}
	want := maps.Clone(has)
	for _, name := range names {
		delete(want, name)
	}
	if a.State == present {
		want.apply(clause)
	}
	r := &module.Result{Changed: !maps.Equal(has, want)}
	if !r.Changed {
		return r.Set("state", a.State), nil
	}
	if r.Msg("capabilities changed"); c.Check {
		return r, nil
	}
	exit, err := program.Run(c, "setcap", cmp.Or(want.String(), "-r"), path)
	if err != nil {
		return nil, err
	}
	return r.Set("state", a.State).Set("stdout", string(exit.Stdout)), nil
}

func readCapabilities(c *module.Call, path string) (capabilitySet, error) {
	exit, err := program.Run(c, "getcap", path)
	if err != nil {
		return nil, err
	}
	if len(exit.Stderr) > 0 { // It exits with zero even for a missing file.
		return nil, program.Failure("getcap failed", exit)
	}
	set := capabilitySet{}
	for clause := range strings.FieldsSeq(strings.TrimPrefix(string(exit.Stdout), path)) {
		set.apply(clause)
	}
	if set["all"] != "" {
		return nil, fmt.Errorf("%s has every capability, and no single one of those can be changed", path)
	}
	return set, nil
}

// cutClause splits text such as cap_chown,cap_kill=ep before its first operator.
func cutClause(clause string) (names []string, actions string) {
	if i := strings.IndexAny(clause, "=+-"); i >= 0 {
		clause, actions = clause[:i], clause[i:]
	}
	return strings.Split(cmp.Or(clause, "all"), ","), actions
}

func (s capabilitySet) apply(clause string) {
	names, actions := cutClause(clause)
	for _, name := range names {
		flags, adding := s[name], true
		for _, letter := range actions {
			switch {
			case letter == '=':
				flags, adding = "", true
			case letter == '+' || letter == '-':
				adding = letter == '+'
			case adding:
				flags += string(letter)
			default:
				flags = strings.ReplaceAll(flags, string(letter), "")
			}
		}
		if s[name] = string(slices.Compact(slices.Sorted(slices.Values([]byte(flags))))); flags == "" {
			delete(s, name)
		}
	}
}

func (s capabilitySet) String() string {
	var clauses []string
	for _, name := range slices.Sorted(maps.Keys(s)) {
		clauses = append(clauses, name+"="+s[name])
	}
	return strings.Join(clauses, " ")
}
