//go:build slow

package systems

import (
	"path/filepath"
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

const passwordUser = `useradd -m -G sudo ada
echo 'ada:open sesame' | chpasswd
`

const narrowedPlay = `
- hosts: all
  gather_facts: false
  tasks:
    - probe_ops:
        ops:
          - read: {path: /etc/passwd}
          - exec: {argv: [head, -n, "1", /proc/self/status, /etc/shadow]}
          - exec: {argv: [head, -v, -n, "1"], terminal: {prompts: [{pattern: standard input, answers: ["typed\n"]}]}, timeout_ms: 60000}
      register: inside
      become: true
    - assert:
        that:
          - "'\nada:' in inside.replies[0].data | b64decode"
          - "'root:' in inside.replies[1].exit.stdout | b64decode"
          - inside.replies[2].exit.stdout | b64decode is search('typed')
    - probe_ops: {ops: ["{{ item }}"]}
      loop:
        - read: {path: /etc/hostname}
        - write: {path: /tmp/outside}
        - exec: {argv: [touch, /tmp/outside]}
        - exec: {argv: [touch, /tmp/outside], terminal: {}}
        - raw: {command: touch /tmp/outside}
        - connect: {host: localhost, port: 22}
      register: outside
      ignore_errors: true
    - stat: {path: /tmp/outside}
      register: made
    - assert:
        that: [not made.stat.exists, "outside.results | selectattr('msg', 'search', 'probe_ops was stopped') | length == 6"]
`

// The agent enforces narrowed grants for a remote host. The passwords come from a file and from a script.
func TestNarrowedGrantsAndPasswordFilesOverSSH(t *testing.T) {
	t.Parallel()
	testcmd.Lab(t, "debian-hosts")
	h := newLabHost(t, "playwarden", nil)
	err := h.boot()
	if err == nil {
		err = h.shell(t.Context(), passwordUser)
	}
	if err == nil {
		err = testcmd.Thaw(h.home, "abi-v1/go")
	}
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"site.yml": narrowedPlay, "login": "open sesame\n", "become": "#!/bin/sh\necho open sesame\n"} {
		testcmd.WriteFile(t, filepath.Join(h.home, name), []byte(text))
	}
	play := func(flags ...string) string {
		command := h.command(t.Context(), append([]string{h.program, "playbook", "-i", h.dir + "/hosts.ini", "-e", "ansible_user=ada", "site.yml"}, flags...)...)
		command.Dir, command.Env = h.home, append(command.Env, "PLAYWARDEN_LOCK_FILE=narrowed.lock")
		output, _ := command.CombinedOutput()
		return string(output)
	}
	testcmd.WantCount(t, play("--connection-password-file", "login", "--become-password-file", "become"), `ok=5 .* failed=0 .* ignored=1`, 1)
	testcmd.WantCount(t, play("--connection-password-file", "login"), `ok=0 .* failed=1`, 1)
	testcmd.WantCount(t, play(), `ok=0 .* unreachable=1`, 1)
}
