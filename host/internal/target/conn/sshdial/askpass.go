package sshdial

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/playwarden/playwarden/internal/printable"
)

// askpassScript passes ssh's questions to the engine through two named pipes, so that no password is ever in a file,
// an argument or the environment. An answer starts with "+", and a refusal with anything else.
const askpassScript = `#!/bin/sh
[ "$SSH_ASKPASS_PROMPT" = none ] && exit
exec 3<"${0%/*}/answers"
printf '%s\000' "$1" >"${0%/*}/questions"
IFS= read -r answer <&3
case $answer in +*) printf '%s\n' "${answer#+}" ;; *) exit 1 ;; esac
`

// newAskpassFolder makes a private folder that holds the script, allows programs, and is short enough for a socket.
func newAskpassFolder() (string, error) {
	const maxParentLength = 60 // A socket's path holds 104 bytes on macOS, and ssh adds 17 while it binds.
	cache, _ := os.UserCacheDir()
	problems := []error{errors.New("there is no folder for ssh's control socket; set TMPDIR")}
	for _, parent := range []string{os.TempDir(), "/tmp", os.Getenv("XDG_RUNTIME_DIR"), cache} {
		if parent == "" || len(parent) > maxParentLength {
			continue
		}
		dir, err := os.MkdirTemp(parent, "pw-ssh-")
		if err == nil {
			err = writeAskpass(filepath.Join(dir, "askpass"))
		}
		if err == nil {
			return dir, nil
		}
		problems = append(problems, err, os.RemoveAll(dir))
	}
	return "", errors.Join(problems...)
}

func writeAskpass(path string) error {
	// A child that is forked meanwhile would hold the file open for writing, and so keep it from being run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return cmp.Or(os.WriteFile(path, []byte(askpassScript), 0o700), unix.Access(path, unix.X_OK))
}

// askpass answers the questions of one ssh.
type askpass struct {
	*handshake
	questions, answers *os.File
	abort              func(error)
	done               chan struct{}
	// onTrial holds the unlocking secrets that this login is the first to use.
	onTrial []*unlockSecret
}

// startAskpass has cmd ask the engine. abort must kill it: ssh takes a refusal to answer for an empty password.
func startAskpass(h *handshake, dir string, cmd *exec.Cmd, abort func(error)) (*askpass, error) {
	if h.Password == "" && h.Passphrase == "" && os.Getenv("SSH_ASKPASS") != "" {
		return nil, nil // The operator has a program for this.
	}
	a := &askpass{handshake: h, abort: abort, done: make(chan struct{})}
	var err error
	if a.questions, err = openPipe(filepath.Join(dir, "questions")); err != nil {
		return nil, err
	}
	if a.answers, err = openPipe(filepath.Join(dir, "answers")); err != nil {
		a.questions.Close()
		return nil, err
	}
	cmd.Env = append(os.Environ(), "SSH_ASKPASS="+filepath.Join(dir, "askpass"), "SSH_ASKPASS_REQUIRE=force")
	if h.Password != "" { // Before 8.4, ssh uses the program only if it has a display and no terminal.
		cmd.Env = append(cmd.Env, "DISPLAY="+cmp.Or(os.Getenv("DISPLAY"), "none"))
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	}
	go a.serve()
	return a, nil
}

func openPipe(path string) (*os.File, error) {
	if err := unix.Mkfifo(path, 0o600); err != nil {
		return nil, &os.PathError{Op: "mkfifo", Path: path, Err: err}
	}
	return os.OpenFile(path, os.O_RDWR, 0)
}

// stopQuestion ends serve. Closing a named pipe does not interrupt a read on every system.
const stopQuestion = "\x04\x00"

func (a *askpass) serve() {
	defer close(a.done)
	in := bufio.NewReader(a.questions)
	for {
		question, err := in.ReadString(0)
		if err != nil || strings.HasSuffix(question, stopQuestion) {
			return
		}
		answer, err := a.answer(strings.TrimSuffix(question, "\x00"))
		line := "+" + answer
		if err != nil {
			line = "-"
		}
		if _, fatal := errors.AsType[RefusedError](err); fatal {
			a.abort(err)
			return // The script gets no answer until ssh is dead.
		}
		_, _ = fmt.Fprintln(a.answers, line) // This side is a reader too, so it cannot fail.
	}
}

var wrongPIN = regexp.MustCompile(`(?i)C_Login failed|PIN (incorrect|locked)|incorrect (PIN|passphrase)`)

// stop is told how the login went, and what ssh printed.
func (a *askpass) stop(succeeded bool, printed string) {
	if a == nil {
		return
	}
	_, _ = a.questions.WriteString(stopQuestion)
	<-a.done
	for _, pipe := range []*os.File{a.questions, a.answers} {
		os.Remove(pipe.Name())
		pipe.Close()
	}
	for _, secret := range a.onTrial {
		secret.refused = wrongPIN.MatchString(printed)
		secret.proven = succeeded && !secret.refused
		secret.trial.Unlock()
	}
}

var (
	errNoAnswer = errors.New("there is no answer")
	// ssh names the account in the questions of a server.
	accountInQuestion = regexp.MustCompile(`^\(?(\S+)@([^\s@)']+)(\) |'s password)`)
)

// answer returns a RefusedError to end the login, and any other error to have ssh try its next key.
func (a *askpass) answer(question string) (answer string, err error) {
	account := accountInQuestion.FindStringSubmatch(question)
	switch {
	case account == nil && strings.Contains(question, "(yes/no"):
		return a.confirm(question)
	case account == nil && strings.HasPrefix(question, "Enter passphrase"):
		return a.unlock(question, a.Passphrase)
	case account == nil && strings.HasPrefix(question, "Enter PIN"):
		return a.unlock(question, a.Password) // Ansible takes a token's PIN from the password.
	case a.Password != "" && !a.passwordSent && a.isOwn(account):
		a.passwordSent = true
		return a.Password, nil
	case a.passwordSent && strings.HasSuffix(strings.ToLower(strings.TrimSpace(question)), "password:"):
		return "", RefusedError{fmt.Errorf("Permission denied; %w", ErrPasswordRefused)} //nolint:staticcheck // These are ssh's words.
	case !a.canAsk():
		return "", RefusedError{fmt.Errorf("ssh asks %q, which needs a terminal", question)}
	}
	err = a.converse(func() error {
		answer, err = a.askSecret("%s ", printable.Line(question))
		return err
	})
	return answer, err
}

// isOwn reports whether a question comes from the target. A jump host's ssh asks the same program.
func (a *askpass) isOwn(account []string) bool {
	if a.host.Text("proxyjump") == "" && a.host.Text("proxycommand") == "" {
		return true
	}
	return account != nil && account[1] == a.host.User && strings.EqualFold(account[2], cmp.Or(a.host.Text("hostkeyalias"), a.host.Name))
}

func (a *askpass) confirm(question string) (answer string, err error) {
	if !a.canAsk() {
		return "no", nil
	}
	err = a.converse(func() error {
		answer, err = a.Terminal.Ask(printable.Line(question) + " ")
		return err
	})
	return answer, err
}

// unlockSecret is a key's passphrase or a token's PIN, which all logins share. One login tries it while the others
// wait, since a token locks itself after a few wrong PINs.
type unlockSecret struct {
	trial           sync.Mutex
	text            string
	proven, refused bool
}

func (a *askpass) unlock(question, given string) (string, error) {
	known, _ := a.unlockSecrets.LoadOrStore(question+"\x00"+given, &unlockSecret{text: given})
	secret := known.(*unlockSecret)
	if slices.Contains(a.onTrial, secret) { // The jump host's ssh has had it already, or it was wrong.
		if strings.HasPrefix(question, "Enter PIN") {
			return "", RefusedError{fmt.Errorf("ssh asks %q again; load the token into ssh-agent", printable.Line(question))}
		}
		return secret.text, nil
	}
	a.clock.Stop()
	secret.trial.Lock()
	a.clock.Reset(loginTimeouts * a.Timeout)
	if secret.text == "" && a.canAsk() {
		_ = a.converse(func() (err error) { // With no answer, the key is passed over.
			secret.text, err = a.askSecret("%s ", printable.Line(question))
			return err
		})
	}
	text, refused := secret.text, secret.refused
	if text != "" && !refused && !secret.proven {
		a.onTrial = append(a.onTrial, secret)
		return text, nil
	}
	secret.trial.Unlock()
	switch {
	case refused || text == "" && strings.HasPrefix(question, "Enter PIN"):
		return "", RefusedError{fmt.Errorf("there is no accepted answer to %q", printable.Line(question))}
	case text == "":
		return "", errNoAnswer
	}
	return text, nil
}
