package startup

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/internal/filestamp"
)

type user struct{ name, home, shell string }

// users returns the agent's own user, and the one who logged in.
func (w *Watch) users(origin Origin) (self, login user) {
	// A directory service's user is not in the file.
	self = user{os.Getenv("USER"), os.Getenv("HOME"), os.Getenv("SHELL")}
	login.name = cmp.Or(origin.LoginUser, os.Getenv("SUDO_USER"))
	text, _ := os.ReadFile(w.root + "/etc/passwd") // A container may have none.
	// Of two entries the first counts, so it is read last.
	for _, line := range slices.Backward(strings.Split(string(text), "\n")) {
		fields := strings.Split(line, ":")
		if len(fields) < 7 {
			continue
		}
		entry := user{fields[0], fields[5], fields[6]}
		if fields[2] == strconv.Itoa(os.Geteuid()) {
			self = entry
		}
		if entry.name == login.name {
			login = entry
		}
	}
	if !origin.Become {
		return self, self
	}
	return self, login
}

// accounts notices a change in what an account database says about some users. Adding other users is common, and
// must not start every agent afresh.
func (c *checks) accounts(path string, names ...string) {
	stamp := filestamp.Of(path)
	before := entriesAbout(path, names)
	*c = append(*c, func() bool {
		now := filestamp.Of(path)
		if stamp.Unchanged(now) {
			return false
		}
		if !slices.Equal(before, entriesAbout(path, names)) {
			return true
		}
		stamp = now
		return false
	})
}

// entriesAbout returns the users' own lines or, of the group file, the numbers of the groups that list them.
func entriesAbout(path string, names []string) (entries []string) {
	text, _ := os.ReadFile(path) // A file that is closed to this user says nothing.
	isGroups := filepath.Base(path) == "group"
	for line := range strings.Lines(string(text)) {
		fields := strings.Split(strings.TrimSpace(line), ":")
		for _, name := range names {
			switch {
			case name == "" || len(fields) < 4:
			case isGroups && slices.Contains(strings.Split(fields[3], ","), name):
				entries = append(entries, name+":"+fields[2])
			case !isGroups && fields[0] == name:
				entries = append(entries, line)
			}
		}
	}
	return entries
}
