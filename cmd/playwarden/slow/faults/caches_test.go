//go:build slow && linux

package faults

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestRunsShareColdCaches starts runs at once that have nothing cached, and then damages what they have cached.
func TestRunsShareColdCaches(t *testing.T) {
	l := newLab(t)
	const hosts, runs = 4, 2
	u := l.addUser()
	for i := range hosts {
		l.list(fmt.Sprint("h", i), fmt.Sprintf("ansible_host=127.0.1.%d ansible_user=%s ansible_private_key_file=/run/client", i+1, u.name),
			"ansible_ssh_extra_args='-o StrictHostKeyChecking=accept-new -o UserKnownHostsFile="+l.path("known")+"'")
	}
	l.env = []string{"XDG_CACHE_HOME=" + l.path("cache"), "ANSIBLE_CACHE_PLUGIN=jsonfile", "ANSIBLE_CACHE_PLUGIN_CONNECTION=" + l.path("facts")}
	l.check(os.Chmod(l.dir, 0o777|fs.ModeSticky)) // Nothing is cached below a folder that others could swap.
	// The runs wait for each other, and then the first ends while the second still needs its agents.
	const tasks = `
  - shell: cd {{ dir }}; touch here-{{ who }}-{{ inventory_hostname }}; until [ -e go-{{ who }} ]; do sleep 0.05; done
  - {set_fact: {kept: "{{ inventory_hostname * 1000 }}", cacheable: true}, loop: [1, 2, 3]}
  - command: id`
	var all []*run
	for who := range runs {
		all = append(all, l.play(tasks, "-e", fmt.Sprint("who=", who)))
	}
	all[0].awaitFiles("here-*", hosts*runs)
	for who, r := range all {
		l.write(fmt.Sprint("go-", who), "")
		r.wantExit(0).want("cannot|damaged", 0)
	}
	l.wantFiles(u.home+"/.ansible/tmp/*/*", 1)
	l.wantFiles("facts/.*", 0)
	l.wantFiles("cache/*/*/draft-*", 0)
	l.shell("for i in $(seq %d); do ssh-keygen -f known -F 127.0.1.$i; done", hosts)
	if known := l.read("known"); strings.Count(known, "\n") != strings.Count(known, " ssh-ed25519 ") {
		l.Errorf("known_hosts is\n%s", known)
	}
	const recall = "[assert: {that: kept == inventory_hostname * 1000}]"
	l.play(recall).wantExit(0)

	if l.damage("cache") == 0 || l.damage("facts") != hosts {
		l.Fatal("too little was cached")
	}
	l.play("[set_fact: {kept: '{{ inventory_hostname * 1000 }}', cacheable: true}]").wantExit(0).want("cannot be read", hosts)
	l.play(recall).wantExit(0).want("WARNING", 0)
}

// damage cuts each file in a folder short, and returns how many there are.
func (l *lab) damage(dir string) (count int) {
	l.check(filepath.WalkDir(l.path(dir), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		count++
		return os.Truncate(path, l.Int64N(max(must(entry.Info()).Size(), 1)))
	}))
	return count
}
