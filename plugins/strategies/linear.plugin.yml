name: ansible.builtin.linear
aliases: [mitogen_linear, mitogen]
kind: strategy
summary: Run each task on all hosts before the next task starts
description: >-
  This is the default. Hosts that an include or a rescue has taken to different tasks take turns, the earliest task
  first. run_once, any_errors_fatal and max_fail_percentage apply to each task.
example: |
  - hosts: web
    strategy: linear
strategy:
  lockstep: true
