// Package apache holds the modules apache2_module and htpasswd.
package apache

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("community.general.apache2_module", apacheModule) }

type moduleArgs struct {
	Name              string `json:"name"`
	Identifier        string `json:"identifier"`
	State             string `json:"state"`
	Force             bool   `json:"force"`
	IgnoreConfigCheck bool   `json:"ignore_configcheck"`
	WarnMPMAbsent     bool   `json:"warn_mpm_absent"`
}

type server struct {
	moduleArgs
	call *module.Call
	// control is the path of apache2ctl.
	control string
	result  *module.Result
}

func apacheModule(c *module.Call, a moduleArgs) (*module.Result, error) {
	b := c.Batch()
	found := program.Find(b, "apache2ctl", "apachectl")
	if err := b.Send(); err != nil {
		return nil, err
	}
	s := &server{moduleArgs: a, call: c, control: cmp.Or(found("apache2ctl"), found("apachectl")), result: module.NewResult()}
	if s.control == "" {
		return nil, errors.New("neither apache2ctl nor apachectl is installed")
	}
	wanted, tool, outcome := a.State == "present", "a2dismod", "disabled"
	if wanted {
		tool, outcome = "a2enmod", "enabled"
	}
	if err := s.checkCGI(); err != nil {
		return nil, err
	}
	enabled, err := s.isEnabled()
	if err != nil {
		return nil, err
	}
	s.result.Changed = enabled != wanted
	if s.result.Changed && !c.Check {
		if err := s.toggle(tool, wanted); err != nil {
			return nil, err
		}
	}
	return s.result.Set("result", "Module "+a.Name+" "+outcome), nil
}

// checkCGI refuses what a2enmod would answer by enabling another module.
func (s *server) checkCGI() error {
	if s.Name != "cgi" || s.State != "present" {
		return nil
	}
	reply, err := s.call.Do(program.Look(s.control, "-V"))
	if err == nil && strings.Contains(strings.Join(strings.Fields(string(reply.Exit.Stdout)), " "), "threaded: yes") {
		return errors.New("cgi cannot be used with a threaded MPM: enable cgid instead")
	}
	return err
}

func (s *server) toggle(tool string, wanted bool) error {
	argv := []string{tool}
	if s.Force && !wanted {
		argv = append(argv, "-f")
	}
	exit, err := s.call.Run(append(argv, program.Operand(s.Name)...)...)
	if err != nil {
		return err
	}
	enabled, err := s.isEnabled()
	if err == nil && enabled != wanted {
		what := fmt.Sprintf("%s did not change whether %s is loaded (if the module has another identifier, give that)", tool, s.identifier())
		return program.Failure(what, exit)
	}
	return err
}

func (s *server) isEnabled() (bool, error) {
	b := s.call.Batch()
	listing := b.Add(program.Look(s.control, "-M"))
	link := b.Add(abi.Op{Stat: &abi.Stat{Path: "/etc/apache2/mods-enabled/" + s.Name + ".load"}})
	if err := b.Send(); err != nil {
		return false, err
	}
	exit := listing.Exit
	if exit.Code == 0 {
		return bytes.Contains(exit.Stdout, []byte(" "+s.identifier())), nil
	}
	failure := program.Failure("Apache's configuration is not valid", exit)
	if !s.IgnoreConfigCheck {
		return false, failure
	}
	const noMPM = "AH00534"
	if s.WarnMPMAbsent || !bytes.Contains(exit.Stderr, []byte(noMPM)) || !strings.Contains(s.Name, "mpm_") {
		s.result.Warn("%s", failure)
	}
	// Apache cannot say what it would load.
	return link.File.Type != abi.Absent, nil
}

// identifier returns the name under which Apache lists the module.
func (a moduleArgs) identifier() string {
	version, isPHP := strings.CutPrefix(a.Name, "php")
	major, _, hasMinor := strings.Cut(version, ".")
	switch {
	case a.Identifier != "":
		return a.Identifier
	case strings.Contains(a.Name, "shib"):
		return "mod_shib"
	case strings.Contains(a.Name, "evasive"):
		return "evasive20_module"
	case isPHP && hasMinor && (major == "5" || major == "7"):
		return "php" + major + "_module"
	case isPHP && (hasMinor || major == "8"):
		return "php_module"
	}
	return a.Name + "_module"
}
