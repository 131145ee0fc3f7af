// Package rights holds the modules for what a file allows beyond its mode: acl and capabilities.
package rights

import (
	"errors"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.posix.acl", acl) }

type aclArgs struct {
	Path        string `json:"path"`
	State       string `json:"state"`
	Entry       string `json:"entry"`
	Etype       string `json:"etype"`
	Entity      string `json:"entity"`
	Permissions string `json:"permissions"`
	Default     bool   `json:"default"`
	Follow      bool   `json:"follow"`
	Recursive   bool   `json:"recursive"`
	Mask        string `json:"recalculate_mask"`
}

const (
	present = "present"
	absent  = "absent"
	query   = "query"
)

func acl(c *module.Call, a aclArgs) (*module.Result, error) {
	if err := a.tidy(); err != nil {
		return nil, err
	}
	r := module.NewResult().Msg("current acl")
	if a.State != query {
		if err := a.settle(c, r); err != nil {
			return nil, err
		}
	}
	list, err := program.Run(c, a.argv("getfacl", "--omit-header", "--absolute-names")...)
	if err != nil {
		return r, err
	}
	var entries []string
	if text := strings.TrimSpace(string(list.Stdout)); text != "" {
		entries = strings.Split(text, "\n")
	}
	return r.Set("acl", entries), nil
}

// tidy checks the parameters against each other, and takes entry apart.
func (a *aclArgs) tidy() error {
	if a.Entry != "" {
		if a.Etype+a.Entity+a.Permissions != "" || a.State == query {
			return errors.New("entry cannot go with etype, entity, permissions or the state query")
		}
		parts := strings.Split(a.Entry, ":")
		if parts[0] == "d" || parts[0] == "default" {
			a.Default, parts = true, parts[1:]
		}
		if len(parts) < 2 || len(parts) > 3 {
			return errors.New("write entry as TYPE:NAME:PERMISSIONS, or without the permissions to remove it")
		}
		a.Etype, a.Entity, a.Permissions = parts[0], parts[1], strings.Join(parts[2:], "")
	}
	switch {
	case a.State == query && (a.Recursive || a.Mask != "default"):
		return errors.New("the state query takes neither recursive nor recalculate_mask")
	case a.State == query:
	case a.Etype == "" || a.State == present && a.Permissions == "":
		return errors.New("give etype, and permissions too if the entry is to be present")
	case a.State == absent && a.Permissions != "":
		return errors.New("an entry is removed whole: leave out the permissions")
	case strings.ContainsAny(a.Etype+a.Entity+a.Permissions, ",:\n"):
		return errors.New("a task takes one entry, so its parts can have no comma or colon")
	}
	return nil
}

// settle has setfacl say what it would do, which for each file ends in *,* if that is nothing.
func (a *aclArgs) settle(c *module.Call, r *module.Result) error {
	entry, action := a.Etype+":"+a.Entity, "-x"
	if a.State == present {
		entry, action = entry+":"+a.Permissions, "-m"
	}
	r.Msg(entry + " is " + a.State)
	options := map[string][]string{"mask": {"--mask"}, "no_mask": {"--no-mask"}}[a.Mask]
	options = append(options, action, entry)
	trial, err := program.Run(c, a.argv("setfacl", append(options, "--test")...)...)
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(trial.Stdout)) {
		r.Changed = r.Changed || !strings.HasSuffix(line, ": *,*\n")
	}
	if r.Changed && !c.Check {
		_, err = program.Run(c, a.argv("setfacl", options...)...)
	}
	return err
}

func (a *aclArgs) argv(name string, options ...string) []string {
	argv := []string{name}
	if a.Default {
		argv = append(argv, "--default")
	}
	if a.Recursive {
		argv = append(argv, "--recursive")
	}
	if !a.Follow {
		argv = append(argv, "--physical")
	}
	return slices.Concat(argv, options, []string{"--", a.Path})
}
