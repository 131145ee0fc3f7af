package services

import (
	"fmt"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/shellwords"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

const scriptDir = "/etc/init.d/"

type scriptArgs struct {
	Name      string   `json:"name"`
	State     string   `json:"state"`
	Enabled   *bool    `json:"enabled"`
	Sleep     int      `json:"sleep"`
	Pattern   string   `json:"pattern"`
	Arguments string   `json:"arguments"`
	Runlevels []string `json:"runlevels"`
	Daemonize bool     `json:"daemonize"`
}

// A script is a service that an init script runs.
type script struct {
	scriptArgs
	call *module.Call
	// command comes before a verb, and extra after it.
	command, extra []string
}

// A deed is what became of one wish. Its last command's results are null if none ran.
type deed struct {
	Changed   bool     `json:"changed"`
	Code      *int     `json:"rc"`
	Stdout    *string  `json:"stdout"`
	Stderr    *string  `json:"stderr"`
	Runlevels []string `json:"runlevels,omitempty"`
}

func (d *deed) record(exit *abi.Exit) {
	if exit != nil {
		d.Code, d.Stdout, d.Stderr = &exit.Code, new(string(exit.Stdout)), new(string(exit.Stderr))
	}
}

func init() {
	module.Register(builtin+"sysvinit", sysvinit)
	module.Prepare(deed{})
}

func sysvinit(c *module.Call, a scriptArgs) (*module.Result, error) {
	s, err := openScript(c, a)
	if err != nil {
		return nil, err
	}
	enabling, err := s.setEnabled(&rcLinks{script: s})
	if err != nil {
		return nil, err
	}
	running, err := s.setState()
	status := module.NewObject().Set("enabled", enabling).Set(choose(a.State != "", a.State, "null"), running)
	r := module.NewResult().Set("name", a.Name).Set("status", status)
	r.Changed = enabling.Changed || running.Changed && err == nil
	return r, err
}

func openScript(c *module.Call, a scriptArgs) (*script, error) {
	if strings.ContainsAny(a.Name, "/*?[") || strings.HasPrefix(a.Name, "-") {
		return nil, fmt.Errorf("%q cannot be the name of an init script", a.Name)
	}
	extra, err := shellwords.Split(a.Arguments)
	if err != nil {
		return nil, fmt.Errorf("arguments: %w", err)
	}
	file, err := c.Stat(scriptDir + a.Name)
	if err == nil && file.Type != abi.Regular {
		err = missing(a.Name)
	}
	return &script{scriptArgs: a, call: c, command: []string{scriptDir + a.Name}, extra: extra}, err
}

func (s *script) setEnabled(boot bootLinks) (d deed, err error) {
	if d.Runlevels = s.Runlevels; s.Enabled == nil {
		return deed{}, nil
	}
	commands, err := boot.commands(*s.Enabled)
	if d.Changed = len(commands) > 0; s.call.Check {
		return d, err
	}
	for _, argv := range commands {
		exit, err := program.Run(s.call, argv...)
		if d.record(exit); err != nil {
			return d, err
		}
	}
	return d, err
}

func (s *script) setState() (d deed, err error) {
	if s.State == "" {
		return d, nil
	}
	running, err := s.isRunning()
	if err != nil {
		return d, err
	}
	action := verb(s.State, running)
	if d.Changed = action != ""; !d.Changed || s.call.Check {
		return d, nil
	}
	// Not every script knows "restart".
	if action == "restart" {
		if err := s.act("stop", &d); err != nil {
			return d, err
		}
		if err := s.call.Sleep(time.Duration(s.Sleep) * time.Second); err != nil {
			return d, err
		}
		action = "start"
	}
	return d, s.act(action, &d)
}

// detached runs its arguments with output to files, so that a daemon which keeps them open holds nothing up.
const detached = `dir=$(mktemp -d) || exit; "$@" >"$dir/1" 2>"$dir/2" </dev/null; code=$?; cat "$dir/1"; cat "$dir/2" >&2; rm -r "$dir"; exit $code`

func (s *script) act(verb string, d *deed) error {
	var argv []string
	if s.Daemonize {
		argv = []string{"sh", "-c", detached, "sh"}
	}
	exit, err := s.call.Run(append(append(append(argv, s.command...), verb), s.extra...)...)
	if d.record(exit); err == nil && exit.Code != 0 {
		return program.Failure(fmt.Sprintf("Failed to %s service %s", verb, s.Name), exit)
	}
	return err
}

func (s *script) isRunning() (bool, error) {
	if s.Pattern != "" {
		exit, err := s.call.Run("ps", "auxww")
		if err == nil && exit.Code != 0 {
			exit, err = program.Run(s.call, "ps") // BusyBox's takes no such options.
		}
		return err == nil && strings.Contains(string(exit.Stdout), s.Pattern), err
	}
	reply, err := s.call.Do(program.Op(append(append(s.command, "status"), s.extra...)...))
	return err == nil && reply.Exit.Code == 0 && !saysStopped(s.Name, string(reply.Exit.Stdout)), err
}

// saysStopped catches the scripts whose "status" succeeds whatever the answer is.
func saysStopped(name, output string) bool {
	if strings.Contains(strings.TrimSpace(output), "\n") {
		return false
	}
	output = strings.ReplaceAll(strings.ToLower(output), strings.ToLower(name), "")
	for _, word := range []string{"stop", "is dead", "dead but", "not running", "not started", "inactive", "could not access"} {
		if strings.Contains(output, word) {
			return true
		}
	}
	return false
}
