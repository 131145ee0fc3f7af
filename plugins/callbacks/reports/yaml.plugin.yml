name: community.general.yaml
kind: callback
summary: Print as the callback default does, with results in YAML
options:
  - include: ../display/default_options.yml
  - name: result_indentation
    description: The spaces for each level of a result.
    type: int
    default: 2
    env: [ANSIBLE_CALLBACK_RESULT_INDENTATION]
    config: [defaults.callback_result_indentation]
callback:
  stdout: true
  for_people: true
  events: [playbook_start, play_start, no_hosts_matched, no_hosts_left, task_start, host_start, output, item, result, retry,
    async_poll, async_end, include, notify, notice, recap]
  results: shown
  fields: [ansible_job_id, started, finished]
