package connector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/target/conn/option"
	"github.com/playwarden/playwarden/host/internal/target/conn/sshconfig"
	"github.com/playwarden/playwarden/host/internal/target/conn/sshdial"
	"github.com/playwarden/playwarden/internal/python/shellwords"
)

func init() {
	register(&connector{name: "ssh", aliases: []string{"smart", "paramiko", "paramiko_ssh"}, resolve: resolveSSH})
}

var (
	sshHost              = option.New("ansible_host ansible_ssh_host")
	sshUser              = option.New("ansible_user ansible_ssh_user")
	sshPort              = option.New("ansible_port ansible_ssh_port")
	sshPassword          = option.New("ansible_password ansible_ssh_pass ansible_ssh_password")
	sshPasswordMechanism = option.New("ansible_ssh_password_mechanism")
	sshKeyFile           = option.New("ansible_private_key_file ansible_ssh_private_key_file")
	sshKey               = option.New("ansible_private_key ansible_ssh_private_key")
	sshPassphrase        = option.New("ansible_private_key_passphrase ansible_ssh_private_key_passphrase")
	sshPKCS11Provider    = option.New("ansible_ssh_pkcs11_provider")
	sshHostKeyChecking   = option.New("ansible_host_key_checking ansible_ssh_host_key_checking")
	sshClient            = option.New("playwarden_ssh_client")
	sshExecutable        = option.New("ansible_ssh_executable")
	sshArgs              = option.New("ansible_ssh_args")
	sshCommonArgs        = option.New("ansible_ssh_common_args")
	sshExtraArgs         = option.New("ansible_ssh_extra_args")
	sshTimeout           = option.New("ansible_ssh_timeout")
	sshRetries           = option.New("ansible_ssh_retries")
	sshUseTTY            = option.New("ansible_ssh_use_tty")
)

// sshDialer holds the options of an SSH login that the endpoint does not.
type sshDialer struct {
	port int

	password, keyFile, key, passphrase, pkcs11Provider string
	checkHostKey                                       bool

	client, executable, args, commonArgs, extraArgs string
}

func resolveSSH(s *option.Source) Route {
	c := s.Config
	d := sshDialer{
		port:           s.Integer(sshPort, cmp.Or(s.Port, config.RemotePort.Get(c))),
		password:       s.Secret(sshPassword, s.Password),
		keyFile:        s.Text(sshKeyFile, config.PrivateKeyFile.Get(c)),
		key:            s.Secret(sshKey, config.SSHPrivateKey.Get(c)),
		passphrase:     s.Secret(sshPassphrase, config.SSHPrivateKeyPassphrase.Get(c)),
		pkcs11Provider: s.Text(sshPKCS11Provider, config.SSHPKCS11Provider.Get(c)),
		checkHostKey:   s.Boolean(sshHostKeyChecking, config.HostKeyChecking.Get(c)),
		client:         s.Text(sshClient, config.SSHClient.Get(c)),
		executable:     s.Text(sshExecutable, config.SSHExecutable.Get(c)),
		args:           s.Text(sshArgs, config.SSHArgs.Get(c)),
		commonArgs:     s.Text(sshCommonArgs, config.SSHCommonArgs.Get(c)),
		extraArgs:      s.Text(sshExtraArgs, config.SSHExtraArgs.Get(c)),
	}
	switch {
	case d.port < 0 || d.port > 65535:
		s.Fail(fmt.Errorf("%d is not a port", d.port))
	case !slices.Contains([]string{"auto", "builtin", "openssh"}, d.client):
		s.Fail(diag.Errorf(diag.Pos{}, "playwarden_ssh_client cannot be %q", d.client).WithHint("use one of auto, builtin, openssh"))
	case !slices.Contains([]string{"ssh_askpass", "sshpass"}, s.Text(sshPasswordMechanism, "sshpass")):
		s.Fail(diag.Errorf(diag.Pos{}, "ansible_ssh_password_mechanism must be ssh_askpass or sshpass").
			WithHint("to log in without a password, give none"))
	}
	return Route{
		Endpoint: Endpoint{
			Host:    cmp.Or(s.Text(sshHost, ""), s.Host),
			User:    s.Text(sshUser, remoteUser(s)),
			Port:    cmp.Or(d.port, 22),
			Timeout: time.Duration(s.Integer(sshTimeout, config.Timeout.Get(c))) * time.Second,
			Retries: s.Integer(sshRetries, config.SSHRetries.Get(c)),
			Dialer:  d,
		},
		RawOnTerminal: s.Boolean(sshUseTTY, config.SSHUseTTY.Get(c)),
	}
}

// Dial logs in with the built-in client, and with OpenSSH's where that one is known to fall short.
func (d sshDialer) Dial(ctx context.Context, shared *Shared, e Endpoint) (*Connection, error) {
	args, err := d.arguments(shared.Config, e)
	if err != nil {
		return nil, SetupError{err}
	}
	login := sshdial.Login{
		Executable: d.executable, Args: args, Destination: e.Host, Timeout: e.Timeout,
		Password: d.password, Key: d.key, Passphrase: d.passphrase,
	}
	if d.client == "openssh" {
		return dialOpenSSH(ctx, shared, login, nil)
	}
	client, err := shared.SSH.Dial(ctx, login)
	if err == nil {
		return builtinConnection(client), nil
	}
	if _, needed := errors.AsType[sshconfig.NeedsOpenSSH](err); !needed || d.client == "builtin" {
		return nil, err
	}
	if errors.Is(err, sshdial.ErrPasswordRefused) {
		login.Password = "" // A second refusal would count towards locking the account.
	}
	shared.SSH.Log.Debug("using OpenSSH's client", "host", e.Host, "reason", err)
	return dialOpenSSH(ctx, shared, login, err)
}

// arguments returns those that Ansible would give ssh, in its order: of two values for an option, the first wins.
func (d sshDialer) arguments(c *config.Config, e Endpoint) ([]string, error) {
	var given [3][]string
	for i, text := range []string{d.args, d.commonArgs, d.extraArgs} {
		var err error
		given[i], err = shellwords.Split(text)
		if err != nil {
			return nil, fmt.Errorf("the SSH arguments %q: %w", text, err)
		}
	}
	var own []string
	if d.pkcs11Provider != "" {
		own = append(own, "-o", "PKCS11Provider="+strconv.Quote(d.pkcs11Provider), "-o", "PreferredAuthentications=publickey")
	}
	if !d.checkHostKey {
		own = append(own, "-o", "StrictHostKeyChecking=no")
	}
	if d.port != 0 {
		own = append(own, "-p", strconv.Itoa(d.port))
	}
	if d.keyFile != "" {
		own = append(own, "-o", "IdentityFile="+strconv.Quote(c.ExpandUser(d.keyFile)))
	}
	if e.User != "" {
		own = append(own, "-l", e.User)
	}
	own = append(own, "-o", fmt.Sprintf("ConnectTimeout=%d", e.Timeout/time.Second))
	args := slices.Concat(given[0], own, given[1], given[2])
	return args, sshconfig.CheckArgs(d.executable, args)
}
