name: ansible.builtin.gather_facts
kind: module
summary: Gather facts as a play does at its start
description: It runs setup, or the modules that the setting facts_modules or the variable ansible_facts_modules names.
example: |
  - gather_facts: {gather_subset: [min]}
capabilities: [read, execute]
options:
  - include: setup_options.yml
  - {name: parallel, type: bool, description: "Run the modules at once, each for at most gather_timeout. It is the default for more than one."}
module:
  check_mode: true
  no_async: true
  returns:
    - {name: ansible_facts, description: The facts.}
