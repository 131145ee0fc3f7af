package sshdial

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/playwarden/playwarden/internal/printable"
)

// methods returns the ways to log in that the configuration allows, in its order.
func (h *handshake) methods() (methods []ssh.AuthMethod) {
	// A jump host has no variable for a password, so the operator is asked.
	hasPassword := h.Password != "" || h.jumps > 0 && h.canAsk()
	preferred := h.host.Text("preferredauthentications")
	// A second factor may need no password, and no answer at all.
	takesQuestions := hasPassword || strings.Contains(preferred, "keyboard-interactive")
	for name := range strings.SplitSeq(cmp.Or(preferred, "publickey,keyboard-interactive,password"), ",") {
		switch {
		case name == "publickey" && h.host.Enabled("pubkeyauthentication", true):
			methods = append(methods, ssh.PublicKeysCallback(h.signers))
		case name == "keyboard-interactive" && takesQuestions && h.host.Enabled("kbdinteractiveauthentication", true):
			methods = append(methods, ssh.KeyboardInteractive(h.challenge()))
		case name == "password" && hasPassword && h.host.Enabled("passwordauthentication", true):
			methods = append(methods, ssh.PasswordCallback(func() (string, error) { return h.password("Password: ") }))
		}
	}
	return methods
}

// noteOffer is told the server's methods before each attempt, and leaves the choice to the library.
func (h *handshake) noteOffer(offer *ssh.ClientAuthContext) (ssh.AuthMethod, error) {
	if passed := len(offer.PartialSuccessMethods); passed > h.stepsPassed {
		h.stepsPassed, h.passwordSent = passed, false
	}
	preferred := h.host.Text("preferredauthentications")
	allowed := h.host.Enabled("gssapiauthentication", true) && (preferred == "" || strings.Contains(preferred, "gssapi"))
	if allowed && slices.Contains(offer.AllowedMethods, "gssapi-with-mic") {
		h.openSSHMay = true
		h.note("the server offers Kerberos")
	}
	return nil, nil
}

var (
	// ErrSuspect says why a host is not sent a password.
	ErrSuspect = errors.New("no password is sent to a host whose key has changed")
	// ErrPasswordRefused marks a login in which the server had the password, and did not accept it.
	ErrPasswordRefused = errors.New("the password was not accepted")
)

func (h *handshake) password(prompt string) (answer string, err error) {
	switch {
	case h.suspect:
		return "", RefusedError{ErrSuspect}
	case h.Password != "" && h.passwordSent: // Two methods may take it, and each refusal counts towards locking the account.
		return "", ErrPasswordRefused
	case h.Password != "":
		h.passwordSent = true
		return h.Password, nil
	case !h.canAsk():
		return "", RefusedError{fmt.Errorf("Permission denied; the server asks %q, which needs a terminal", prompt)} //nolint:staticcheck // These are ssh's words.
	}
	h.note("the answer was not accepted")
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
