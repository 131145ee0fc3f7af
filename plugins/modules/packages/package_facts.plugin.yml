name: ansible.builtin.package_facts
kind: module
summary: List the installed packages as facts
description: >-
  Sets ansible_facts.packages, which has a list of installed versions under each name.
example: |
  - package_facts:
  - debug: {var: ansible_facts.packages.bash}
capabilities: [read, execute]
options:
  - name: manager
    type: list
    elements: str
    default: [auto]
    description: The managers to ask, of apk, apt, pacman and rpm (also named dnf, dnf5, yum or zypper). auto stands for all.
  - name: strategy
    default: first
    choices: [all, first]
    description: Whether to stop at the first manager that has packages.
module:
  only_looks: true
  check_mode: true
