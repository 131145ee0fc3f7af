name: ansible.builtin.group
kind: module
summary: Make, change or remove a group
description: Works with the shadow tools, libuser and BusyBox.
example: |
  - group: {name: deploy, gid: 1750}
capabilities: [read, write, execute]
options:
  - {name: name, required: true, description: The group's name.}
  - {name: state, default: present, choices: [absent, present], description: Whether the group should exist.}
  - {name: gid, type: int, description: The group's number.}
  - {name: non_unique, type: bool, default: false, description: Allow a gid that another group has.}
  - {name: system, type: bool, default: false, description: Number a new group as one of the system's.}
  - {name: gid_min, type: int, description: The lowest number for a new group.}
  - {name: gid_max, type: int, description: The highest number for a new group.}
  - {name: local, type: bool, default: false, description: "Look only at /etc/group, and change it with libuser's commands."}
  - {name: force, type: bool, default: false, description: Remove the group even if it is a user's primary group.}
required_if:
  - {option: non_unique, value: true, requires: [gid]}
module:
  manages: group
  edits: [/etc/group, /etc/gshadow]
  check_mode: true
  returns:
    - {name: gid, description: "The group's number, if it exists."}
    - {name: name, description: As given.}
    - {name: state, description: As given.}
    - {name: system, description: "As given, if the group exists."}
