name: ansible.builtin.dnf5
kind: module
summary: Install, upgrade and remove packages with dnf5
description: >-
  Works as dnf does, but fails on a target without dnf5.
example: |
  - dnf5: {name: httpd, state: latest}
capabilities: [read, write, execute, network]
options:
  - include: dnf_options.yml
  - name: auto_install_module_deps
    type: bool
    default: true
    description: Either value works, since nothing beyond dnf5 is needed.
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
