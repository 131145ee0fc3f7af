package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/shellwords"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("community.general.make", runMake) }

type makeArgs struct {
	Chdir   string         `json:"chdir"`
	File    *string        `json:"file"`
	Jobs    *int           `json:"jobs"`
	Make    string         `json:"make"`
	Params  *module.Object `json:"params"`
	Target  *string        `json:"target"`
	Targets *[]string      `json:"targets"`
}

func runMake(c *module.Call, a makeArgs) (*module.Result, error) {
	args, err := a.arguments()
	if err != nil {
		return nil, err
	}
	b := c.Batch()
	find := program.Find(b, "gmake", "make")
	if err := b.Send(); err != nil {
		return nil, err
	}
	argv := append([]string{cmp.Or(a.Make, find("gmake"), find("make"), "make")}, args...)
	asked, err := c.Do(abi.Op{Exec: &abi.Exec{Argv: append([]string{argv[0], "-q"}, args...), Dir: a.Chdir}})
	if err != nil {
		return nil, err
	}
	exit := asked.Exit
	r := &module.Result{Changed: exit.Code != 0}
	if r.Changed && !c.Check {
		if exit, err = program.Do(c, &abi.Exec{Argv: argv, Dir: a.Chdir}); err != nil {
			return nil, err
		}
	}
	return r.Set("stdout", strings.TrimRight(string(exit.Stdout), "\r\n")).Set("stderr", strings.TrimRight(string(exit.Stderr), "\r\n")).
		Set("target", a.Target).Set("targets", a.Targets).Set("params", a.Params).Set("chdir", a.Chdir).
		Set("file", a.File).Set("jobs", a.Jobs).Set("command", shellwords.Join(argv)), nil
}

func (a *makeArgs) arguments() (args []string, err error) {
	if a.Jobs != nil {
		args = append(args, "-j", strconv.Itoa(*a.Jobs))
	}
	if a.File != nil {
		args = append(args, "-f", *a.File)
	}
	var targets []string
	if a.Target != nil && *a.Target != "" {
		targets = []string{*a.Target}
	} else if a.Targets != nil {
		targets = *a.Targets
	}
	for _, target := range targets {
		if args = append(args, target); strings.HasPrefix(target, "-") {
			return nil, fmt.Errorf("%s is an option, not a target: make it a key of params, with no value", target)
		}
	}
	for name, v := range cmp.Or(a.Params, module.NewObject()).All() {
		raw, _ := v.(json.RawMessage)
		switch text := string(raw); text[0] {
		case 'n':
			args = append(args, name)
		case '[', '{':
			return nil, fmt.Errorf("params.%s must be text or a number, since make has no lists or mappings", name)
		case 't', 'f': // Playbooks count on Python's spelling.
			args = append(args, name+"="+strings.ToUpper(text[:1])+text[1:])
		default:
			_ = json.Unmarshal(raw, &text) // A number stays as it is written.
			args = append(args, name+"="+text)
		}
	}
	return args, nil
}
