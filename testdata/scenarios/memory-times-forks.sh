#!/bin/bash
# Forty hosts each look at one 4 MB file, which never comes to the controller.
# needs: python3
set -eux
printf '[g]\nh[1:40]\n' >hosts
yes '0.0.0.0 some-host.example.org # blocked' | head -c 4000000 >list
echo '[{hosts: g, gather_facts: false, tasks: [{lineinfile: {path: list, regexp: ^nope, line: x}, check_mode: true}]}]' >p.yml
"$PW" playbook -i hosts -c local -l h1 p.yml # Compiling takes memory too.
python3 -c 'import resource, subprocess, sys
subprocess.check_call(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=open("peak", "w"))' "$PW" playbook -i hosts -c local -f 40 p.yml >out
[ "$(grep -c changed=1 out)" = 40 ]
[ "$(cat peak)" -lt 300000 ]
