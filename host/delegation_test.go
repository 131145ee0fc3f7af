package host_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/host"
)

func TestEditsOfOneFileByManyHostsAllLast(t *testing.T) {
	const hosts = 40
	dir := project{"hosts": localHosts(hosts), "site.yml": `
- hosts: all
  gather_facts: false
  tasks:
    - lineinfile: {path: "{{ playbook_dir }}/list", line: "{{ inventory_hostname }}", create: true}
      delegate_to: localhost
`}.write(t)
	got := run(t, dir, host.Options{})
	list, err := os.ReadFile(filepath.Join(dir, "list"))
	if lines := strings.Count(string(list), "\n"); err != nil || got.Failed || lines != hosts {
		t.Errorf("the file has %d lines, want %d (failed: %v, %v)", lines, hosts, got.Failed, err)
	}
}
