package sshconfig

import (
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/internal/python/shellwords"
)

// Forwarder recognises a ProxyCommand that is only the system's "ssh -W" to this host, and so means what a ProxyJump
// does. It returns the other arguments and the destination of that ssh.
func (h *Host) Forwarder() (args []string, destination string, ok bool) {
	words := plainWords(h.Expand(h.Text("proxycommand")))
	if len(words) == 0 {
		return nil, "", false
	}
	// Any other ssh may be a wrapper that does more.
	if program, _ := exec.LookPath(words[0]); program != "/usr/bin/ssh" && program != "/bin/ssh" {
		return nil, "", false
	}
	args, operands, forwards := partArgs(words[1:])
	port := ":" + strconv.Itoa(h.Port)
	if len(operands) != 1 || strings.Contains(operands[0], "://") || len(forwards) != 1 ||
		!slices.Contains([]string{h.Name + port, "[" + h.Name + "]" + port}, forwards[0]) || !suitsBuiltin(args) {
		return nil, "", false
	}
	return args, operands[0], true
}

func suitsBuiltin(args []string) bool {
	line, err := parseArgs(args)
	return err == nil && line.foreign == nil && line.check() == nil && line.checkBuiltin() == nil
}

// plainWords splits a command in which a shell would do nothing else, bar finding the home folder.
func plainWords(command string) []string {
	words, err := shellwords.Split(command)
	if err != nil || strings.ContainsAny(command, "$`;&|<>(){}*?#\n") {
		return nil
	}
	for i, word := range words {
		if strings.HasPrefix(word, "~/") {
			words[i] = os.Getenv("HOME") + word[1:]
		}
	}
	return words
}

// partArgs sorts ssh's arguments into the values of -W, the other flags, and the words that are neither.
func partArgs(words []string) (flags, operands, forwards []string) {
	for len(words) > 0 {
		word := words[0]
		if words = words[1:]; len(word) < 2 || word[0] != '-' {
			operands = append(operands, word)
			continue
		}
		for i := 1; i < len(word); i++ {
			flag := word[i]
			if _, takesValue := valueFlags[flag]; !takesValue && flag != 'W' {
				flags = append(flags, "-"+string(flag))
				continue
			}
			value := word[i+1:]
			if value == "" && len(words) > 0 {
				value, words = words[0], words[1:]
			}
			if flag == 'W' {
				forwards = append(forwards, value)
			} else {
				flags = append(flags, "-"+string(flag), value)
			}
			break
		}
	}
	return flags, operands, forwards
}
