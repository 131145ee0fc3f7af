package firewall

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.posix.firewalld", firewalld) }

type firewalldArgs struct {
	zoneSettings
	Zone      string  `json:"zone"`
	Target    *string `json:"target"`
	State     string  `json:"state"`
	Permanent bool    `json:"permanent"`
	Immediate bool    `json:"immediate"`
	Offline   bool    `json:"offline"`
	Timeout   int     `json:"timeout"`
}

// A configuration is one of firewalld's two: the one in force, or the one on disk.
type configuration struct {
	*firewalldArgs
	call      *module.Call
	r         *module.Result
	command   []string
	permanent bool
}

const (
	onlineTool  = "firewall-cmd"
	offlineTool = "firewall-offline-cmd"
)

func firewalld(c *module.Call, a firewalldArgs) (*module.Result, error) {
	setting, err := a.check()
	if err != nil {
		return nil, err
	}
	r := module.NewResult()
	configurations, err := a.configurations(c, r)
	if err != nil {
		return nil, err
	}
	for _, f := range configurations {
		switch {
		case setting != nil:
			err = f.settle(setting)
		case a.Target != nil:
			err = f.settleTarget()
		default:
			err = f.settleZone()
		}
		if err != nil {
			return r, err
		}
	}
	if r.Changed {
		return r.Msg("the configuration was changed"), nil
	}
	return r.Msg("nothing had to change"), nil
}

func (a *firewalldArgs) on() bool { return a.State == "enabled" || a.State == "present" }

// check returns the task's setting, or nil if it is about a zone itself.
func (a *firewalldArgs) check() (*zoneSetting, error) {
	a.Immediate = a.Immediate || !a.Permanent
	setting, err := a.setting()
	switch {
	case err != nil:
		return nil, err
	case a.Offline && !a.Permanent:
		return nil, errors.New("offline needs permanent")
	case setting != nil && (a.State == "present" || a.State == "absent"):
		return nil, errors.New("present and absent are for zones: use enabled or disabled")
	case setting == nil && a.Zone == "":
		return nil, errors.New("name a zone, or something to enable or disable in one")
	case setting == nil && a.Immediate:
		return nil, errors.New("zones and their targets change only on disk: set permanent, leave out immediate, and reload firewalld afterwards")
	}
	return setting, nil
}

// configurations returns those that the task is to change.
func (a *firewalldArgs) configurations(c *module.Call, r *module.Result) (all []configuration, err error) {
	const notRunning, noBus = 252, 36
	reply, err := c.Do(program.Op(onlineTool, "--state"))
	if err != nil {
		return nil, fmt.Errorf("the target needs firewalld: %w", err)
	}
	switch code := reply.Exit.Code; {
	case code != 0 && code != notRunning && code != noBus:
		return nil, program.Failure("firewalld does not answer", reply.Exit)
	case code != 0 && a.Immediate && !a.Offline:
		return nil, errors.New("firewalld is not running: start it, or set permanent and offline to change only its files")
	case code != 0:
		return []configuration{{a, c, r, []string{offlineTool}, true}}, nil
	}
	if a.Permanent {
		all = append(all, configuration{a, c, r, []string{onlineTool, "--permanent"}, true})
	}
	if a.Immediate {
		all = append(all, configuration{a, c, r, []string{onlineTool}, false})
	}
	return all, nil
}

func (f configuration) inZone(options ...string) []string {
	if f.Zone != "" {
		options = append(options, "--zone="+f.Zone)
	}
	return slices.Concat(f.command, options)
}

func (f configuration) change(argv []string) error {
	if !f.call.Check {
		if _, err := program.Run(f.call, argv...); err != nil {
			return err
		}
	}
	f.r.Changed = true
	return nil
}

func (f configuration) settle(s *zoneSetting) error {
	reply, err := f.call.Do(program.Op(f.inZone(s.option("query"))...))
	if err != nil {
		return err
	}
	answer, want := lastLine(reply.Exit.Stdout), f.on() != s.inverted
	switch {
	case answer != "yes" && answer != "no":
		return program.Failure(f.command[0]+" failed", reply.Exit)
	case (answer == "yes") == want:
		return nil
	case !want && s.kind == "service" && f.command[0] == offlineTool: // Its --remove-service knows no zones.
		return f.change(f.inZone("--remove-service-from-zone=" + s.value))
	case !want:
		return f.change(f.inZone(s.option("remove")))
	case s.kind == "interface": // It leaves the zone that it was in.
		return f.change(f.inZone(s.option("change")))
	case !f.permanent && f.Timeout > 0 && s.kind != "source" && s.kind != "icmp-block-inversion":
		return f.change(f.inZone(s.option("add"), "--timeout="+strconv.Itoa(f.Timeout)))
	}
	return f.change(f.inZone(s.option("add")))
}

func (f configuration) settleTarget() error {
	want := "default"
	if f.on() {
		want = *f.Target
	}
	exit, err := program.Run(f.call, f.inZone("--get-target")...)
	if err != nil || strings.Trim(lastLine(exit.Stdout), "%") == strings.Trim(want, "%") {
		return err
	}
	return f.change(f.inZone("--set-target=" + want))
}

func (f configuration) settleZone() error {
	exit, err := program.Run(f.call, append(f.command, "--get-zones")...)
	switch {
	case err != nil || slices.Contains(strings.Fields(string(exit.Stdout)), f.Zone) == f.on():
		return err
	case f.on():
		return f.change(append(f.command, "--new-zone="+f.Zone))
	}
	return f.change(append(f.command, "--delete-zone="+f.Zone))
}

// lastLine returns the answer in firewall-cmd's output, which advice on the choice of zone may come before.
func lastLine(output []byte) string {
	text := strings.TrimSpace(string(output))
	return text[strings.LastIndexByte(text, '\n')+1:]
}
