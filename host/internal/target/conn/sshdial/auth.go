package sshdial

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/playwarden/playwarden/internal/printable"
)

// methods returns the ways to log in that the configuration allows, in its order.
func (h *handshake) methods() (methods []ssh.AuthMethod) {
	// A jump host has no variable for a password, so the operator is asked.
	hasPassword := h.Password != "" || h.jumps > 0 && h.canAsk()
	for name := range strings.SplitSeq(cmp.Or(h.host.Text("preferredauthentications"), "publickey,keyboard-interactive,password"), ",") {
		switch {
		case name == "publickey" && h.host.Enabled("pubkeyauthentication", true):
			methods = append(methods, ssh.PublicKeysCallback(h.signers))
		case name == "keyboard-interactive" && hasPassword && h.host.Enabled("kbdinteractiveauthentication", true):
			methods = append(methods, ssh.KeyboardInteractive(h.challenge()))
		case name == "password" && hasPassword && h.host.Enabled("passwordauthentication", true):
			methods = append(methods, ssh.PasswordCallback(func() (string, error) { return h.password("Password: ") }))
		}
	}
	return methods
}

// ErrSuspect says why a host is not sent a password.
var ErrSuspect = errors.New("no password is sent to a host whose key has changed")

func (h *handshake) password(prompt string) (answer string, err error) {
	if h.suspect {
		return "", RefusedError{ErrSuspect}
	}
	h.note("the password was not accepted")
	if h.Password != "" {
		return h.Password, nil
	}
	return h.askFor(prompt)
}

func (h *handshake) askFor(prompt string) (answer string, err error) {
	prompt = printable.Line(prompt)
	err = h.converse(func() error {
		answer, err = h.askSecret("(%s@%s) %s", h.host.User, h.host.Name, prompt)
		return err
	})
	return answer, err
}

// challenge gives the password to the first hidden question. Others, such as a one-time code, go to the operator.
func (h *handshake) challenge() ssh.KeyboardInteractiveChallenge {
	const maxRounds = 16
	rounds, given := 0, false
	return func(_, _ string, questions []string, echoes []bool) (answers []string, err error) {
		if rounds++; rounds > maxRounds {
			return nil, RefusedError{errors.New("the server does not stop asking questions")}
		}
		answers = make([]string, len(questions))
		for i, question := range questions {
			switch {
			case !given && !echoes[i] || h.suspect:
				given = true
				answers[i], err = h.password(question)
			case h.canAsk():
				answers[i], err = h.askFor(question)
			default:
				err = RefusedError{fmt.Errorf("the server also asks %q, which needs a terminal", question)}
			}
			if err != nil {
				return nil, err
			}
		}
		return answers, nil
	}
}
