name: ansible.builtin.setup
kind: module
summary: Gather facts about a Linux target
description: >-
  No Python is started. The facts python and python_version hold the major and minor version that the interpreter's
  file name tells; name python in gather_subset to have it asked for the rest. Interfaces have no facts from ethtool.
example: |
  - setup: {gather_subset: ["!all", network], filter: [default_ipv4]}
capabilities: [read, execute]
options:
  - include: setup_options.yml
module:
  only_looks: true
  gathers_facts: true
  check_mode: true
  returns:
    - {name: ansible_facts, description: The facts.}
