package services

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

// systemdMark exists while systemd is the running service manager.
const systemdMark = "/run/systemd/system"

// unitFileStates are what "systemctl is-enabled" says of a unit that has a file.
var unitFileStates = strings.Fields("enabled enabled-runtime linked linked-runtime alias masked masked-runtime static indirect disabled generated transient")

type systemdArgs struct {
	Name         string `json:"name"`
	State        string `json:"state"`
	Enabled      *bool  `json:"enabled"`
	Masked       *bool  `json:"masked"`
	Force        bool   `json:"force"`
	NoBlock      bool   `json:"no_block"`
	DaemonReload bool   `json:"daemon_reload"`
	DaemonReexec bool   `json:"daemon_reexec"`
	Scope        string `json:"scope"`
}

// A unit is the subject of one call of systemd.
type unit struct {
	systemdArgs
	call   *module.Call
	result *module.Result
	// runtimeDir is where the user's own service manager is, if the environment does not say.
	runtimeDir string

	status map[string]string
	// fileState is the answer to "is-enabled".
	fileState  *abi.Exit
	startLinks []string
	// known says that systemd has the unit, and scripted that /etc/init.d does.
	known, scripted bool
}

func init() {
	module.Register(builtin+"systemd_service", systemd)
	module.Register(builtin+"systemd", systemd)
}

func systemd(c *module.Call, a systemdArgs) (*module.Result, error) {
	if strings.ContainsAny(a.Name, "*?[") {
		return nil, fmt.Errorf("%q is a pattern: name one unit, and use a loop for more", a.Name)
	}
	u := &unit{systemdArgs: a, call: c, result: module.NewResult()}
	u.result.Set("name", nil).Set("status", module.NewObject())
	steps := []func() error{u.findManager, u.reloadManager}
	if a.Name != "" {
		steps = append(steps, u.inspect, u.setMasked, u.setEnabled, u.setState)
	} else if a.State != "" || a.Enabled != nil || a.Masked != nil {
		return nil, errors.New("the unit's name is empty")
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return u.result, nil
}

// systemctl makes a command about the unit, or with a verb that starts with "daemon-" about the manager.
func (u *unit) systemctl(verb string) abi.Op {
	argv := []string{"systemctl"}
	if u.Scope != "system" {
		argv = append(argv, "--"+u.Scope)
	}
	if u.NoBlock {
		argv = append(argv, "--no-block")
	}
	if u.Force {
		argv = append(argv, "--force")
	}
	if argv = append(argv, verb); !strings.HasPrefix(verb, "daemon-") {
		argv = append(argv, program.Operand(u.Name)...)
	}
	if verb == "is-enabled" {
		argv = slices.Insert(argv, 1, "--full") // It then lists the unit's links under its state.
	}
	op := program.Op(argv...)
	if u.runtimeDir != "" {
		op.Exec.Env["XDG_RUNTIME_DIR"] = u.runtimeDir
	}
	return op
}

func (u *unit) findManager() error {
	if u.Scope != "user" {
		return nil
	}
	reply, err := u.call.Do(abi.Op{System: &abi.System{}})
	if err == nil && !slices.ContainsFunc(reply.System.Env, func(entry string) bool { return strings.HasPrefix(entry, "XDG_RUNTIME_DIR=") }) {
		u.runtimeDir = fmt.Sprint("/run/user/", reply.System.EUID)
	}
	return err
}

func (u *unit) reloadManager() error {
	for i, verb := range []string{"daemon-reload", "daemon-reexec"} {
		if wanted := []bool{u.DaemonReload, u.DaemonReexec}; !wanted[i] || u.call.Check {
			continue
		}
		reply, err := u.call.Do(u.systemctl(verb))
		if err != nil {
			return err
		}
		if reply.Exit.Code != 0 && !u.warnIfOffline(verb) {
			return program.Failure("systemctl "+verb+" failed", reply.Exit)
		}
	}
	return nil
}

// warnIfOffline reports whether the target is an image or a chroot, in which no manager is expected to run.
func (u *unit) warnIfOffline(what string) bool {
	b := u.call.Batch()
	system := b.Add(abi.Op{System: &abi.System{}})
	ours := b.Add(abi.Op{Stat: &abi.Stat{Path: "/"}})
	first := b.Try(abi.Op{Stat: &abi.Stat{Path: "/proc/1/root/.", Follow: true}})
	if b.Send() != nil {
		return false
	}
	chroot := first.Error == nil && (first.File.Inode != ours.File.Inode || first.File.Device != ours.File.Device)
	if !chroot && !slices.Contains(system.System.Env, "SYSTEMD_OFFLINE=1") {
		return false
	}
	u.result.Warn("%s was left out, because the target is a chroot or systemd is offline", what)
	return true
}

func (u *unit) inspect() error {
	b := u.call.Batch()
	shown, fileState := b.Add(u.systemctl("show")), b.Add(u.systemctl("is-enabled"))
	script := b.Try(abi.Op{Stat: &abi.Stat{Path: scriptDir + u.Name, Follow: true}})
	links := b.Add(abi.Op{Glob: &abi.Glob{Pattern: "/etc/rc?.d/S??" + u.Name}})
	if err := b.Send(); err != nil {
		return err
	}
	u.fileState, u.startLinks = fileState.Exit, links.Paths
	u.scripted = script.Error == nil && script.File.Type != abi.Absent
	u.status = parseProperties(string(shown.Exit.Stdout))
	status := module.NewObject()
	for _, key := range slices.Sorted(maps.Keys(u.status)) {
		status.Set(key, u.status[key])
	}
	u.result.Set("name", u.Name).Set("status", status)

	load, answered := u.status["LoadState"]
	u.known = answered && load != "not-found" || !answered && slices.Contains(unitFileStates, u.fileStateName())
	if problem := u.status["LoadError"]; u.known && load != "masked" && problem != "" {
		return fmt.Errorf("systemd cannot load %s: %s", u.Name, problem)
	}
	if u.scripted && !u.known {
		u.result.Warn("systemd does not know %s, though there is an init script of that name", u.Name)
	}
	if !answered && !u.known && !u.scripted && strings.Contains(string(shown.Exit.Stderr), "connect to") && u.Scope != "global" {
		return program.Failure("systemd cannot be asked about "+u.Name, shown.Exit)
	}
	return nil
}

func (u *unit) fileStateName() string {
	name, _, _ := strings.Cut(string(u.fileState.Stdout), "\n")
	return name
}

// parseProperties reads the output of "systemctl show". Only a command's value, in braces, can span lines.
func parseProperties(output string) map[string]string {
	properties := map[string]string{}
	open := ""
	for line := range strings.SplitSeq(output, "\n") {
		key, value, found := strings.Cut(line, "=")
		if open != "" {
			key, value = open, properties[open]+"\n"+line
		} else if !found {
			continue
		}
		trimmed := strings.TrimSpace(value)
		if open = ""; strings.HasPrefix(key, "Exec") && strings.HasPrefix(trimmed, "{") && !strings.HasSuffix(trimmed, "}") {
			open, trimmed = key, value
		}
		properties[key] = trimmed
	}
	return properties
}

// change runs a verb, unless in check mode.
func (u *unit) change(verb, failure string) error {
	if u.result.Changed = true; u.call.Check {
		return nil
	}
	reply, err := u.call.Do(u.systemctl(verb))
	switch {
	case err != nil || reply.Exit.Code == 0:
		return err
	case !u.known && !u.scripted:
		return missing(u.Name)
	}
	return program.Failure(fmt.Sprintf("%s to %s service %s", failure, verb, u.Name), reply.Exit)
}

func (u *unit) setMasked() error {
	if u.Masked == nil || *u.Masked == (u.fileStateName() == "masked") {
		return nil
	}
	if err := u.change(choose(*u.Masked, "mask", "unmask"), "Failed"); err != nil || u.Enabled == nil {
		return err
	}
	reply, err := u.call.Do(u.systemctl("is-enabled"))
	u.fileState = reply.Exit
	return err
}

func (u *unit) isEnabled() bool {
	state := u.fileStateName()
	if u.fileState.Code == 0 {
		// These succeed with or without a lasting link.
		linked := strings.Contains(strings.TrimSpace(string(u.fileState.Stdout)), "\n")
		return linked || state != "enabled-runtime" && state != "indirect" && state != "alias"
	}
	return u.Scope == "system" && u.scripted && len(u.startLinks) > 0 && !slices.Contains(unitFileStates, state)
}

func (u *unit) setEnabled() error {
	if u.Enabled == nil {
		return nil
	}
	if !u.known && !u.scripted {
		return missing(u.Name)
	}
	if u.result.Set("enabled", *u.Enabled); u.isEnabled() == *u.Enabled {
		return nil
	}
	return u.change(choose(*u.Enabled, "enable", "disable"), "Unable")
}

func (u *unit) setState() error {
	if u.State == "" {
		return nil
	}
	if !u.known && !u.scripted {
		return missing(u.Name)
	}
	active, answered := u.status["ActiveState"]
	if !answered {
		if u.result.Set("state", u.State); u.warnIfOffline("the state of " + u.Name) {
			return nil
		}
		return fmt.Errorf("systemd does not say whether %s is running: is it the target's service manager?", u.Name)
	}
	u.result.Set("state", endState(u.State))
	running := active == "active" || active == "activating" || active == "reloading" || active == "deactivating" && u.State == stopped
	if verb := verb(u.State, running); verb != "" {
		return u.change(verb, "Unable")
	}
	return nil
}
