name: ansible.builtin.host_pinned
aliases: [mitogen_host_pinned]
kind: strategy
summary: Take a few hosts at a time through the whole play
description: >-
  As with free, hosts don't wait for each other, but at most as many as forks are in the middle of the play. The next
  host starts when one has finished. Unless you set forks, it is 5 here.
example: |
  - hosts: web
    strategy: host_pinned
strategy:
  forks: 5
  ignores_run_once: true
