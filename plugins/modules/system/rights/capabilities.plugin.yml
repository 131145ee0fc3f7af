name: community.general.capabilities
kind: module
summary: Give a program a Linux capability, or take one away
description: Its other capabilities stay. The target needs getcap and setcap.
example: |
  - community.general.capabilities: {path: /usr/local/bin/proxy, capability: cap_net_bind_service=ep}
capabilities: [execute]
options:
  - {name: path, aliases: [key], required: true, description: The program.}
  - {name: capability, aliases: [cap], required: true, description: "The capability, with its flags if it is to be present. +ep and =ep are the same."}
  - {name: state, default: present, choices: [absent, present], description: Whether the program has it.}
module:
  edits: ["{path}"]
  check_mode: true
