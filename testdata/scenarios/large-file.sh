#!/bin/bash
# A file that is larger than any one message reaches a host and comes back whole, and is sent only once.
# lab: loopback-fleet 1
set -eux
cd "$LAB"
head -c 40000000 /dev/urandom >big
run() { "$PW" adhoc all -i "$LAB_INVENTORY" -m "$1" -a "$2" >>out; }

run copy "src=big dest=$LAB/root/big checksum=0" && exit 1
for _ in first second; do run copy "src=big dest=$LAB/root/big"; done
for _ in first second; do run fetch "src=$LAB/root/big dest=back flat=true"; done

cmp big back
[ "$(grep -c 'h1 | CHANGED' out)" = 2 ]
[ "$(grep -c 'h1 | FAILED' out)" = 1 ]
grep '"md5sum"' out && exit 1 # It is left out for a file of this size.
[ "$(grep -c "\"checksum\": \"$(sha1sum <big | cut -c 1-40)" out)" = 5 ]
