name: ansible.builtin.gather_facts
kind: module
summary: Gather facts as a play does at its start
description: It gives the same facts as setup.
example: |
  - gather_facts: {gather_subset: [min]}
capabilities: [read, execute]
options:
  - include: setup_options.yml
  - {name: parallel, type: bool, description: "Whether several fact modules may run at once. There is only one, so both values act alike."}
module:
  check_mode: true
  no_async: true
  returns:
    - {name: ansible_facts, description: The facts.}
