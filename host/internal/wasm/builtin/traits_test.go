package builtin_test

import (
	"slices"
	"testing"

	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/wasm/builtin"
)

// A wrong trait restarts a whole fleet at once, or makes the most used modules ten times slower.
func TestWhichModulesRunOnManyHostsAtOnce(t *testing.T) {
	many := []string{"setup", "ping", "stat", "slurp", "find", "file", "copy", "template", "lineinfile", "blockinfile", "replace", "wait_for"}
	few := []string{
		"command", "shell", "raw", "script", "expect", "service", "systemd", "systemd_service", "sysvinit", "reboot",
		"package", "apt", "dnf", "dnf5", "apk", "pacman", "pip", "iptables", "firewalld", "mount", "uri",
	}
	seen := 0
	for _, entry := range builtin.Index() {
		for _, p := range modulesIn(t, entry.File) {
			name, harmless := fqcn.Last(p.Name), p.Module.OnlyLooks || p.Module.KeepsService
			if !slices.Contains(many, name) && !slices.Contains(few, name) {
				continue
			}
			seen++
			if harmless != slices.Contains(many, name) {
				t.Errorf("%s says only_looks or keeps_service: %v", name, harmless)
			}
		}
	}
	if seen != len(many)+len(few) {
		t.Errorf("only %d of the modules are built in", seen)
	}
}
