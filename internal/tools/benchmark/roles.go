package main

import (
	"os"
	"path/filepath"
)

// rolePackages are what the roles of roles.yml install. They are the only packages that the hosts can get.
const rolePackages = "nginx redis-server memcached haproxy postfix python3-apt"

// roleHosts gives each engine a Debian host of its own, since only a new host has a first run.
var roleHosts = map[engine]string{playwarden: "t1", ansibleCore: "t2", mitogen: "t3"}

// publicRoles runs other people's roles, which spend much of their time in apt and systemd.
func (l *lab) publicRoles() error {
	roles, err := filepath.Abs(l.roles)
	if err != nil {
		return err
	}
	onOwnHost := func(r row) measurement {
		firstRecap := &recap{} // It depends on the roles' versions, and on what this machine has installed.
		return measurement{r, func(e engine) (sample, error) {
			return l.play(e, play{
				playbook: l.workload("roles"), inventory: os.Getenv("LAB_INVENTORY"), hosts: 1, firstRecap: firstRecap,
				variables: []string{"ANSIBLE_ROLES_PATH=" + roles}, flags: []string{"--limit", roleHosts[e]},
			})
		}}
	}
	first := onOwnHost(row{"roles-first", "Five public roles, 1 host, first run"})
	if err := l.repeat(withPeers, func(engine) int { return 1 }, first); err != nil {
		return err
	}
	return l.repeat(withPeers, l.usualRuns, onOwnHost(row{"roles", "Five public roles, 1 host, nothing to change"}))
}
