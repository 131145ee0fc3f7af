name: hosts_sorted
kind: strategy
summary: Like linear, but start each task's hosts in the order of their names
example: |
  - hosts: docker
    strategy: hosts_sorted
strategy:
  lockstep: true
