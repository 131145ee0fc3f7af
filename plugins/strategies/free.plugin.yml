name: ansible.builtin.free
aliases: [mitogen_free]
kind: strategy
summary: Let each host go through the play as fast as it can
description: >-
  A host starts its next task as soon as it has finished the last one and a fork is free, so a slow host holds up
  nobody. The play ends when all hosts have finished.
example: |
  - hosts: web
    strategy: free
strategy:
  ignores_run_once: true
