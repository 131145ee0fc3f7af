#!/bin/bash
# On fresh hosts, a plan predicts every file that no command makes or feeds, marks the rest, and is then applied.
# It also counts on the accounts that earlier tasks would make, and knows what a user without rights cannot do.
# lab: debian-hosts 2
set -eux
cd "$LAB"
on() { ssh -q -i client -o UserKnownHostsFile=known_hosts root@10.77.0.11 "$@"; }
# The agent is put in place for each user, as in any run.
stamps() { on "find /srv /home /tmp /.upper/etc /.upper/usr -mindepth 1 ! -name playwarden-nobody ! -name 'agent-*' -printf '%p %C@\n' | sort"; }
converge=(-i "$LAB_INVENTORY" -e bench_root=/srv/site "$REPOSITORY/testdata/workloads/converge.yml")

before=$(stamps)
"$PW" plan "${converge[@]}" --out converge.plan | tee shown
[ "$(stamps)" = "$before" ]
grep -x 'create /srv/site \[t1, t2\]: directory, mode 0755, owner root:root' shown
grep 'Deployment record .* it may write /srv/site/t1/deploy.json' shown
grep 'Make a session key once .*: is a command' shown
"$PW" playbook "${converge[@]}" --plan converge.plan
sed -n 's/^create \([^ ]*\) \[t1.*/\1/p' shown | sort >predicted
on find /srv/site | sort | comm -3 - predicted >rest
printf '/srv/site/t1/%s\n' deploy.json etc/session.key log/access.log log/reloaded log/restarted | diff - rest
"$PW" plan "${converge[@]}" --fail-on-change

cat >accounts.yml <<'END'
- hosts: t1
  gather_facts: false
  tasks:
    - group: {name: web}
    - user: {name: app, group: web}
    - copy: {dest: /srv/app.conf, content: "port=80\n", owner: app, group: web, mode: "0640"}
    - file: {path: ~app/data, state: directory, owner: app}
    - authorized_key: {user: app, key: "{{ lookup('file', 'client.pub') }}"}
    - lineinfile: {path: /home/app/.bashrc, line: umask 027, create: true}
    - {copy: {dest: /home/app/own, content: x}, become: true, become_user: app, become_method: su}
    - service: {name: ssh, state: reloaded}
    - cron: {name: tidy, job: "true", user: root, cron_file: tidy}
    - sysctl: {name: vm.swappiness, value: "7", sysctl_file: /etc/sysctl.d/site.conf, reload: false}
    - {name: forbidden, copy: {dest: /etc/motd, content: x}, become: true, become_user: nobody, become_method: su,
       become_flags: -s /bin/sh, ignore_errors: true}
END
before=$(stamps)
"$PW" plan -i "$LAB_INVENTORY" accounts.yml --out accounts.plan | tee shown
[ "$(stamps)" = "$before" ]
grep '^create /srv/app.conf .*mode 0640, owner app:web' shown
grep '^create /home/app/data .*owner app:root' shown
grep '^create /home/app/.ssh/authorized_keys .*mode 0600, owner app:web' shown
grep '^create /etc/cron.d/tidy ' shown
grep '^create /etc/sysctl.d/site.conf ' shown
grep ': user app present' shown
grep ': ssh reloaded' shown
grep 'lineinfile .*: uses /home/app/.bashrc, which is not predicted' shown
grep '/etc/motd \[' shown && exit 1
"$PW" playbook -i "$LAB_INVENTORY" accounts.yml --plan accounts.plan | tee applied
grep 'the plan' applied | grep -v /etc/motd && exit 1
[ "$(on stat -c %U:%G /srv/app.conf /home/app/own | sort -u)" = app:web ]
