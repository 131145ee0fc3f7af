name: probe_move
kind: module
summary: Move a file by reading it, writing it with the mode 0640 and removing it
capabilities: [read, write]
options:
  - {name: src, required: true}
  - {name: dest, required: true}
module: {check_mode: true, diff_mode: true}
