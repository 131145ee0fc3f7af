package become

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// passwordWords are how su and PAM ask in various languages, in lower case.
var passwordWords = []string{
	"password", "passwort", "passord", "mot de passe", "contraseña", "contrasenya", "senha", "palavra-passe", "wachtwoord",
	"lösenord", "adgangskode", "salasana", "hasło", "heslo", "geslo", "lozinka", "jelszó", "parol", "slaptažodis", "pasahitza",
	"sandi", "mật khẩu", "парол", "лозинка", "συνθηματικό", "κωδικός", "סיסמה", "ססמה", "كلمة", "パスワード", "암호", "비밀번호",
	"密码", "密碼", "口令", "शब्दकूट", "कूटशब्द",
}

// IsPrompt reports whether an unfinished line asks for the password.
func (b Become) IsPrompt(line string) bool {
	line = strings.ToLower(strings.TrimSpace(line))
	if !b.Active() || !strings.HasSuffix(line, ":") && !strings.HasSuffix(line, "：") {
		return false
	}
	asks := func(word string) bool { return word != "" && strings.Contains(line, word) }
	return slices.ContainsFunc(passwordWords, asks) || slices.ContainsFunc(strings.Split(strings.ToLower(b.prompts), "\n"), asks)
}

// MissingPassword is the error for a prompt that has no answer. It begins with the words that playbooks look for.
func (b Become) MissingPassword() error {
	return fmt.Errorf("%s %s password: becoming %s needs one; pass -K, or set ansible_become_password", "Missing", b.Name(), b.User)
}

// WrongPassword is the error for an answer that was refused. It begins with the words that playbooks look for.
func (b Become) WrongPassword() error {
	return fmt.Errorf("%s %s password: it was not accepted for becoming %s", "Incorrect", b.Name(), b.User)
}

var (
	wantsTerminal  = regexp.MustCompile(`(?i)\btty\b|terminal`)
	wantsPassword  = regexp.MustCompile(`(?i)(password|authentication|authorization) (is )?required`)
	deniesPassword = regexp.MustCompile(`(?i)(authentication|authorization) fail|incorrect password|sorry, try again|su: sorry`)
)

// WantsTerminal reports whether a become command ended for lack of a terminal, given what it printed.
func WantsTerminal(printed string) bool { return wantsTerminal.MatchString(printed) }

// Explain says why the become command ended without running its script, given what it printed.
func (b Become) Explain(printed string, passwordSent bool) error {
	switch {
	case passwordSent && deniesPassword.MatchString(printed):
		return b.WrongPassword()
	case b.Password == "" && wantsPassword.MatchString(printed):
		return b.MissingPassword()
	}
	return fmt.Errorf("could not become %s with %s: %s", b.User, b.Name(), printed)
}
