name: ansible.builtin.oneline
kind: callback
summary: Print each host's result on one line
callback:
  stdout: true
  for_people: true
  events: [play_start, task_start, output, result, notice]
  results: all
