package pymodule

import (
	"regexp"

	"github.com/playwarden/playwarden/host/internal/base/fqcn"
)

// Ansible's kinds of module have no manifest in which to say that they must never be killed, so their names and texts
// are read for it. A wrong guess only leaves a module running after its timeout, which Ansible does with all of them.
const packageManagers = `apk|apt|apt-get|aptitude|brew|conda|debconf|dnf|dnf5|dpkg|emerge|flatpak|gem|homebrew|macports|microdnf|` +
	`npm|opkg|pacman|pip|pip3|pipx|pkg_add|pkgin|pkgng|pkgutil|pnpm|portage|rpm|rpm-ostree|slackpkg|snap|swupd|tdnf|urpmi|` +
	`xbps|xbps-install|yarn|yum|zypper`

var (
	packageModuleName = regexp.MustCompile(`^(` + packageManagers + `)(_|$)|(^|_)(pkg|packages?)$`)
	// packageManagerUse is a manager's name as a program, or an import of its Python library.
	packageManagerUse = regexp.MustCompile(`(?m)(["']|bin/|^[ \t]*)(` + packageManagers + `)(["']| +[-a-z$])` +
		`|^[ \t]*(import|from) +(apt|apt_pkg|dnf|libdnf5|rpm|yum)\b`)
)

// managesPackages reports whether cutting the module short could leave a package half installed.
func (m *Module) managesPackages() bool {
	return packageModuleName.MatchString(fqcn.Last(m.name)) || m.Style != Binary && m.source.usesPackageManager()
}
