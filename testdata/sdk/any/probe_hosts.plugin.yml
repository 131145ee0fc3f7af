name: probe_hosts
kind: inventory
summary: List numbered hosts in a group within a group
options:
  - {name: count, type: int, required: true}
