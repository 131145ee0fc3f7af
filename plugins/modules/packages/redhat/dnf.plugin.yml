name: ansible.builtin.dnf
aliases: [ansible.builtin.yum]
kind: module
summary: Install, upgrade and remove packages with dnf
description: >-
  Drives whichever of dnf and dnf5 the target has. With latest, missing packages are installed in one transaction and
  the others upgraded in a second.
example: |
  - dnf:
      name: [httpd, "@Development Tools"]
      enablerepo: crb
capabilities: [read, write, execute, network]
options:
  - include: dnf_options.yml
  - name: use_backend
    default: auto
    choices: [auto, dnf, dnf4, dnf5, yum, yum4]
    description: Which dnf to run on a target that has both.
mutually_exclusive: [[name, list], [best, nobest]]
module:
  manages: package
  edits: [/var/lib/rpm]
  check_mode: true
  diff_mode: true
  returns:
    - {name: results, description: "A line for each package that came or went, or the entries of list."}
    - {name: failures, description: The names that were not found.}
    - {name: rc, description: "0, or how dnf exited."}
