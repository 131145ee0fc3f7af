name: ansible.posix.jsonl
kind: callback
summary: Print each event as a line of JSON, as it happens
description: Under a strategy that is not in lockstep, a task has an entry for each host, all with one id.
options:
  - name: json_indent
    description: The spaces for each level. With 0 or less, there are no line breaks.
    type: int
    default: 0
    env: [ANSIBLE_JSON_INDENT]
    config: [defaults.json_indent]
  - include: json_options.yml
callback:
  stdout: true
  events: [play_start, task_start, host_start, result, notice, recap]
  results: all
