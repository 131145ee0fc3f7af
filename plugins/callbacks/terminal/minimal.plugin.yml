name: ansible.builtin.minimal
kind: callback
summary: Print each host's result in full, and nothing else
description: Ad hoc commands print with this callback.
options:
  - include: ../display/result_options.yml
callback:
  stdout: true
  for_people: true
  events: [play_start, task_start, output, item, result, notice]
  results: all
