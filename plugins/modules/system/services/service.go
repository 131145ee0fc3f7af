// Package services holds the modules that start, stop, enable and list services.
package services

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/pluginname"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

// The values of the option state.
const (
	started   = "started"
	stopped   = "stopped"
	restarted = "restarted"
	reloaded  = "reloaded"
)

const builtin = pluginname.Builtin + "."

// notForSystemd are the options of service that systemd has no use for.
var notForSystemd = []string{"pattern", "runlevel", "sleep", "arguments"}

func init() { module.Register(builtin+"service", service) }

// service passes on just the arguments that were given, so that the other module's defaults hold.
func service(c *module.Call, args module.Object) (*module.Result, error) {
	var use string
	take(&args, "use", &use)
	manager, err := chooseManager(c, use)
	if err != nil {
		return nil, err
	}
	switch manager {
	case "systemd", "systemd_service":
		return overSystemd(c, manager, &args)
	case "sysvinit":
		return c.HandOver(builtin+manager, &args)
	}
	return probeAndRun(c, &args)
}

// take removes an argument, and reports whether it was there.
func take(args *module.Object, name string, into any) bool {
	v, given := args.Get(name)
	if raw, ok := v.(json.RawMessage); ok {
		_ = json.Unmarshal(raw, into) // The engine has checked its type.
	}
	args.Delete(name)
	return given
}

func chooseManager(c *module.Call, use string) (manager string, err error) {
	manager = pluginname.Short(strings.ToLower(use))
	if manager != "auto" && manager != "" {
		if manager == "runit" || manager == "svc" || manager == "openwrt_init" || strings.Contains(manager, ".") {
			return "", fmt.Errorf("service cannot hand over to %s: call that module itself", use)
		}
		return manager, nil
	}
	if c.Fact("service_mgr", &manager) {
		return manager, nil
	}
	if booted, err := c.Stat(systemdMark); err != nil || booted.Type != abi.Absent {
		return "systemd", err
	}
	r, err := c.HandOver(builtin+"setup", map[string]any{"gather_subset": "!all,!min,service_mgr", "filter": "ansible_service_mgr"})
	if err == nil {
		take(&r.Facts, "ansible_service_mgr", &manager)
	}
	return manager, err
}

func overSystemd(c *module.Call, name string, args *module.Object) (*module.Result, error) {
	var unused []string
	for _, option := range notForSystemd {
		if take(args, option, new(any)) {
			unused = append(unused, option)
		}
	}
	r, err := c.HandOver(builtin+name, args)
	if err == nil && len(unused) > 0 {
		r.Warn("systemd has no use for %s", strings.Join(unused, ", "))
	}
	return r, err
}

// probeAndRun serves a target whose service manager has no module, by the tools that it has.
func probeAndRun(c *module.Call, args *module.Object) (*module.Result, error) {
	b := c.Batch()
	booted := b.Add(abi.Op{Stat: &abi.Stat{Path: systemdMark}})
	tool := program.Find(b, "systemctl", "rc-service")
	if err := b.Send(); err != nil {
		return nil, err
	}
	if booted.File.Type != abi.Absent && tool("systemctl") != "" {
		return overSystemd(c, "systemd", args)
	}
	var a scriptArgs
	var runlevel string
	for name, into := range map[string]any{
		"name": &a.Name, "state": &a.State, "enabled": &a.Enabled, "sleep": &a.Sleep, "pattern": &a.Pattern,
		"arguments": &a.Arguments, "runlevel": &runlevel,
	} {
		take(args, name, into)
	}
	for name := range args.All() {
		return nil, fmt.Errorf("%s does not work with this target's service manager", name)
	}
	if a.Name == "" || a.State == "" && a.Enabled == nil {
		return nil, errors.New("service needs name, and state or enabled")
	}
	s, err := openScript(c, a)
	if err != nil {
		return nil, err
	}
	var boot bootLinks = &rcLinks{script: s}
	if rcService := tool("rc-service"); rcService != "" {
		s.command, boot = []string{rcService, a.Name}, &openRC{script: s, runlevel: cmp.Or(runlevel, "default")}
	}
	return s.converge(boot)
}

// converge does what service was asked, and reports it in that module's own form.
func (s *script) converge(boot bootLinks) (*module.Result, error) {
	r := module.NewResult().Set("name", s.Name)
	enabling, err := s.setEnabled(boot)
	if err != nil {
		return nil, err
	}
	if r.Changed = enabling.Changed; s.Enabled != nil {
		r.Set("enabled", *s.Enabled)
	}
	running, err := s.setState()
	if r.Changed = r.Changed || running.Changed; err == nil && s.State != "" {
		r.Set("state", endState(s.State))
	}
	return r, err
}

// verb returns the command that gives a service its state, or "" if it has it.
func verb(state string, running bool) string {
	switch {
	case state == stopped && running:
		return "stop"
	case state == stopped, state == started && running:
		return ""
	case !running:
		return "start"
	}
	return strings.TrimSuffix(state, "ed")
}

func endState(state string) string {
	if state == stopped {
		return stopped
	}
	return started
}

// missing has Ansible's wording, which playbooks search for in order to pass over a service that is not installed.
func missing(name string) error {
	return module.Fail("Could not find the requested service %s: host", name)
}

func choose(yes bool, ifYes, ifNo string) string {
	if yes {
		return ifYes
	}
	return ifNo
}
