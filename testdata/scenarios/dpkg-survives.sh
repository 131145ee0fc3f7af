#!/bin/bash
# apt finishes configuring a package although the connection is lost, or the engine is told to stop.
# lab: debian-hosts 1
set -eux
cd "$LAB"
on() { ssh -q -i client -o UserKnownHostsFile=known_hosts root@10.77.0.11 bash -s -- "$@"; }

on <<'SCRIPT'
cd /srv
for name in cut stopped; do
  mkdir -p "$name/DEBIAN"
  printf 'Package: %s\nVersion: 1\nArchitecture: all\nMaintainer: nobody\nDescription: slow\n' "$name" >"$name/DEBIAN/control"
  printf '#!/bin/sh\ntouch /srv/%s.begun\nuntil [ -e /srv/%s.go ]; do sleep 0.1; done\necho configured\n' "$name" "$name" >"$name/DEBIAN/postinst"
  chmod 755 "$name/DEBIAN/postinst"
  dpkg-deb -b "$name" "debs/$name.deb"
done
cd debs && dpkg-scanpackages . >Packages && apt-get update -qq
SCRIPT

for name in cut stopped; do
  "$PW" adhoc all -i "$LAB_INVENTORY" -m apt -a "name=$name" >out 2>&1 &
  run=$!
  on "$name" <<'SCRIPT'
timeout 120 sh -c "until [ -e /srv/$1.begun ]; do sleep 0.1; done"
[ "$1" = stopped ] || for pid in $(pgrep -f '^sshd: root'); do [ "$pid" = "$PPID" ] || kill "$pid"; done
SCRIPT
  [ "$name" = cut ] || kill -TERM "$run"
  wait "$run" && exit 1
  grep 'left running' out
  on "$name" <<'SCRIPT'
touch "/srv/$1.go"
timeout 120 sh -c 'while pgrep -x apt-get >/dev/null; do sleep 0.1; done'
[ "$(dpkg-query -W -f '${Status}' "$1")" = 'install ok installed' ]
SCRIPT
done
