package sshconfig

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// NeedsOpenSSH says that the built-in client cannot do what OpenSSH's might.
type NeedsOpenSSH struct{ Reason error }

func (e NeedsOpenSSH) Error() string { return e.Reason.Error() }
func (e NeedsOpenSSH) Unwrap() error { return e.Reason }

func lacks(what string) error {
	return NeedsOpenSSH{fmt.Errorf("the built-in SSH client lacks %s", what)}
}

// isStock reports whether an ssh_executable is the system's ssh. Any other may be a wrapper that does more.
func isStock(executable string) bool {
	return slices.Contains([]string{"ssh", "/usr/bin/ssh", "/bin/ssh"}, executable)
}

// CheckBuiltin returns a NeedsOpenSSH if the configuration asks for something that the built-in client lacks.
func (h *Host) CheckBuiltin() error {
	if h.foreign != nil {
		return NeedsOpenSSH{h.foreign}
	}
	if err := h.options.checkBuiltin(); err != nil {
		return err
	}
	// ssh -G prints a list of paths with spaces between them, and with spaces in them.
	for name := range severalWords {
		words := h.Words(name)
		if h.fromSSH && len(words) > 1 && slices.ContainsFunc(words, func(word string) bool { return !strings.ContainsAny(word[:1], "/~%$") }) {
			return lacks("a way to tell the paths in " + name + " apart")
		}
	}
	return nil
}

func (o options) checkBuiltin() error {
	for _, name := range openSSHOnly {
		switch {
		case o.isOff(strings.ToLower(name)):
		case strings.HasSuffix(name, "Forward") && !o.isOff("clearallforwardings"):
		case name == "PermitLocalCommand" && o.isOff("localcommand"):
		case name == "ForwardX11" && os.Getenv("DISPLAY") == "":
		case name == "GSSAPIDelegateCredentials" && o.isOff("gssapiauthentication"):
		default:
			return lacks("the option " + name)
		}
	}
	// GSSAPIAuthentication alone is no reason: Debian and Red Hat turn it on for everyone.
	if strings.HasPrefix(o.first("preferredauthentications"), "gssapi") {
		return lacks("Kerberos, which PreferredAuthentications names first")
	}
	return nil
}

var unknownToken = regexp.MustCompile(`%[A-Za-z]`)

// MayHaveMaster reports whether there is a file at ControlPath, behind which the operator may have logged in already.
func (h *Host) MayHaveMaster() bool {
	for _, path := range h.Paths("controlpath") {
		if found, _ := filepath.Glob(unknownToken.ReplaceAllString(path, "*")); found != nil {
			return true
		}
	}
	return false
}
