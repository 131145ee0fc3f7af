name: ansible.builtin.default
kind: callback
summary: Print plays, tasks, each host's outcome and a recap
options:
  - include: ../display/default_options.yml
  - include: ../display/result_options.yml
callback:
  stdout: true
  for_people: true
  events: [playbook_start, play_start, no_hosts_matched, no_hosts_left, task_start, host_start, output, item, result, retry,
    async_poll, async_end, include, notify, notice, recap]
  results: shown
  fields: [ansible_job_id, started, finished]
