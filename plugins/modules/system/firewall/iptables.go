// Package firewall holds the modules that change the packet filter: iptables and firewalld.
package firewall

import (
	"errors"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.iptables", iptables) }

type iptablesArgs struct {
	rule
	Table           string  `json:"table"`
	Chain           *string `json:"chain"`
	State           string  `json:"state"`
	Action          string  `json:"action"`
	RuleNum         string  `json:"rule_num"`
	IPVersion       string  `json:"ip_version"`
	Wait            *string `json:"wait"`
	Flush           bool    `json:"flush"`
	Policy          string  `json:"policy"`
	ChainManagement bool    `json:"chain_management"`
}

var programs = map[string][]string{"ipv4": {"iptables"}, "ipv6": {"ip6tables"}, "both": {"iptables", "ip6tables"}}

func iptables(c *module.Call, a iptablesArgs) (*module.Result, error) {
	if a.Chain == nil && !a.Flush || a.Chain != nil && (*a.Chain == "" || strings.HasPrefix(*a.Chain, "-")) {
		return nil, errors.New("give the name of a chain, or flush to empty the whole table")
	}
	r := module.NewResult().Set("ip_version", a.IPVersion).Set("table", a.Table).Set("chain", a.Chain).Set("flush", a.Flush).
		Set("rule", strings.Join(a.words(a.IPVersion == "ipv6"), " ")).Set("state", a.State).
		Set("chain_management", a.ChainManagement).Set("wait", a.Wait)
	for _, name := range programs[a.IPVersion] {
		f := filter{&a, c, r, name}
		if err := f.settle(); err != nil {
			return r, err
		}
	}
	return r, nil
}

// A filter is the task's table, for one version of IP.
type filter struct {
	*iptablesArgs
	call    *module.Call
	r       *module.Result
	program string
}

func (f *filter) settle() error {
	switch words := f.words(f.program == "ip6tables"); {
	case f.Flush:
		return f.change("-F")
	case f.Policy != "":
		return f.settlePolicy()
	case len(words) == 0:
		return f.settleChain()
	default:
		return f.settleRule(words)
	}
}

func (f *filter) argv(command string, words ...string) []string {
	argv := []string{f.program, "-t", f.Table, command}
	if f.Chain != nil {
		argv = append(argv, *f.Chain)
	}
	argv = append(argv, words...)
	if f.Wait != nil {
		argv = append(argv, strings.Fields("-w "+strings.TrimLeft(*f.Wait, "-"))...)
	}
	return argv
}

// ask runs a command that changes nothing. Exit codes above 2 mean that it could not look, as without root.
func (f *filter) ask(command string, words ...string) (*abi.Exit, error) {
	const badParameter = 2
	reply, err := f.call.Do(program.Op(f.argv(command, words...)...))
	if err == nil && (reply.Exit.Code > badParameter || reply.Exit.Code < 0) {
		err = program.Failure(f.program+" cannot read the table "+f.Table, reply.Exit)
	}
	return reply.Exit, err
}

func (f *filter) change(command string, words ...string) error {
	if !f.call.Check {
		if _, err := program.Run(f.call, f.argv(command, words...)...); err != nil {
			return err
		}
	}
	f.r.Changed = true
	return nil
}

func (f *filter) settlePolicy() error {
	list, err := f.ask("-S")
	if err != nil {
		return err
	}
	first, _, _ := strings.Cut(string(list.Stdout), "\n")
	switch policy, builtin := strings.CutPrefix(first, "-P "+*f.Chain+" "); {
	case !builtin:
		return errors.New("only a built-in chain has a policy, and the table " + f.Table + " has none called " + *f.Chain)
	case policy == f.Policy:
		return nil
	}
	return f.change("-P", f.Policy)
}

func (f *filter) settleChain() error {
	list, err := f.ask("-S")
	switch {
	case err != nil || (list.Code == 0) == (f.State == "present"):
		return err
	case !f.ChainManagement:
		f.r.Warn("the task has no rule, and without chain_management it does not make the chain %s %s", *f.Chain, f.State)
		return nil
	case list.Code == 0:
		return f.change("-X")
	}
	return f.change("-N")
}

func (f *filter) settleRule(words []string) error {
	found, err := f.ask("-C", words...)
	switch {
	case err != nil || (found.Code == 0) == (f.State == "present"):
		return err
	case found.Code == 0:
		return f.change("-D", words...)
	case f.ChainManagement:
		if err := f.settleChain(); err != nil {
			return err
		}
	}
	if f.SetCounters != "" {
		words = slices.Concat(words, []string{"-c"}, strings.Fields(f.SetCounters))
	}
	if f.Action == "append" {
		return f.change("-A", words...)
	}
	if f.RuleNum != "" {
		words = slices.Insert(words, 0, f.RuleNum)
	}
	return f.change("-I", words...)
}
