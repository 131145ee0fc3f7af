name: canary
kind: strategy
summary: Run the whole play on a few hosts first, and on the others only if none of those fails
description: >-
  The canaries go through the play in step, handlers included, and then the others do. If a canary fails or is
  unreachable, the others are never touched, and the recap names them. With serial, each batch has its own canaries.
  The two groups run apart, so a run_once task runs once for each.
options:
  - name: canary_count
    type: int
    description: How many of the play's first hosts are canaries.
    default: 1
  - name: canary_hosts
    type: list
    elements: str
    description: The canaries by name, in place of canary_count.
strategy:
  lockstep: true
example: |
  - hosts: web
    strategy: canary
    vars:
      canary_count: 2
