# The options that setup and gather_facts share.
- name: gather_subset
  type: list
  elements: str
  default: [all]
  description: >-
    The groups of facts to add to the minimal ones: all, hardware, network, virtual and more. A leading ! leaves a group
    out, and !min the minimal ones.
- name: filter
  type: list
  elements: str
  default: []
  description: Shell patterns. Only the facts whose names match one are returned.
- name: fact_path
  type: path
  default: /etc/ansible/facts.d
  description: The folder whose *.fact files make up ansible_local. Each holds JSON or INI, or is a program that prints it.
- {name: gather_timeout, type: int, default: 10, description: How many seconds a file system or a system tool may take to answer.}
