package conn

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/internal/python/shellwords"
)

// become says how to act as another user. The zero value stays the login user.
type become struct {
	method, user, password string
	// exe and flags are shell text, as the user wrote them.
	exe, flags string
	chdir      string
	// prompts holds further words for "password", one a line.
	prompts string
}

// wrap returns a line for the login shell that runs a script in shell, as the become user.
func (b become) wrap(shell, script string) (string, error) {
	line := shell + " -c " + shellwords.Quote(script)
	switch b.method {
	case "":
		return "exec " + line, nil
	case "su":
		return fmt.Sprintf("%s %s %s -c %s", b.exe, b.flags, shellwords.Quote(b.user), shellwords.Quote(line)), nil
	}
	flags, err := shellwords.Split(b.flags)
	if err != nil {
		return "", fmt.Errorf("become_flags %q: %w", b.flags, err)
	}
	text := b.flags
	if b.password != "" {
		text = shellwords.Join(interactive(flags))
	}
	// With its prompt in sight, a sudo that wants a password is noticed, and never waits on a terminal.
	if !slices.Contains(flags, "-S") && !slices.Contains(flags, "-A") && !slices.Contains(flags, "--askpass") {
		text += " -S"
	}
	if b.password != "" {
		text += " -p 'playwarden become password:'"
	}
	if b.chdir != "" {
		text += " --chdir=" + shellwords.Quote(b.chdir)
	}
	return fmt.Sprintf("%s %s -u %s %s", b.exe, text, shellwords.Quote(b.user), line), nil
}

// mayMove reports whether the user's own options may end in another working folder, as sudo -i does.
func (b become) mayMove() bool {
	return b.chdir != "" || b.exe != b.method || b.flags != "" && b.flags != "-H -S -n"
}

var bundledFlags = regexp.MustCompile(`^-[ABEHKNPSbikns]+$`)

// interactive removes the flag that forbids sudo to ask for a password.
func interactive(flags []string) (kept []string) {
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

// passwordWords are how su and PAM ask in various languages, in lower case.
var passwordWords = []string{
	"password", "passwort", "passord", "mot de passe", "contraseña", "contrasenya", "senha", "palavra-passe", "wachtwoord",
	"lösenord", "adgangskode", "salasana", "hasło", "heslo", "geslo", "lozinka", "jelszó", "parol", "slaptažodis", "pasahitza",
	"sandi", "mật khẩu", "парол", "лозинка", "συνθηματικό", "κωδικός", "סיסמה", "ססמה", "كلمة", "パスワード", "암호", "비밀번호",
	"密码", "密碼", "口令", "शब्दकूट", "कूटशब्द",
}

// isPrompt reports whether an unfinished line asks for the password.
func (b become) isPrompt(line string) bool {
	line = strings.ToLower(strings.TrimSpace(line))
	if b.method == "" || !strings.HasSuffix(line, ":") && !strings.HasSuffix(line, "：") {
		return false
	}
	asks := func(word string) bool { return word != "" && strings.Contains(line, word) }
	return slices.ContainsFunc(passwordWords, asks) || slices.ContainsFunc(strings.Split(strings.ToLower(b.prompts), "\n"), asks)
}

// The errors about passwords begin with the words that playbooks look for.
func (b become) missingPassword() error {
	return fmt.Errorf("%s %s password: becoming %s needs one; pass -K, or set ansible_become_password", "Missing", b.method, b.user)
}

func (b become) wrongPassword() error {
	return fmt.Errorf("%s %s password: it was not accepted for becoming %s", "Incorrect", b.method, b.user)
}

var (
	wantsTerminal  = regexp.MustCompile(`(?i)\btty\b|terminal`)
	wantsPassword  = regexp.MustCompile(`(?i)password is required|authentication is required`)
	deniesPassword = regexp.MustCompile(`(?i)authentication fail|incorrect password|sorry, try again|su: sorry`)
)

// explain says why the become command ended without running its script, given what it printed.
func (b become) explain(said string, answered bool) error {
	switch {
	case answered && deniesPassword.MatchString(said):
		return b.wrongPassword()
	case b.password == "" && wantsPassword.MatchString(said):
		return b.missingPassword()
	}
	return fmt.Errorf("could not become %s with %s: %s", b.user, b.method, said)
}
