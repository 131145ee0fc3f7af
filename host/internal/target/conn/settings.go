package conn

import (
	"cmp"
	"fmt"
	"os/user"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

// Keywords are what a play and its task say. A zero field is unset.
type Keywords struct {
	// Host is the name in the inventory.
	Host                   string
	Connection, RemoteUser string
	Port                   int

	Become                                           *bool
	BecomeMethod, BecomeUser, BecomeFlags, BecomeExe string

	// Blank holds, by name, the text keywords that are set to null or to "".
	Blank map[string]any

	// Dir is the working folder of a local connection.
	Dir string
}

// text returns a keyword, or else its setting. One that is null drops the flag, and one that is "" the setting too.
func (k Keywords) text(name, given string, setting config.Setting[string], c *config.Config) string {
	switch v, blank := k.Blank[name]; {
	case !blank:
		return cmp.Or(given, setting.Get(c))
	case v == nil:
		return setting.Configured(c)
	}
	return ""
}

// plugin returns a keyword that names a plugin, or else its setting. One that is blank names none.
func (k Keywords) plugin(name, given, setting string) string {
	if _, blank := k.Blank[name]; blank {
		return ""
	}
	return cmp.Or(given, setting)
}

// endpoint holds everything that decides a login.
type endpoint struct {
	local      bool
	host, user string
	port       int

	password, keyFile, key, passphrase string
	checkHostKey                       bool

	executable, args, commonArgs, extraArgs string
	timeout                                 time.Duration
	retries                                 int
}

// launch holds everything that decides how an agent is started.
type launch struct {
	become    become
	shell     string
	remoteTmp string
	// systemTmp holds folders, one a line.
	systemTmp string
	// dir is where a local become starts that may move on to another folder.
	dir string
	// web asks for the larger agent, which can make HTTP requests.
	web bool
}

// connections maps each connection's name to whether it is local.
var connections = map[string]bool{"local": true, "ssh": false, "smart": false, "paramiko": false, "paramiko_ssh": false}

// shellTypes are the kinds of login shell that can start a POSIX one.
var shellTypes = []string{"", "sh", "csh", "fish"}

// CheckConnection refuses a connection that Playwarden does not have.
func CheckConnection(name string) error {
	if _, ok := connections[fqcn.Short(name)]; !ok {
		return diag.Errorf(diag.Pos{}, "the connection %q is not supported", name).WithHint("use ssh or local")
	}
	return nil
}

// CheckBecomeMethod refuses a become method that Playwarden does not have.
func CheckBecomeMethod(name string) error {
	if becomeMethods[fqcn.Short(name)] == nil {
		return diag.Errorf(diag.Pos{}, "the become method %q is not supported", name).WithHint("use sudo or su")
	}
	return nil
}

// Target resolves how a task reaches its host, without any I/O. vars gives the host's variables, resolved.
func (p *Pool) Target(k Keywords, vars func(name string) (v any, found bool, err error)) (*Target, error) {
	v, c := &variables{lookup: vars}, p.options.Config
	connection := v.text(k.plugin("connection", k.Connection, config.Transport.Get(c)), "ansible_connection")
	if err := cmp.Or(v.err, CheckConnection(connection)); err != nil {
		return nil, err
	}
	t := &Target{pool: p, touched: new(atomic.Bool)}
	e := endpoint{local: true, timeout: time.Duration(config.Timeout.Get(c)) * time.Second}
	if connections[fqcn.Short(connection)] {
		t.dir = k.Dir
	} else {
		e = p.sshEndpoint(k, v, e.timeout)
		t.useTTY = v.boolean(config.SSHUseTTY.Get(c), "ansible_ssh_use_tty")
	}
	if e.timeout <= 0 {
		e.timeout = time.Hour // To ssh, zero means no limit of its own.
	}
	t.launch = launch{
		become:    p.become(k, v, &e),
		shell:     cmp.Or(v.text(config.Executable.Get(c), "ansible_shell_executable"), "/bin/sh"),
		remoteTmp: v.text(config.RemoteTmp.Get(c), "ansible_remote_tmp"),
		systemTmp: v.lines(config.SystemTmpdirs.Get(c), "ansible_system_tmpdirs"),
	}
	if t.launch.become.mayMove() {
		t.launch.dir, t.dir = t.dir, ""
	}
	if shell := fqcn.Short(v.text("", "ansible_shell_type")); !slices.Contains(shellTypes, strings.TrimPrefix(shell, "ansible.posix.")) {
		v.fail(fmt.Errorf("ansible_shell_type %s is not supported: a target needs a POSIX shell", shell))
	}
	if v.err != nil {
		return nil, v.err
	}
	for _, secret := range []string{e.password, e.key, e.passphrase, t.launch.become.password} {
		p.noteSecret(secret)
	}
	var err error
	if t.slot, err = p.slotFor(e); err != nil {
		return nil, err
	}
	return t, nil
}

func (p *Pool) sshEndpoint(k Keywords, v *variables, timeout time.Duration) endpoint {
	c, flags := p.options.Config, p.options.Defaults
	e := endpoint{
		host:         cmp.Or(v.text("", "ansible_ssh_host", "ansible_host"), k.Host),
		user:         v.text(k.text("remote_user", k.RemoteUser, config.RemoteUser, c), "ansible_ssh_user", "ansible_user"),
		port:         v.integer(cmp.Or(k.Port, config.RemotePort.Get(c)), "ansible_ssh_port", "ansible_port"),
		password:     v.text(flags.Password, "ansible_ssh_password", "ansible_ssh_pass", "ansible_password"),
		keyFile:      v.text(config.PrivateKeyFile.Get(c), "ansible_ssh_private_key_file", "ansible_private_key_file"),
		key:          v.text(config.SSHPrivateKey.Get(c), "ansible_ssh_private_key", "ansible_private_key"),
		passphrase:   v.text(config.SSHPrivateKeyPassphrase.Get(c), "ansible_ssh_private_key_passphrase", "ansible_private_key_passphrase"),
		checkHostKey: v.boolean(config.HostKeyChecking.Get(c), "ansible_ssh_host_key_checking", "ansible_host_key_checking"),
		executable:   v.text(config.SSHExecutable.Get(c), "ansible_ssh_executable"),
		args:         v.text(config.SSHArgs.Get(c), "ansible_ssh_args"),
		commonArgs:   v.text(config.SSHCommonArgs.Get(c), "ansible_ssh_common_args"),
		extraArgs:    v.text(config.SSHExtraArgs.Get(c), "ansible_ssh_extra_args"),
		timeout:      time.Duration(v.integer(int(timeout/time.Second), "ansible_ssh_timeout")) * time.Second,
		retries:      v.integer(config.SSHRetries.Get(c), "ansible_ssh_retries"),
	}
	switch {
	case e.port < 0 || e.port > 65535:
		v.fail(fmt.Errorf("%d is not a port", e.port))
	case path.Base(e.executable) != "ssh":
		v.fail(diag.Errorf(diag.Pos{}, "ssh_executable %s is not supported: Playwarden speaks SSH itself", e.executable).
			WithHint("reach the host with a ProxyCommand instead"))
	case v.text("", "ansible_ssh_pkcs11_provider") != "":
		v.fail(diag.Errorf(diag.Pos{}, "ansible_ssh_pkcs11_provider is not supported").WithHint("load the token into your agent with ssh-add -s"))
	case !slices.Contains([]string{"ssh_askpass", "sshpass"}, v.text("sshpass", "ansible_ssh_password_mechanism")):
		v.fail(diag.Errorf(diag.Pos{}, "ansible_ssh_password_mechanism must be ssh_askpass or sshpass").
			WithHint("to log in without a password, give none"))
	}
	return e
}

// becomeMethod says where a method's options come from. In each list of variables, the first that is set wins.
type becomeMethod struct {
	user, exe, flags, password                 config.Setting[string]
	userVars, exeVars, flagsVars, passwordVars []string
}

var becomeMethods = map[string]*becomeMethod{
	"sudo": newBecomeMethod("sudo", config.SudoUser, config.SudoExe, config.SudoFlags, config.SudoPassword),
	"su":   newBecomeMethod("su", config.SuUser, config.SuExe, config.SuFlags, config.SuPassword),
}

func newBecomeMethod(name string, user, exe, flags, password config.Setting[string]) *becomeMethod {
	vars := func(option string) []string {
		return []string{"ansible_" + name + "_" + option, "ansible_become_" + option}
	}
	return &becomeMethod{user, exe, flags, password, vars("user"), vars("exe"), vars("flags"), append(vars("pass"), "ansible_become_password")}
}

func (p *Pool) become(k Keywords, v *variables, e *endpoint) become {
	c := p.options.Config
	wanted := config.Become.Get(c)
	if k.Become != nil {
		wanted = *k.Become
	}
	if !v.boolean(wanted, "ansible_become") {
		return become{}
	}
	name := cmp.Or(v.text("", "ansible_become_method"), k.plugin("become_method", k.BecomeMethod, config.BecomeMethod.Get(c)))
	m := becomeMethods[fqcn.Short(name)]
	if m == nil {
		v.fail(CheckBecomeMethod(name))
		return become{}
	}
	b := become{
		method:   fqcn.Short(name),
		user:     cmp.Or(v.text(k.text("become_user", k.BecomeUser, m.user, c), m.userVars...), "root"),
		exe:      cmp.Or(v.text(k.text("become_exe", k.BecomeExe, m.exe, c), m.exeVars...), fqcn.Short(name)),
		flags:    v.text(k.text("become_flags", k.BecomeFlags, m.flags, c), m.flagsVars...),
		password: v.text(cmp.Or(p.options.Defaults.BecomePassword, m.password.Get(c)), m.passwordVars...),
	}
	if b.method == "sudo" {
		b.chdir = v.text(config.SudoChdir.Get(c), "ansible_sudo_chdir")
	} else {
		b.prompts = v.lines(config.SuPrompts.Get(c), "ansible_su_prompt_l10n")
	}
	if self := e.user; !config.BecomeAllowSameUser.Get(c) && (b.user == self || e.local && b.user == localUser().Username) {
		return become{}
	}
	return b
}

// localUser is who runs the engine. The fields are empty for a user who is not in the database.
var localUser = sync.OnceValue(func() *user.User {
	if u, err := user.Current(); err == nil {
		return u
	}
	return &user.User{}
})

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
		return false
	}
	return slices.Contains(steeringNames, name) || strings.HasSuffix(name, "_interpreter") ||
		slices.ContainsFunc(steeringPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
