// Package startup tells whether an agent that was started now would differ from the running one.
//
// Ansible starts a shell, and sudo, for each task, so a task sees what earlier ones did to accounts, sudoers, PAM and
// the shells' start-up files. An agent lasts, so it watches those files and makes way for a new one when they change.
package startup

import (
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/playwarden/playwarden/internal/filestamp"
)

// Origin says how an agent was started.
type Origin struct {
	// LoginUser is who has logged in, if that is known.
	LoginUser string `json:"login_user,omitempty"`
	// Become says that a program such as sudo came after the login.
	Become bool `json:"become,omitempty"`
	// Profile says that a shell on the way may have been a login shell, which reads more files.
	Profile bool `json:"profile,omitempty"`
}

// Change says what is out of date. It is empty if nothing is.
type Change string

const (
	// Process says that a new agent on the same connection would differ.
	Process Change = "process"
	// Login says that a new login would also have other groups, limits or variables.
	Login Change = "login"
)

// sessionFiles are what PAM reads for any new session, be it sshd's, sudo's or su's.
var sessionFiles = []string{
	"/etc/environment", "/etc/default/locale", "/etc/locale.conf",
	"/etc/security/pam_env.conf", "/etc/security/limits.conf", "/etc/security/limits.d",
}

// becomeFiles decide whether and how one user may become another.
var becomeFiles = []string{"/etc/sudoers", "/etc/sudoers.d", "/etc/sudo.conf", "/etc/doas.conf", "/etc/login.defs"}

// Watch remembers what an agent was started with. It is safe for concurrent use.
type Watch struct {
	// Folders are those that the agent holds on to, and that a task may remove or replace.
	Folders []string

	// root stands for "/" in the system's paths, so that a test can have its own.
	root string

	mu             sync.Mutex
	begun          bool
	login, process checks
}

// Check notes the state of the files on its first call, and compares it on later ones. If either is nil, nothing is done.
func (w *Watch) Check(origin *Origin) Change {
	if w == nil || origin == nil {
		return ""
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case !w.begun:
		w.begun = true
		w.begin(*origin)
	case w.login.changed():
		return Login
	case w.process.changed():
		return Process
	}
	return ""
}

func (w *Watch) begin(origin Origin) {
	self, login := w.users(origin)
	for _, path := range sessionFiles {
		w.login.contentWithEntries(w.root + path)
	}
	w.login.accounts(w.root+"/etc/passwd", login.name)
	w.login.accounts(w.root+"/etc/group", login.name)
	for _, folder := range w.Folders {
		w.process.identity(folder)
	}
	shells := newShellFiles(w.root, &w.process)
	shells.add(login, origin.Profile && !origin.Become)
	if !origin.Become {
		return
	}
	if origin.Profile {
		shells.add(self, true)
	}
	for _, path := range becomeFiles {
		w.process.contentWithEntries(w.root + path)
	}
	w.process.content(w.root + "/etc/pam.d")
	for _, pattern := range []string{"su*", "doas", "common-session*", "system-auth"} {
		paths, _ := filepath.Glob(w.root + "/etc/pam.d/" + pattern) // The patterns are valid.
		for _, path := range paths {
			w.process.content(path)
		}
	}
	for _, database := range []string{"passwd", "group", "shadow"} {
		w.process.accounts(w.root+"/etc/"+database, self.name, login.name)
	}
}

// checks each report whether something has changed since they were made.
type checks []func() bool

func (c checks) changed() bool {
	return slices.ContainsFunc(c, func(changed func() bool) bool { return changed() })
}

// content notices any write to a file, and a folder's entries coming and going.
func (c *checks) content(path string) {
	before := filestamp.Of(path)
	*c = append(*c, func() bool { return before.Differs(filestamp.Of(path)) })
}

// contentWithEntries also notices a write to a file in the folder at path, if it is one.
func (c *checks) contentWithEntries(path string) {
	c.content(path)
	entries, _ := os.ReadDir(path) // It may be a file, missing, or closed to this user.
	for _, entry := range entries {
		c.content(filepath.Join(path, entry.Name()))
	}
}

// identity notices a path coming, going or being replaced, but not what happens inside it.
func (c *checks) identity(path string) {
	before := filestamp.Of(path)
	*c = append(*c, func() bool { return before.Replaced(filestamp.Of(path)) })
}
