name: ansible.builtin.setup
kind: module
summary: Gather facts about a Linux target
description: >-
  It needs no Python. The facts python and python_version describe the one that ansible_python_interpreter names, or else
  the one that Ansible would find, and are absent if that does not run.
example: |
  - setup: {gather_subset: ["!all", network], filter: [default_ipv4]}
capabilities: [read, execute]
options:
  - include: setup_options.yml
module:
  only_looks: true
  gathers_facts: true
  check_mode: true
  facts: [python_interpreter]
  returns:
    - {name: ansible_facts, description: The facts.}
