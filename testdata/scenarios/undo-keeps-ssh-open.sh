#!/bin/bash
# Undoing removes the file of RevokedKeys that the running sshd still names, which must not lock the operator out.
# lab: debian-hosts 1
set -eux
cd "$LAB"
cat >site.yml <<'END'
- hosts: all
  gather_facts: false
  tasks:
    - copy: {dest: /etc/ssh/revoked, content: ""}
    - lineinfile: {path: /etc/ssh/sshd_config, line: RevokedKeys /etc/ssh/revoked}
      notify: restart
  handlers:
    - name: restart
      service: {name: ssh, state: restarted}
END
describe() { "$PW" adhoc all -i "$LAB_INVENTORY" -m shell -a 'find /etc/ssh -printf "%p %m %T@\n" | sort; cksum /etc/ssh/sshd_config'; }
describe >before

"$PW" playbook -i "$LAB_INVENTORY" site.yml --undo-log log
"$PW" undo log --yes | tee out
grep -q 'reloaded sshd' out
describe | cmp - before

"$PW" playbook -i "$LAB_INVENTORY" site.yml --undo-log log
"$PW" undo log --yes -i "$LAB_INVENTORY" --run-handlers site.yml | tee out
grep -q 'RUNNING HANDLER' out
describe | cmp - before
