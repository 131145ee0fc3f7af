name: ansible.builtin.async_status
kind: module
summary: Get the state or the result of an async task
example: |
  - async_status: {jid: "{{ backup.ansible_job_id }}"}
    register: job
    until: job is finished
    retries: 60
capabilities: [read, write]
options:
  - {name: jid, required: true, description: The ansible_job_id of the task that started the job.}
  - name: mode
    default: status
    choices: [status, cleanup]
    description: With cleanup, delete the job's status file. That does not stop the job.
  - {name: _async_dir, type: path, default: ~/.ansible_async, description: The engine sets it from ansible_async_dir.}
module:
  final_arguments: ["*"]
  job_dir: _async_dir
  keeps_service: true
  check_mode: true
  no_async: true
  returns:
    - {name: ansible_job_id, description: The job's id.}
    - {name: started, description: Whether the job began.}
    - {name: finished, description: "Whether it ended. If so, the keys of its own result are here too."}
    - {name: results_file, description: The status file on the target.}
    - {name: erased, description: The file that cleanup deleted.}
