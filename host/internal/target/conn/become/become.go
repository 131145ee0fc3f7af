// Package become builds the command lines that run a script as another user. Each method is one file, which calls
// register: see su.go for the smallest.
package become

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/target/conn/option"
	"github.com/playwarden/playwarden/internal/python/shellwords"
)

// Become says how to act as another user. The zero value stays the login user. It can be compared with ==.
type Become struct {
	User, Password string

	method *method
	// exe and flags are shell text, as the user wrote them.
	exe, flags string
	chdir      string
	// prompts holds further words for "password", one a line.
	prompts string
}

var (
	wantedOption = option.New("ansible_become")
	methodOption = option.New("ansible_become_method")
)

// Resolve returns how a task becomes another user, if it does. Errors go to the source.
func Resolve(s *option.Source) Become {
	wanted := config.Become.Get(s.Config)
	if s.Become != nil {
		wanted = *s.Become
	}
	if !s.Boolean(wantedOption, wanted) {
		return Become{}
	}
	name := cmp.Or(s.Text(methodOption, ""), s.PluginKeyword("become_method", s.BecomeMethod, config.BecomeMethod))
	s.Fail(s.Own.Refusal("become", name))
	m, err := find(name)
	if err != nil {
		s.Fail(err)
		return Become{}
	}
	b := Become{
		method:   m,
		User:     cmp.Or(s.Text(m.variables.user, s.Keyword("become_user", s.BecomeUser, m.settings.user)), "root"),
		exe:      cmp.Or(s.Text(m.variables.exe, s.Keyword("become_exe", s.BecomeExe, m.settings.exe)), m.name),
		flags:    s.Text(m.variables.flags, s.Keyword("become_flags", s.BecomeFlags, m.settings.flags)),
		Password: s.Secret(m.variables.password, cmp.Or(s.BecomePassword, m.settings.password.Get(s.Config))),
	}
	if m.prompts != nil {
		b.prompts = m.prompts(s)
	}
	if m.chdir != nil {
		b.chdir = m.chdir(s)
	}
	return b
}

// Active reports whether there is a user to become.
func (b Become) Active() bool { return b.method != nil }

// Name returns the method's short name.
func (b Become) Name() string { return b.method.name }

// IsRoot reports whether the user to become is root.
func (b Become) IsRoot() bool { return b.User == "root" || b.User == "#0" }

// MayLogIn reports whether the user's own options may start a login shell or move to another folder, as sudo -i does.
func (b Become) MayLogIn() bool {
	return b.Active() && (b.chdir != "" || b.exe != b.method.name || b.flags != "" && b.flags != b.method.defaultFlags)
}

// NeedsTerminal reports whether the command can only be sent its password through a terminal.
func (b Become) NeedsTerminal() bool {
	return b.Active() && b.method.asksOnTerminal && b.Password != ""
}

// KeepsOperatorsTerminal reports whether a local command should stay on the operator's terminal, by which the method
// remembers a password that was typed earlier.
func (b Become) KeepsOperatorsTerminal() bool {
	return b.Active() && b.method.remembersByTerminal && b.Password == ""
}

// TimeLimitTest returns a shell command that succeeds if the method may end a command after a time, or "" if it never
// does. If IsRoot, that runs as root, and otherwise as the login user, who may be asked for the password.
func (b Become) TimeLimitTest() string {
	if !b.Active() || b.method.timeLimitTest == nil {
		return ""
	}
	return b.method.timeLimitTest(b)
}

// Command returns a line for the login shell that runs a script in shell, as the become user.
func (b Become) Command(shell, script string) (string, error) {
	line := shell + " -c " + shellwords.Quote(script)
	if !b.Active() {
		return "exec " + line, nil
	}
	return b.method.command(b, line)
}

// Shield returns a POSIX script in a form that passes unchanged through the become user's login shell. "sudo -i"
// escapes every special character but "$" for that shell, which sh then expands, and fish and csh refuse.
func (b Become) Shield(script string) string {
	if !b.MayLogIn() {
		return script
	}
	var format strings.Builder
	for _, c := range []byte(script) {
		if strings.IndexByte("$`\\\"'%!\n", c) >= 0 {
			fmt.Fprintf(&format, `\%03o`, c)
		} else {
			format.WriteByte(c)
		}
	}
	return "eval \"`printf '" + format.String() + "'`\""
}
