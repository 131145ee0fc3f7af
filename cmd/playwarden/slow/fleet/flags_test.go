//go:build slow

package fleet

import (
	"os/exec"
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

// loginFlags has each flag that chooses a login or a user beat a setting that says otherwise.
const loginFlags = `
echo 'open sesame' >"$LAB/password"
useradd -m -s /bin/sh -p "$(openssl passwd -5 'open sesame')" other
ssh-keygen -q -t ed25519 -N '' -f "$LAB/key"
install -D -m 644 "$LAB/key.pub" /home/guest/.ssh/authorized_keys
ssh-keyscan -t ed25519 127.0.0.1 >"$LAB/known_hosts" 2>/dev/null
export ANSIBLE_REMOTE_USER=absent ANSIBLE_TRANSPORT=local ANSIBLE_PRIVATE_KEY_FILE="$LAB/host" ANSIBLE_SSH_COMMON_ARGS='-p 1'
export ANSIBLE_SSH_EXTRA_ARGS='-p 1' ANSIBLE_BECOME_PASS=mistaken
who() {
  label=$1 && shift
  echo "$label: $(playwarden adhoc -i 127.0.0.1, all -a 'id -un' -c ssh -u guest --ssh-common-args "-o UserKnownHostsFile=$LAB/known_hosts" \
    --ssh-extra-args '-o BatchMode=no' "$@" | tail -n 1)"
}
become() { who "$@" --private-key "$LAB/key" -b --become-password-file "$LAB/password"; }
who key --private-key "$LAB/key"
who password --connection-password-file "$LAB/password"
become default
become sudo --become-user other
become su --become-user other --become-method su
become variable --become-user other -e ansible_become_user=root
export ANSIBLE_BECOME_USER=daemon ANSIBLE_SUDO_USER=daemon ANSIBLE_SU_USER=daemon
become 'sudo over settings' --become-user other
become 'su over settings' --become-user other --become-method su

# A blank keyword drops the one around it and the flag. An empty text drops the setting too.
cat >"$LAB/blank.yml" <<'END'
- hosts: all
  gather_facts: false
  become_user: guest
  vars: {report: {cmd: 'echo "$WHAT: $(id -un) $PWD" >>/run/seen'}}
  module_defaults: {shell: "{{ report }}"}
  tasks:
    - {shell: , environment: {WHAT: null become}, become: ~}
    - {shell: , environment: {WHAT: null user}, become_user: ~}
    - {shell: , environment: {WHAT: none user}, become_user: "{{ none }}"}
    - {shell: , environment: {WHAT: empty user}, become_user: ""}
    - {shell: , environment: {WHAT: sudo login}, become_flags: -i}
    - {shell: , environment: {WHAT: su login}, become_method: su, become_flags: -l}
END
install -m 666 /dev/null /run/seen
playwarden playbook -i local, "$LAB/blank.yml" -b --become-user other >&2
sed "s|$LAB|LAB|" /run/seen
`

func TestFlagsChooseTheLoginAndTheUser(t *testing.T) {
	t.Parallel()
	command := exec.CommandContext(t.Context(), testcmd.Lab(t, "scratch-machine"), "sh", testcmd.Path("testdata/lab/with-sshd"), "sh", "-ec", loginFlags)
	command.Env, command.Stderr = append(command.Environ(), "XDG_CACHE_HOME="+testcmd.CacheHome()), t.Output()
	got, err := command.Output()
	const want = "key: guest\npassword: guest\ndefault: root\nsudo: other\nsu: other\nvariable: root\nsudo over settings: other\nsu over settings: other\n" +
		"null become: root LAB\nnull user: daemon LAB\nnone user: daemon LAB\nempty user: root LAB\n" +
		"sudo login: guest /home/guest\nsu login: guest /home/guest\n"
	if err != nil || string(got) != want {
		t.Errorf("got %v and:\n%s\nwant:\n%s", err, got, want)
	}
}
