name: ansible.posix.timer
kind: callback
summary: Say how long the run took, after the recap
callback:
  needs_enabled: true
  events: [playbook_start, play_start, recap]
