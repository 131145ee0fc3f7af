package conn

import (
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/target/conn/become"
	"github.com/playwarden/playwarden/host/internal/target/conn/connector"
	"github.com/playwarden/playwarden/host/internal/target/conn/option"
)

// Keywords are what a play and its task say.
type Keywords = option.Keywords

// launch holds everything that decides how an agent is started.
type launch struct {
	become    become.Become
	shell     string
	remoteTmp string
	// systemTmp holds folders, one a line.
	systemTmp string
	// dir is where a local become starts that may move on to another folder.
	dir string
	// web asks for the larger agent, which can make HTTP requests.
	web bool
}

// CheckConnection refuses a connection that Playwarden does not have.
func CheckConnection(name string) error { return connector.Check(name) }

// CheckBecomeMethod refuses a become method that Playwarden does not have.
func CheckBecomeMethod(name string) error { return become.Check(name) }

// Connections returns the short names of the connections, sorted.
func Connections() []string { return connector.Names() }

// BecomeMethods returns the short names of the become methods, sorted.
func BecomeMethods() []string { return become.Names() }

var (
	remoteTmpOption = option.New("ansible_remote_tmp")
	systemTmpOption = option.New("ansible_system_tmpdirs")
	shellTypeOption = option.New("ansible_shell_type")
)

// shellTypes are the kinds of login shell that can start a POSIX one.
var shellTypes = []string{"", "sh", "csh", "fish"}

// Target resolves how a task reaches its host, without any I/O. vars gives the host's variables, resolved.
// Each task needs a Target of its own: agents and connections are checked for staleness once for each.
func (p *Pool) Target(k Keywords, vars func(name string) (v any, found bool, err error)) (*Target, error) {
	c := p.options.Config
	s := &option.Source{Keywords: k, Passwords: p.options.Defaults, Config: c, Variable: vars, NoteSecret: p.shared.SSH.Secret, Own: p.options.Own}
	if p.options.KeepWays {
		s.Used = map[string]any{}
	}
	route := connector.Resolve(s)
	if err := s.Err(); err != nil {
		return nil, err
	}
	t := &Target{pool: p, task: new(task), rawOnTerminal: route.RawOnTerminal, launch: launch{
		become:    become.Resolve(s),
		shell:     connector.Shell(s),
		remoteTmp: s.Text(remoteTmpOption, config.RemoteTmp.Get(c)),
		systemTmp: s.Lines(systemTmpOption, config.SystemTmpdirs.Get(c)),
	}}
	if p.options.KeepWays {
		t.way = &Way{Host: k.Host, Options: s.Used}
		t.way.complete(t.launch.become, c.Dir())
	}
	if t.launch.become.User == route.User && !config.BecomeAllowSameUser.Get(c) {
		t.launch.become = become.Become{}
	}
	switch {
	case route.Local && t.launch.become.MayLogIn():
		t.launch.dir = k.Dir
	case route.Local:
		t.dir = k.Dir
	}
	shellType := fqcn.Short(s.Text(shellTypeOption, ""))
	if !slices.Contains(shellTypes, strings.TrimPrefix(shellType, "ansible.posix.")) {
		s.Fail(fmt.Errorf("ansible_shell_type %s is not supported: a target needs a POSIX shell", shellType))
	}
	if err := s.Err(); err != nil {
		return nil, err
	}
	t.slot = p.slotFor(route.Endpoint)
	return t, nil
}

// These add to the variables that our own connections and become methods declare.
var (
	steeringNames = []string{
		"connection", "host", "port", "user", "password", "timeout", "pipelining", "host_key_checking", "become",
		"remote_tmp", "system_tmpdirs", "async_dir", "admin_users", "common_remote_group", "module_compression", "network_os",
	}
	steeringPrefixes = []string{
		"ssh_", "sshpass_", "scp_", "sftp_", "control_path", "private_key", "paramiko_", "local_", "winrm_", "psrp_", "connection_",
		"become_", "sudo_", "su_", "runas_", "shell_", "interpreter_",
	}
)

// IsSteering reports whether a variable decides how a host is reached, as whom, or with which interpreter. A target
// must not be able to set one.
func IsSteering(variable string) bool {
	name, ok := strings.CutPrefix(variable, "ansible_")
	isPublicKey := strings.HasPrefix(name, "ssh_host_key_") && (strings.HasSuffix(name, "_public") || strings.HasSuffix(name, "_public_keytype"))
	if !ok || isPublicKey {
		return option.IsVariable(variable)
	}
	return option.IsVariable(variable) || slices.Contains(steeringNames, name) || strings.HasSuffix(name, "_interpreter") ||
		slices.ContainsFunc(steeringPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// RawOnTerminal reports whether a Raw gets a terminal.
func (t *Target) RawOnTerminal() bool { return t.rawOnTerminal }
