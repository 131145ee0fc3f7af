package pam

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// entry is a line of a service's file. One that is not a rule has only text.
type entry struct {
	text                string
	kind, control, path string
	arguments           []string
}

func (e entry) isRule() bool { return e.kind != "" }

// matches ignores the arguments.
func (e entry) matches(other entry) bool {
	return e.isRule() && e.kind == other.kind && e.control == other.control && e.path == other.path
}

func (e entry) String() string {
	if !e.isRule() {
		return e.text
	}
	return strings.Join(append([]string{fmt.Sprintf("%-11s%s", e.kind, e.control), e.path}, e.arguments...), " ")
}

var kinds = []string{"account", "auth", "password", "session"}

// parseService reads a file. A rule that goes on in the next line is kept as text, so that it is never torn apart.
func parseService(text string) (entries []entry) {
	continued := false
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		words, goesOn := splitWords(line), strings.HasSuffix(line, `\`)
		if continued || goesOn || len(words) < 3 || !slices.Contains(kinds, strings.TrimPrefix(words[0], "-")) {
			entries = append(entries, entry{text: line})
		} else {
			entries = append(entries, entry{kind: words[0], control: tidyControl(words[1]), path: words[2], arguments: words[3:]})
		}
		continued = goesOn
	}
	return entries
}

// splitWords splits at spaces, except for those in a word that starts with a square bracket.
func splitWords(text string) (words []string) {
	for {
		text = strings.TrimLeft(text, " \t\r\n")
		if text == "" {
			return words
		}
		end := strings.IndexAny(text+" ", " \t\r\n")
		if closing := strings.Index(strings.ReplaceAll(text, `\]`, "__"), "]"); text[0] == '[' && closing > 0 {
			end = closing + 1
		}
		words, text = append(words, text[:end]), text[end:]
	}
}

// tidyControl gives a control in square brackets one spelling.
func tidyControl(control string) string {
	if !strings.HasPrefix(control, "[") {
		return control
	}
	pairs := strings.Join(strings.Fields(strings.Trim(control, "[]")), " ")
	return "[" + strings.ReplaceAll(pairs, " = ", "=") + "]"
}

// These are the words of pam.conf(5), and Solaris' definitive.
const (
	simpleControls = "required requisite sufficient optional include substack definitive"
	controlActions = "ignore bad die ok done reset"
	returnValues   = "success open_err symbol_err service_err system_err buf_err perm_denied auth_err cred_insufficient " +
		"authinfo_unavail user_unknown maxtries new_authtok_reqd acct_expired session_err cred_unavail cred_expired cred_err " +
		"no_module_data conv_err authtok_err authtok_recover_err authtok_lock_busy authtok_disable_aging try_again ignore " +
		"abort authtok_expired module_unknown bad_item conv_again incomplete default"
)

// checkControl refuses what PAM cannot read, since it would then let nobody in.
func checkControl(control string) error {
	among := func(words, word string) bool { return slices.Contains(strings.Fields(words), word) }
	if !strings.HasPrefix(control, "[") {
		if !among(simpleControls, control) {
			return fmt.Errorf("the control %q is neither in square brackets nor one of: %s", control, simpleControls)
		}
		return nil
	}
	for pair := range strings.FieldsSeq(strings.Trim(control, "[]")) {
		value, action, _ := strings.Cut(pair, "=")
		_, err := strconv.ParseUint(action, 10, 16)
		if !among(returnValues, value) || err != nil && !among(controlActions, action) {
			return fmt.Errorf("%q in the control %s is not a return value of PAM's with an action", pair, control)
		}
	}
	return nil
}

// stamp is the second line of an edited file. It is Ansible's, so that the two replace each other's.
const stamp = "# Updated by Ansible"

func formatService(entries []entry, now time.Time) string {
	lines := make([]string, len(entries))
	for i, e := range entries {
		lines[i] = e.String()
	}
	stamped := stamp + " - " + now.Format("2006-01-02T15:04:05.000000")
	switch {
	case len(lines) < 2:
		lines = slices.Insert(lines, 0, "", stamped)
	case strings.HasPrefix(lines[1], stamp):
		lines[1] = stamped
	case !strings.HasSuffix(lines[0], `\`):
		lines = slices.Insert(lines, 1, stamped)
	}
	return strings.Join(lines, "\n") + "\n"
}
