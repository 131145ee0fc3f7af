name: ansible.posix.sysctl
kind: module
summary: Record a kernel setting, and put it in force
description: The file's other lines stay as they are.
example: |
  - ansible.posix.sysctl: {name: vm.swappiness, value: "5"}
capabilities: [read, write, execute]
options:
  - {name: name, aliases: [key], required: true, description: "The setting, such as net.ipv4.ip_forward."}
  - {name: value, aliases: [val], description: Its value. The words for true and false become 1 and 0.}
  - {name: state, default: present, choices: [present, absent], description: Whether the file has the setting.}
  - {name: sysctl_file, type: path, default: /etc/sysctl.conf, description: The file to record it in.}
  - {name: reload, type: bool, default: true, description: Load the whole file if it changed or the kernel has another value.}
  - {name: sysctl_set, type: bool, default: false, description: Set this one value in the kernel before the file is written.}
  - {name: ignoreerrors, type: bool, default: false, description: Pass over settings that the kernel does not have.}
required_if:
  - {option: state, value: present, requires: [value]}
module:
  overlay: true
  edits: ["{sysctl_file}"]
  check_mode: true
