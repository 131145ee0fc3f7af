name: ansible.builtin.default
kind: callback
summary: Print plays, tasks, each host's outcome and a recap
options:
  - include: ../display/default_options.yml
  - include: ../display/result_options.yml
callback:
  stdout: true
  results: shown
  fields: [ansible_job_id, started, finished]
