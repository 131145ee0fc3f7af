package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

// The exit codes of getent.
const (
	getentUnknownDatabase = 1
	getentMissingKey      = 2
	getentCannotList      = 3
)

var colonDatabases = []string{"passwd", "shadow", "group", "gshadow"}

type getentArgs struct {
	Database string  `json:"database"`
	Key      *string `json:"key"`
	Service  string  `json:"service"`
	Split    string  `json:"split"`
	FailKey  bool    `json:"fail_key"`
}

func init() { module.Register("ansible.builtin.getent", getent) }

func getent(c *module.Call, a getentArgs) (*module.Result, error) {
	exit, err := a.run(c)
	if err != nil {
		return nil, err
	}
	r, fact := module.NewResult(), "getent_"+a.Database
	switch {
	case exit.Code == 0:
		r.Facts.Set(fact, a.records(string(exit.Stdout)))
	case exit.Code == getentMissingKey && a.Key != nil:
		missing := fmt.Sprintf("the key %q could not be found in the database %s", *a.Key, a.Database)
		if a.FailKey {
			return nil, errors.New(missing)
		}
		r.Msg(missing).Facts.Set(fact, object(*a.Key, nil))
	case exit.Code == getentUnknownDatabase:
		return nil, fmt.Errorf("getent does not know the database %q", a.Database)
	case exit.Code == getentCannotList:
		return nil, fmt.Errorf("the database %s cannot be listed: give a key", a.Database)
	default:
		return nil, fmt.Errorf("getent exited with %d: %s", exit.Code, exit.Stderr)
	}
	return r, nil
}

func (a getentArgs) run(c *module.Call) (*abi.Exit, error) {
	argv := []string{"getent"}
	if a.Service != "" {
		argv = append(argv, "-s", a.Service)
	}
	if strings.HasPrefix(a.Database, "-") || a.Key != nil && strings.HasPrefix(*a.Key, "-") {
		argv = append(argv, "--") // Only then, since musl's getent does not take it.
	}
	argv = append(argv, a.Database)
	if a.Key != nil {
		argv = append(argv, *a.Key)
	}
	return c.Run(argv...)
}

// records maps each line's first field to its other fields. A key that is on several lines gets a list of those.
func (a getentArgs) records(output string) *module.Object {
	if a.Split == "" && slices.Contains(colonDatabases, a.Database) {
		a.Split = ":"
	}
	all, lines := object(), map[string][]any{}
	for line := range strings.Lines(output) {
		fields := strings.Fields(line)
		if a.Split != "" {
			fields = strings.Split(strings.TrimSuffix(line, "\n"), a.Split)
		}
		if len(fields) == 0 {
			continue
		}
		key := fields[0]
		if lines[key] = append(lines[key], fields[1:]); len(lines[key]) == 1 {
			all.Set(key, fields[1:])
		} else {
			all.Set(key, lines[key])
		}
	}
	return all
}
