package become

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/target/conn/option"
	"github.com/playwarden/playwarden/internal/python/shellwords"
)

var sudoChdir = option.New("ansible_sudo_chdir")

func init() {
	register(&method{
		name: "sudo", defaultFlags: "-H -S -n", remembersByTerminal: true,
		settings: methodSettings{config.SudoUser, config.SudoExe, config.SudoFlags, config.SudoPassword},
		chdir:    func(s *option.Source) string { return s.Text(sudoChdir, config.SudoChdir.Get(s.Config)) },
		command:  sudoCommand,
		timeLimitTest: func(b Become) string {
			if timeoutFlag.MatchString(b.flags) {
				return "true"
			}
			return sudoTimeLimitTest(b, b.exe, sudoPrompt)
		},
	})
}

// sudoPrompt names the user whose password is wanted, who is not always the same (see targetpw in sudoers).
const sudoPrompt = "-p 'playwarden become password for %p:'"

func sudoCommand(b Become, line string) (string, error) {
	flags, err := shellwords.Split(b.flags)
	if err != nil {
		return "", fmt.Errorf("become_flags %q: %w", b.flags, err)
	}
	text := b.flags
	if b.Password != "" {
		text = shellwords.Join(withoutNonInteractive(flags))
	}
	// With its prompt in sight, a sudo that wants a password is noticed, and never waits on a terminal.
	if !slices.Contains(flags, "-S") && !slices.Contains(flags, "-A") && !slices.Contains(flags, "--askpass") {
		text += " -S"
	}
	if b.Password != "" {
		text += " " + sudoPrompt
	}
	if b.chdir != "" {
		text += " --chdir=" + shellwords.Quote(b.chdir)
	}
	return fmt.Sprintf("%s %s -u %s %s", b.exe, text, shellwords.Quote(b.User), line), nil
}

var (
	bundledFlags = regexp.MustCompile(`^-[ABEHKNPSbikns]+$`)
	timeoutFlag  = regexp.MustCompile(`(^|\s)(-[ABEHKNPSbikns]*T|--command-timeout)`)
)

// withoutNonInteractive removes the flag that forbids sudo to ask for a password.
func withoutNonInteractive(flags []string) (kept []string) {
	for _, flag := range flags {
		if bundledFlags.MatchString(flag) {
			flag = strings.ReplaceAll(flag, "n", "")
		}
		if flag != "-" && flag != "--non-interactive" {
			kept = append(kept, flag)
		}
	}
	return kept
}

// sudoTimeLimitTest looks for command_timeout and a rule's TIMEOUT. Root reads the files, since "sudo -l" is slow and
// is logged, and asks sudo only if they name a limit, or if rules come from a directory service.
func sudoTimeLimitTest(b Become, sudo, prompt string) string {
	listsLimit := func(flags string) string {
		return "case $(" + sudo + " " + flags + ") in *command_timeout*|*TIMEOUT=*) true;; *) false;; esac"
	}
	switch {
	case b.IsRoot():
		return `grep -Eqrs "^[^#]*(command_timeout|TIMEOUT *=)|^sudoers:.*(sss|ldap)" /etc/sudoers /etc/sudoers.d /etc/nsswitch.conf && ` +
			`{ [ -z "${SUDO_USER}" ] || ` + listsLimit(`-n -l -U "${SUDO_USER}"`) + "; }"
	case b.Password != "":
		return listsLimit("-S " + prompt + " -l")
	}
	return listsLimit("-n -l")
}
