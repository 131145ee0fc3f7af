// Package connector holds the ways to start a shell command on a target. Each is one file, which calls register: see
// chroot.go for one that goes through a program on the controller.
package connector

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/target/conn/option"
	"github.com/playwarden/playwarden/host/internal/target/conn/sshdial"
)

// connector is one kind of connection.
type connector struct {
	name string
	// collection is where Ansible has the connection, if that is not ansible.builtin.
	collection string
	aliases    []string
	// resolve reads a task's options, without any I/O. Errors go to the source.
	resolve func(*option.Source) Route
}

// connectors holds each connector under all its names.
var connectors = map[string]*connector{}

func register(c *connector) {
	for _, name := range append([]string{c.name}, c.aliases...) {
		connectors[name] = c
		connectors[cmp.Or(c.collection, "ansible.builtin")+"."+name] = c
	}
}

// Names returns the connections' short names, sorted.
func Names() (names []string) {
	for name, c := range connectors {
		if name == c.name {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Check refuses a connection that Playwarden does not have.
func Check(name string) error {
	if connectors[fqcn.Short(name)] == nil {
		return diag.Errorf(diag.Pos{}, "the connection %q is not supported", name).WithHint("use one of %s", strings.Join(Names(), ", "))
	}
	return nil
}

var (
	connectionOption = option.New("ansible_connection")
	shellOption      = option.New("ansible_shell_executable")
)

// Resolve returns how a task reaches its host. Errors go to the source.
func Resolve(s *option.Source) Route {
	name := s.Text(connectionOption, s.PluginKeyword("connection", s.Connection, config.Transport))
	s.Fail(s.Own.Refusal("connection", name))
	s.Fail(Check(name))
	if s.Err() != nil {
		return Route{}
	}
	route := connectors[fqcn.Short(name)].resolve(s)
	if route.Timeout <= 0 {
		route.Timeout = time.Hour // As for ssh, zero means no limit of its own.
	}
	return route
}

// Shell returns the shell that runs a task's command lines.
func Shell(s *option.Source) string {
	return cmp.Or(s.Text(shellOption, config.Executable.Get(s.Config)), "/bin/sh")
}

func defaultTimeout(s *option.Source) time.Duration {
	return time.Duration(config.Timeout.Get(s.Config)) * time.Second
}

func remoteUser(s *option.Source) string {
	return s.Keyword("remote_user", s.RemoteUser, config.RemoteUser)
}

// Route is how one task reaches its host.
type Route struct {
	Endpoint
	// RawOnTerminal gives the raw module's command a terminal.
	RawOnTerminal bool
}

// Endpoint holds everything that decides a login. Tasks whose endpoints are == share a connection.
type Endpoint struct {
	// Host names the machine in messages. User is who logs in, if that is known: becoming that user is skipped.
	Host, User string
	// Port, if there is one, tells machines with the same Host apart.
	Port int
	// Local says that the target is the controller, so operations can run in the engine's own process.
	Local   bool
	Timeout time.Duration
	Retries int
	// Dialer's type must allow ==.
	Dialer Dialer
}

// Dialer makes one attempt at a connection. An error makes the host unreachable, unless it is a SetupError, and is
// worth another attempt, unless IsFinal.
type Dialer interface {
	// Dial's ctx lasts as long as the connection.
	Dial(ctx context.Context, shared *Shared, e Endpoint) (*Connection, error)
}

// Shared is what a run's connections have in common.
type Shared struct {
	Config *config.Config
	SSH    *sshdial.Dialer
}

// SetupError is a fault in the options or on the controller. It fails the task, and says nothing about the host.
type SetupError struct{ error }

func (e SetupError) Unwrap() error { return e.error }

// IsFinal reports whether another attempt at a connection would fail the same way.
func IsFinal(err error) bool {
	_, refused := errors.AsType[sshdial.RefusedError](err)
	return refused
}

// OutOfFiles reports whether an attempt failed for lack of file descriptors.
func OutOfFiles(err error) bool { return sshdial.OutOfFiles(err) }

var (
	// ErrBusy says that the target allows no more commands at once.
	ErrBusy = sshdial.ErrBusy
	// ErrSuspect says why a host is not sent a password.
	ErrSuspect = sshdial.ErrSuspect
)

// Connection is an open way to a target.
type Connection struct {
	Transport
	// User is who has logged in, if that is known.
	User string
	// Suspect says that the target may be another machine, and must be sent no password.
	Suspect bool
	// HasTerminals says that a Command can have one.
	HasTerminals bool
	// Files is how many of the controller's file descriptors the connection takes.
	Files int
	// Persist is how long Ansible would keep this login while it is idle. Zero means a new one for each task.
	Persist time.Duration
	// Outdated, if set, reports whether the controller's files would now give another login.
	Outdated func() bool
	// Ping, if set, waits for a sign of life. Without it the agents are asked.
	Ping func(context.Context) error
}

// Transport starts shell commands on a target. It is safe for concurrent use.
type Transport interface {
	// Start may return ErrBusy.
	Start(Command) (*Process, error)
	// Err returns why the connection ended, or nil while it lasts.
	Err() error
	Close()
}

// Command is a line for the login shell.
type Command struct {
	Line     string
	Terminal Terminal
	// Dir and KeepOperatorsTerminal are for a local connection.
	Dir                   string
	KeepOperatorsTerminal bool
}

// Terminal says what a command's input and output are.
type Terminal int

const (
	// NoTerminal gives it pipes.
	NoTerminal Terminal = iota
	// TextTerminal is as a person would have it: lines end in \r\n.
	TextTerminal
	// BinaryTerminal passes every byte unchanged.
	BinaryTerminal
)

// Process is a started command. With a terminal, all that it prints comes on Stdout.
type Process struct {
	Stdin          io.WriteCloser
	Stdout, Stderr io.Reader
	// Wait returns the exit code, or minus the signal. It is called once the outputs have ended.
	Wait func() (int, error)
	// HangUp ends the command's input and output, and Kill also signals it. Both return at once, and may be repeated.
	HangUp, Kill func()
	// Terminate sends SIGTERM, and returns when the command has ended, or after ops.Grace.
	Terminate func()
}
